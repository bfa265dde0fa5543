# Tests tagged [figures] hold for a quiet card at full speed; the others hold under any tool too.
add_library(gpuprobe_gpu_test_main STATIC main.cpp)
gpuprobe_configure(gpuprobe_gpu_test_main)
target_link_libraries(gpuprobe_gpu_test_main PUBLIC Catch2::Catch2 gpuprobe CUDA::cudart_static)
target_include_directories(gpuprobe_gpu_test_main PUBLIC ${PROJECT_SOURCE_DIR}/tests)

# gpuprobe_gpu_test(NAME files...): a program, test_gpu_NAME, that uses the shared library.
function(gpuprobe_gpu_test name)
  add_executable(test_gpu_${name} ${ARGN})
  gpuprobe_configure(test_gpu_${name})
  target_link_libraries(test_gpu_${name} PRIVATE gpuprobe_gpu_test_main)
  add_test(NAME gpu.${name} COMMAND test_gpu_${name})
  set_tests_properties(gpu.${name} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 RUN_SERIAL ON)
endfunction()

gpuprobe_gpu_test(probes
  divergence.cpp
)

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/cli/CMakeLists.txt)
  add_subdirectory(cli)
endif()
