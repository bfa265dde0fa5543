// The kernels of a burn, as the host sees them. Each enqueues its work in the session's stream.
#pragma once

#include "measure/gpu.hpp"
#include "probes/burn/loads.hpp"

namespace gpuprobe::burn {

void load_arithmetic(const Gpu& gpu);
void load_memory(const Gpu& gpu);

// These two run one block on each SM.
void launch_arithmetic(const Gpu& gpu, Load load, const Work& work, Outcome* outcome);
void launch_shared(const Gpu& gpu, const Work& work, Outcome* outcome);

// What launch_shared() covers on each SM.
std::size_t shared_bytes(const DeviceInfo& device);

// A piece of global memory, in whole tiles, and its place in all that its load holds.
struct Piece {
  static constexpr std::size_t tile_bytes = 16 * kib;

  std::byte* data;
  std::size_t bytes;
  std::size_t offset;
};

// Each pass checks what the one before it wrote, and writes the next pattern. Pass 0 only writes.
void launch_march(const Gpu& gpu, const Piece& piece, const Work& work, Outcome* outcome);

}  // namespace gpuprobe::burn
