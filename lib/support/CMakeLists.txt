gpuprobe_module(support SOURCES version.cpp)
