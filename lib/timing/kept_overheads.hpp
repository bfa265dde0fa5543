// Carries the stamps' overheads from one call of a session to the next.
#pragma once

#include "measure/gpu.hpp"
#include "timing/overheads.hpp"

namespace gpuprobe::timing {

// Gets the card ready, and gives the overheads that were kept if a few readings show that they
// still hold.
std::optional<Overheads> get_ready_and_recall(Gpu& gpu);

// Keeps overheads that were just measured in the call's stream.
void keep_overheads(Gpu& gpu, Overheads overheads);

}  // namespace gpuprobe::timing
