gpuprobe_module(kernels SOURCES stream.cu USES CUDA::cudart_static)
