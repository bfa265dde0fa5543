gpuprobe_module(kernels
  SOURCES build_chain.cu chase.cu shared_read.cu stream.cu
  USES CUDA::cudart_static)
