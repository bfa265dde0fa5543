gpuprobe_module(model SOURCES constants.cpp kernel.cpp launches.cpp steps.cpp transfer.cpp saved/store.cpp)

# Apart, since it alone needs a card: the host tests link the rest.
gpuprobe_module(saved_profile SOURCES saved/load_or_profile.cpp USES CUDA::cudart_static)
