foreach(folder IN ITEMS support stats report verdict model cuda probes profile)
  add_subdirectory(${folder})
endforeach()

get_property(modules GLOBAL PROPERTY GPUPROBE_MODULES)
add_library(gpuprobe SHARED)
add_library(gpuprobe::gpuprobe ALIAS gpuprobe)
target_include_directories(gpuprobe PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gpuprobe PRIVATE ${modules} CUDA::cudart_static)
