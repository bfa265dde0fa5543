# Tests tagged [figures] hold for a quiet card at full speed; the others hold under any tool too.
add_library(gpuprobe_gpu_test_main STATIC main.cpp)
gpuprobe_configure(gpuprobe_gpu_test_main)
target_link_libraries(gpuprobe_gpu_test_main PUBLIC gpuprobe_test_runner gpuprobe CUDA::cudart_static)

# gpuprobe_gpu_command(NAME command...): the test gpu.NAME.
function(gpuprobe_gpu_command name)
  add_test(NAME gpu.${name} COMMAND ${ARGN})
  set_tests_properties(gpu.${name} PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 RUN_SERIAL ON)
endfunction()

# gpuprobe_gpu_test(NAME files...): a program, test_gpu_NAME, that uses the shared library.
function(gpuprobe_gpu_test name)
  add_executable(test_gpu_${name} ${ARGN})
  gpuprobe_configure(test_gpu_${name})
  target_link_libraries(test_gpu_${name} PRIVATE gpuprobe_gpu_test_main)
  gpuprobe_gpu_command(${name} test_gpu_${name})
endfunction()

# The same with the static library, for a test of what the shared one hides.
function(gpuprobe_internal_gpu_test name)
  gpuprobe_gpu_test(${name} ${ARGN})
  set_property(TARGET test_gpu_${name} PROPERTY LINK_LIBRARIES gpuprobe_static gpuprobe_gpu_test_main)
  target_include_directories(test_gpu_${name} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
endfunction()

# A probe's test is NAME.cpp. The small probes of the memory system share hierarchy.cpp.
get_property(probes GLOBAL PROPERTY GPUPROBE_PROBES)
list(REMOVE_ITEM probes burn)
list(TRANSFORM probes APPEND .cpp)
file(GLOB probe_tests CONFIGURE_DEPENDS ${probes})
gpuprobe_gpu_test(probes hierarchy.cpp kernel.cu kernel_loops.cu kernel_outputs.cu
  kernel_persisting.cu kernel_streams.cu ${probe_tests})

gpuprobe_gpu_test(grid_barrier
  grid_barrier_crowded.cu grid_barrier_header.cu grid_barrier_reduce.cu)
gpuprobe_gpu_test(model model.cpp)
gpuprobe_gpu_test(status status.cpp)
gpuprobe_gpu_test(trace trace.cu)
gpuprobe_gpu_test(catch2_guard ${PROJECT_SOURCE_DIR}/examples/catch2_guard.cpp)
if(TARGET example_google_benchmark)
  gpuprobe_gpu_command(google_benchmark
    ${CMAKE_CURRENT_SOURCE_DIR}/google_benchmark.sh $<TARGET_FILE:example_google_benchmark>)
endif()

add_library(gpuprobe_test_application STATIC application.cu)
gpuprobe_configure(gpuprobe_test_application)
target_include_directories(gpuprobe_test_application PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(gpuprobe_test_application PUBLIC CUDA::cudart_static)
target_link_libraries(test_gpu_probes PRIVATE gpuprobe_test_application)
add_executable(test_neighbour neighbour.cpp)
gpuprobe_configure(test_neighbour)
target_link_libraries(test_neighbour PRIVATE gpuprobe_test_application)

gpuprobe_gpu_test(session busy.cpp c_interface.cpp experiment.cu green_context.cpp guest.cpp limits.cpp)
target_link_libraries(test_gpu_session PRIVATE gpuprobe_test_application ${CMAKE_DL_LIBS})
gpuprobe_gpu_test(neighbours other_processes.cpp)
add_dependencies(test_gpu_neighbours test_neighbour)
add_dependencies(test_gpu_probes test_neighbour)
if(TARGET CUDA::cublas)
  target_link_libraries(test_neighbour PRIVATE CUDA::cublas)
  target_compile_definitions(test_neighbour PRIVATE GPUPROBE_HAS_CUBLAS)
  target_compile_definitions(test_gpu_neighbours PRIVATE GPUPROBE_HAS_CUBLAS)
endif()
gpuprobe_gpu_command(first_context test_gpu_session [first])
gpuprobe_gpu_command(leaks test_gpu_session [leaks])
# mallinfo2() counts what lies free in a thread's cache as in use, and that grows to tens of KiB.
set_tests_properties(gpu.leaks PROPERTIES ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0)
foreach(tool IN ITEMS blocking eager lazy ncu memcheck racecheck synccheck)
  gpuprobe_gpu_command(under_${tool}
    ${CMAKE_CURRENT_SOURCE_DIR}/under_tool.sh $<TARGET_FILE_DIR:test_gpu_probes> ${tool})
endforeach()

# It leaves the card hot, and plants faults through a function that the shared library hides.
gpuprobe_internal_gpu_test(burn burn.cpp)
add_dependencies(test_gpu_burn test_neighbour)

gpuprobe_internal_gpu_test(attainable attainable.cpp)
target_link_libraries(test_gpu_attainable PRIVATE gpuprobe_test_application)

gpuprobe_internal_gpu_test(occupancy occupancy.cu)
target_link_libraries(test_gpu_occupancy PRIVATE gpuprobe_test_application)

add_executable(record_samples record_samples.cpp)
gpuprobe_configure(record_samples)
target_link_libraries(record_samples PRIVATE gpuprobe_static CUDA::cudart_static)
target_include_directories(record_samples PRIVATE
  ${PROJECT_SOURCE_DIR}/lib ${PROJECT_BINARY_DIR}/lib ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(record_samples PRIVATE GPUPROBE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_executable(record_attained EXCLUDE_FROM_ALL record_attained.cpp)
gpuprobe_configure(record_attained)
target_link_libraries(record_attained PRIVATE gpuprobe_static CUDA::cudart_static)
target_include_directories(record_attained PRIVATE ${PROJECT_SOURCE_DIR}/lib)

add_subdirectory(cli)
