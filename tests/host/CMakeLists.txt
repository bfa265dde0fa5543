foreach(folder IN ITEMS stats nvml report verdict model probes timing trace cli deploy)
  add_subdirectory(${folder})
endforeach()

gpuprobe_test(c_interface LABEL host SOURCES c_interface_test.cpp USES gpuprobe)
gpuprobe_test(sized_struct LABEL host SOURCES sized_struct_test.cpp)
# ASan must see where these two's structs end.
target_compile_options(test_c_interface PRIVATE ${gpuprobe_instrumentation})
target_compile_options(test_sized_struct PRIVATE ${gpuprobe_instrumentation})
gpuprobe_test(probe_list LABEL host SOURCES probe_list_test.cpp USES gpuprobe)

find_package(benchmark QUIET)
if(benchmark_FOUND)
  add_executable(test_google_benchmark google_benchmark_test.cpp)
  gpuprobe_configure(test_google_benchmark)
  target_link_libraries(test_google_benchmark PRIVATE gpuprobe benchmark::benchmark)
  add_test(NAME host.google_benchmark COMMAND test_google_benchmark)
  set_tests_properties(host.google_benchmark PROPERTIES LABELS host PASS_REGULAR_EXPRESSION
    " 12.5 us .* bandwidth=640 unstable,contended.*could not be timed: out_of_memory.*wrong: row 7")
endif()

find_program(GPUPROBE_SYSTEM_PYTHON python3 HINTS /usr/bin)
if(GPUPROBE_SYSTEM_PYTHON)
  add_test(NAME host.layers
    COMMAND ${GPUPROBE_SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/layers_test.py)
  set_tests_properties(host.layers PROPERTIES LABELS host)
endif()
