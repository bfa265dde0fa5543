gpuprobe_module(support SOURCES require.cpp version.cpp)
