# The part that sees only numbers is apart, so that the host tests link it.
set(numbers agreement.cpp clocks.cpp crossing.cpp overheads.cpp plan.cpp race.cpp ranking.cpp
            turns.cpp)
gpuprobe_module(races SOURCES ${numbers})
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.cu)
list(REMOVE_ITEM sources ${numbers})
gpuprobe_module(timing SOURCES ${sources} USES CUDA::cudart_static)
