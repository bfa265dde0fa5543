# The part that sees only recordings is apart, so that the host tests link it.
gpuprobe_module(trace_analysis
  SOURCES analyse.cpp attribute.cpp capture.cpp dataflow.cpp nvtx.cpp ranges.cpp tally.cpp)
gpuprobe_module(trace SOURCES bursts.cpp collect.cpp counters.cpp recorder.cpp
  USES CUDA::cudart_static)
