gpuprobe_module(support SOURCES origin.cpp require.cpp version.cpp)
