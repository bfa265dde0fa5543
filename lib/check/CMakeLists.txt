gpuprobe_module(check SOURCES check_device.cpp)
