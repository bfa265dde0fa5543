gpuprobe_module(stats SOURCES levels.cpp staircase.cpp summary.cpp)
