gpuprobe_module(cuda
  SOURCES check.cpp context.cpp devices.cpp driver.cpp gpu.cpp instruments.cpp memory.cpp nvml.cpp
          pinned.cpp sampler.cpp sentry.cu
  USES CUDA::cudart_static ${CMAKE_DL_LIBS})
