#include "cuda/instruments.hpp"

#include <link.h>

#include <cstdlib>
#include <string_view>

namespace gpuprobe::cuda {
namespace {

int is_injected_tool(dl_phdr_info* library, std::size_t /*size*/, void* /*data*/) {
  const std::string_view path = library->dlpi_name;
  for (const std::string_view tool :
       {"libcuda-injection", "libsanitizer-collection", "libToolsInjection"}) {
    if (path.find(tool) != std::string_view::npos) return 1;
  }
  return 0;
}

}  // namespace

bool launches_block() {
  const char* setting = std::getenv("CUDA_LAUNCH_BLOCKING");  // NOLINT(concurrency-mt-unsafe)
  return setting != nullptr && std::strtol(setting, nullptr, 10) != 0;
}

bool instrumented() {
  return dl_iterate_phdr(is_injected_tool, nullptr) != 0;
}

}  // namespace gpuprobe::cuda
