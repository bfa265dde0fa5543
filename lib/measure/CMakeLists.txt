# The part that sees only numbers is apart, so that the host tests link it.
gpuprobe_module(sampling
  SOURCES by_sm.cpp disturbance.cpp pacer.cpp samples.cpp steady_load.cpp stopping_rule.cpp trials.cpp)
gpuprobe_module(measure
  SOURCES checks.cu experiment.cpp gpu.cpp probe_run.cpp readiness.cpp sampler.cpp
  USES CUDA::cudart_static)
