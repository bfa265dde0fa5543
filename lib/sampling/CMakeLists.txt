gpuprobe_module(sampling SOURCES
  facts.cpp lookout.cpp pacer.cpp samples.cpp stopping_rule.cpp trials.cpp)
