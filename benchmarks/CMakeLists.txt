# Programs that link cuBLAS are built only when they are asked for by name.
if(TARGET CUDA::cublas)
  add_executable(tensor_peak EXCLUDE_FROM_ALL tensor_peak.cu)
  gpuprobe_configure(tensor_peak)
  target_link_libraries(tensor_peak PRIVATE gpuprobe CUDA::cublas)
endif()

# These use the library's insides, and CUB and Thrust, which are slow to compile. They too are built
# only by name.
add_library(gpuprobe_bench OBJECT EXCLUDE_FROM_ALL bench.cu toolkit.cu)
add_executable(race EXCLUDE_FROM_ALL race.cu race_barriers.cu)
add_executable(model_errors EXCLUDE_FROM_ALL
  model_errors.cpp pattern_errors.cpp patterns.cu score.cpp stencil.cu)
target_include_directories(gpuprobe_bench PUBLIC ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(gpuprobe_bench PUBLIC gpuprobe_static CUDA::cudart_static)
gpuprobe_configure(gpuprobe_bench)
foreach(program IN ITEMS race model_errors)
  gpuprobe_configure(${program})
  target_link_libraries(${program} PRIVATE gpuprobe_bench)
endforeach()

if(TARGET CUDA::cublas)
  target_link_libraries(model_errors PRIVATE CUDA::cublas)
endif()

add_executable(calls calls.cpp)
gpuprobe_configure(calls)
target_link_libraries(calls PRIVATE gpuprobe)

add_executable(tiling EXCLUDE_FROM_ALL tiling/choice.cpp tiling/main.cpp tiling/network.cu)
gpuprobe_configure(tiling)
target_include_directories(tiling PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(tiling PRIVATE gpuprobe_static CUDA::cudart_static)

if(TARGET CUDA::cublas)
  add_executable(trace_program EXCLUDE_FROM_ALL trace/program.cu)
  gpuprobe_configure(trace_program)
  target_link_libraries(trace_program PRIVATE CUDA::cublas CUDA::cudart_static ${CMAKE_DL_LIBS})
endif()

find_package(benchmark QUIET)
if(benchmark_FOUND)
  add_executable(cub_sweep EXCLUDE_FROM_ALL cub_sweep.cu)
  gpuprobe_configure(cub_sweep)
  target_link_libraries(cub_sweep PRIVATE gpuprobe benchmark::benchmark CUDA::cudart_static)
endif()
