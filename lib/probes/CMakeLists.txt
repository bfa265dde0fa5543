# Each probe is a folder. Its .cpp files plan and analyse, and need no CUDA; its .cu files hold the
# kernels and collect.
set(plans analysis.cpp catalogue.cpp)
set(collectors run.cpp)
macro(gpuprobe_probe folder)
  foreach(file IN ITEMS plan.cpp collect.cu ${ARGN})
    if(file MATCHES "\\.cu$")
      list(APPEND collectors ${folder}/${file})
    else()
      list(APPEND plans ${folder}/${file})
    endif()
  endforeach()
endmacro()

gpuprobe_probe(divergence)

gpuprobe_module(plans SOURCES ${plans})
gpuprobe_module(probes SOURCES ${collectors} USES CUDA::cudart_static)
