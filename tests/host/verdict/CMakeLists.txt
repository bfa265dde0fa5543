gpuprobe_test(verdict LABEL host
  SOURCES check.cpp compare.cpp counters.cpp fleet.cpp kernels.cpp own_metrics.cpp properties.cpp real_cards.cpp
          baselines.cpp burn.cpp states.cpp trend.cpp
  MODULES render verdict report stats support)
