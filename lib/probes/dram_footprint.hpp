// The buffer of a DRAM bandwidth figure. Each sample streams the next window of it.
#pragma once

#include <algorithm>
#include <optional>

#include "cuda/facts.hpp"

namespace gpuprobe {

struct DramFootprint {
  std::size_t bytes = 0;  // zero if there is no room
  std::size_t window_bytes = 0;
  bool small = false;  // not well clear of L2
};

// Windows are multiples of `unit`. Unless its size is `fixed`, it is many times L2 if memory
// allows.
inline DramFootprint dram_footprint(const Facts& facts, std::size_t unit,
                                    std::optional<std::size_t> fixed = std::nullopt) {
  // Long enough that filling and draining the card cost about 0.5%; short enough for a time slice.
  const std::size_t longest_window = std::max(facts.dram_bytes_in(500), 16 * mib);
  const std::size_t l2 = facts.device.l2_bytes;
  // With the context's 0.5 GiB, this keeps a process under 2.5 GiB.
  const std::size_t most = std::min(1536 * mib, facts.available_bytes);
  const std::size_t bytes = fixed.value_or(std::min(std::max(16 * l2, longest_window), most));
  if (!fixed && bytes < std::max(2 * l2, unit)) return {};
  const std::size_t windows = (bytes + longest_window - 1) / longest_window;
  const std::size_t window = round_down(bytes / windows, unit);
  return {windows * window, window, windows * window < clear_of_l2 * l2};
}

}  // namespace gpuprobe
