// Loads the shared library as a plug-in, binding every symbol, and checks that this alone does not
// bring in a driver. Usage: load LIBRARY
#include <dlfcn.h>

#include <cstdio>
#include <initializer_list>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  void* library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    std::printf("%s\n", dlerror());
    return 1;
  }
  for (const char* driver : {"libcuda.so.1", "libnvidia-ml.so.1"}) {
    if (dlopen(driver, RTLD_NOW | RTLD_NOLOAD) != nullptr) {
      std::printf("loading the library loaded %s\n", driver);
      return 1;
    }
  }
  return dlclose(library);
}
