gpuprobe_optimise_at_most(1)

# Apart, since it needs no card: the host tests link it.
gpuprobe_module(profile_store SOURCES peak_metrics.cpp profile_store.cpp)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/(peak_metrics|profile_store)\\.cpp$")
gpuprobe_module(api SOURCES ${sources}
  USES CUDA::cudart_static fmt::fmt-header-only nlohmann_json::nlohmann_json)
