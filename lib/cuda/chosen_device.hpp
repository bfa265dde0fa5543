#pragma once

#include <gpuprobe/session.hpp>

namespace gpuprobe::cuda {

// The card that a session with these options would open. Creates no context.
int chosen_device(const SessionOptions& options);

}  // namespace gpuprobe::cuda
