// Whether the results of an arithmetic launch were right. Needs no card.
#pragma once

#include <optional>
#include <vector>

#include "probes/burn/loads.hpp"

namespace gpuprobe::burn {

// Whether a word of the sample is the host's own answer: exactly, where the operation is defined to
// the bit, and else within what the hardware may round away.
bool host_agrees(Load load, const Work& work, const u32* sample, int word);

// The SMs whose results were wrong. An absent one stands for most of them: they did not agree with
// each other, or agreed on what the host knows to be wrong.
std::vector<std::optional<int>> wrong_sms(Load load, const Work& work, const Outcome& outcome,
                                          int blocks);

}  // namespace gpuprobe::burn
