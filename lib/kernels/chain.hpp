// Where a pointer chain's links lie and in what order. Pure arithmetic, for host and device: no
// table of the order is needed, which would itself take room in the caches.
#pragma once

#include <cstddef>
#include <numeric>

#include "kernels/scramble.hpp"

namespace gpuprobe::kernels {

inline constexpr std::size_t line_bytes = 128;  // the spacing of links unless one is asked for

struct Chain {
  u32 slots = 1;
  u64 spacing = line_bytes;  // bytes from one slot to the next
  u32 step = 0;              // slots from one link to the next; 0 is a random order
  u32 key = 0;
  // If not 0, a link lies at a random multiple of this within its slot, so that a large
  // power-of-two spacing does not crowd one cache set.
  u32 scatter = 0;
  u32 laps = 1;  // rounds over the slots, each at other places within them; needs `scatter`

  static Chain random(std::size_t bytes, std::size_t spacing, u64 seed) {
    return {static_cast<u32>(bytes / spacing), spacing, 0, scramble(static_cast<u32>(seed))};
  }

  // next = (this + stride) mod bytes
  static Chain strided(std::size_t bytes, std::size_t stride) {
    const std::size_t spacing = std::gcd(bytes, stride);
    return {static_cast<u32>(bytes / spacing), spacing, static_cast<u32>(stride / spacing)};
  }

  [[nodiscard]] GPUPROBE_HOST_DEVICE u32 links() const { return slots * laps; }
  [[nodiscard]] std::size_t bytes() const { return slots * spacing; }

  // The byte offset of the link at a position, which is less than links().
  [[nodiscard]] GPUPROBE_HOST_DEVICE u64 offset(u32 position) const {
    const u32 lap = laps == 1 ? 0 : position / slots;
    const u32 slot = slot_at(position - lap * slots);
    if (scatter == 0) return slot * spacing;
    const auto places = static_cast<u32>(spacing / scatter);
    return slot * spacing + u64{((scramble(slot + key) >> 1) + lap) % places} * scatter;
  }

  [[nodiscard]] GPUPROBE_HOST_DEVICE u32 advance(u32 position, u64 hops) const {
    return static_cast<u32>((position + hops) % links());
  }

 private:
  [[nodiscard]] GPUPROBE_HOST_DEVICE u32 slot_at(u32 index) const {
    if (step == 1) return index;
    if (step != 0) return static_cast<u32>(u64{index} * step % slots);
    // Each line below permutes the numbers under a power of two. Repeating them until the result
    // is a slot permutes the slots.
    const u32 bits = bit_width(slots - 1);
    const auto mask = static_cast<u32>((u64{1} << bits) - 1);
    const u32 shift = bits / 2 + 1;
    do {
      index = (index * 0x9e3779b1 + key) & mask;
      index ^= index >> shift;
      index = (index * 0x85ebca77 + (key >> 16)) & mask;
      index ^= index >> shift;
      index = (index * 0xc2b2ae3d) & mask;
    } while (index >= slots);
    return index;
  }

  GPUPROBE_HOST_DEVICE static u32 bit_width(u32 value) {
#ifdef __CUDA_ARCH__
    return 32 - __clz(value);
#else
    return value == 0 ? 0 : 32 - __builtin_clz(value);
#endif
  }
};

}  // namespace gpuprobe::kernels
