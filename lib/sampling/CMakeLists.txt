gpuprobe_module(sampling SOURCES facts.cpp pacer.cpp samples.cpp stopping_rule.cpp)
