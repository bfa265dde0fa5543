#include "cuda/cupti.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>
#include <filesystem>
#include <gpuprobe/error.hpp>
#include <vector>

namespace gpuprobe::cupti {
namespace {

// Two copies in one process cannot both work, and PyTorch brings its own.
std::string copy_in_process() {
  std::string found;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* place) {
        if (!std::filesystem::path(library->dlpi_name).filename().string().starts_with("libcupti"))
          return 0;
        *static_cast<std::string*>(place) = library->dlpi_name;
        return 1;
      },
      &found);
  return found;
}

// CUPTI works with the driver of its own major release, and with later ones.
std::vector<std::string> usable_releases() {
  int version = 0;
  if (const auto ask = reinterpret_cast<int (*)(int*)>(driver_function("cuDriverGetVersion")))
    ask(&version);
  if (version != 0 && version < 13000) return {"12"};
  return {"13", "12"};
}

// The empty one is the loader's own search.
std::vector<std::filesystem::path> cupti_folders() {
  std::vector<std::filesystem::path> folders;
  // Our wheel is in site-packages/gpuprobe/lib, beside NVIDIA's.
  if (Dl_info self{}; dladdr(reinterpret_cast<void*>(&copy_in_process), &self) != 0) {
    const auto packages = std::filesystem::path(self.dli_fname).parent_path() / "../../nvidia";
    if (packages.is_absolute()) folders = {packages / "cu13/lib", packages / "cuda_cupti/lib"};
  }
  folders.emplace_back();
  // NOLINTNEXTLINE(concurrency-mt-unsafe)
  for (const char* root : std::initializer_list<const char*>{
           std::getenv("CUDA_HOME"), std::getenv("CUDA_PATH"), std::getenv("CONDA_PREFIX"),
           "/usr/local/cuda", "/opt/cuda"}) {
    if (root == nullptr || *root != '/') continue;
    for (const char* folder : {"lib64", "lib", "extras/CUPTI/lib64"})
      folders.push_back(std::filesystem::path(root) / folder);
  }
  return folders;
}

void* open_cupti() {
  const auto open = [](const std::string& path) { return dlopen(path.c_str(), RTLD_LAZY); };
  if (const std::string loaded = copy_in_process(); !loaded.empty()) {
    if (void* handle = open(loaded)) return handle;
  }
  const char* named = std::getenv("GPUPROBE_CUPTI");  // NOLINT(concurrency-mt-unsafe)
  if (named != nullptr && *named != '\0') {
    void* handle = open(named);
    if (handle != nullptr && dlsym(handle, "cuptiSubscribe") != nullptr) return handle;
    throw Error(ErrorCode::no_tracing, std::string("GPUPROBE_CUPTI is '") + named +
                                           "', which is no CUPTI library that can be loaded");
  }
  const std::vector<std::string> releases = usable_releases();
  for (const std::string& release : releases) {
    for (const std::filesystem::path& folder : cupti_folders()) {
      if (void* handle = open(folder / ("libcupti.so." + release))) return handle;
    }
  }
  throw Error(ErrorCode::no_tracing,
              "a trace needs NVIDIA's CUPTI, and libcupti.so." + releases.front() +
                  " was not found; install the CUDA Toolkit's cuda-cupti package or run 'pip "
                  "install nvidia-cuda-cupti" +
                  (releases.size() == 1 ? "-cu12" : "") + "', or set GPUPROBE_CUPTI to the file");
}

}  // namespace

const Library& Library::get() {
  static const Library library(open_cupti());
  return library;
}

void* Library::find(const char* name) const {
  return dlsym(handle_, name);
}

std::uint32_t Library::version() const {
  std::uint32_t number = 0;
  attempt("cuptiGetVersion", &number);
  return number;
}

void Library::fail(const char* name, Status status) const {
  if (status == no_rights || status == no_rights_in_guest) {
    throw Error(ErrorCode::no_tracing,
                "the driver keeps the card's counters for administrators (ERR_NVGPUCTRPERM)");
  }
  if (status == busy)
    throw Error(ErrorCode::no_tracing,
                "another tool holds the card's counters, such as Nsight or DCGM");
  const char* cause = "an unknown error";
  attempt("cuptiGetResultString", status, &cause);
  throw Error(ErrorCode::no_tracing, find(name) == nullptr
                                         ? std::string("this release of CUPTI has no ") + name
                                         : std::string(name) + " failed with " + cause);
}

void* driver_function(const char* name) {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver == nullptr) return nullptr;
  void* function = dlsym(driver, name);
  dlclose(driver);
  return function;
}

}  // namespace gpuprobe::cupti
