# Every build compiles the entry point, so that it cannot fall behind. The script `run` links it
# with libFuzzer, which needs Clang.
add_library(report_fuzzer OBJECT report_fuzzer.cpp)
gpuprobe_configure(report_fuzzer)
target_link_libraries(report_fuzzer PRIVATE gpuprobe_report)
