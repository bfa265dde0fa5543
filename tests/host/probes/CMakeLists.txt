gpuprobe_test(probes LABEL host MODULES plans sampling stats support SOURCES
  divergence.cpp
)
