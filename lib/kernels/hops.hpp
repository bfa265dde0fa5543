// How far one sample follows a chain.
#pragma once

#include "kernels/scramble.hpp"

namespace gpuprobe::kernels {

// Each count is a positive multiple of `unit`.
struct Hops {
  static constexpr u32 unit = 32;

  u32 warm = unit;
  u32 timed = 1024;
  u32 between_ticks = unit;

  // For loads so quick that a tick would not hide behind one.
  static constexpr Hops on_chip(u32 warm, u32 timed) { return {warm, timed, 16 * unit}; }

  [[nodiscard]] GPUPROBE_HOST_DEVICE u32 total() const { return warm + timed; }

  [[nodiscard]] double cycles_each(const SampleRecord& record) const {
    return static_cast<double>(record.cycles) / timed;
  }
};

}  // namespace gpuprobe::kernels
