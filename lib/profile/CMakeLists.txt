gpuprobe_module(profile SOURCES session.cpp USES CUDA::cudart_static)
