gpuprobe_test(stats LABEL host SOURCES levels_test.cpp summary_test.cpp MODULES stats)
