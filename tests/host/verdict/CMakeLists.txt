gpuprobe_test(verdict LABEL host
  SOURCES check.cpp compare.cpp fleet.cpp
  MODULES verdict report stats support)
