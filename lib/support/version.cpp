#include <gpuprobe/version.hpp>

#define GPUPROBE_TEXT(major, minor, patch) #major "." #minor "." #patch
#define GPUPROBE_EXPANDED_TEXT(major, minor, patch) GPUPROBE_TEXT(major, minor, patch)

namespace gpuprobe {

const char* version() noexcept {
  return GPUPROBE_EXPANDED_TEXT(GPUPROBE_VERSION_MAJOR, GPUPROBE_VERSION_MINOR,
                                GPUPROBE_VERSION_PATCH);
}

}  // namespace gpuprobe
