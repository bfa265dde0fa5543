gpuprobe_module(stats SOURCES summary.cpp)
