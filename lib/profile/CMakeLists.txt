gpuprobe_module(profile SOURCES c_interface.cpp profile.cpp session.cpp USES CUDA::cudart_static)
