#include "cuda/slabs.hpp"

#include <algorithm>

namespace gpuprobe::cuda {

std::size_t Slabs::Slab::room() const {
  if (buffers.empty()) return size;
  const auto& [top, bytes] = *buffers.rbegin();
  return size - static_cast<std::size_t>(top - base) - bytes;
}

std::byte* Slabs::take(std::size_t bytes) {
  for (Slab& slab : slabs_) {
    if (slab.room() < bytes) continue;
    return slab.buffers.emplace(slab.base + (slab.size - slab.room()), bytes).first->first;
  }
  return nullptr;
}

void Slabs::give_back(std::byte* data) {
  for (Slab& slab : slabs_) slab.buffers.erase(data);
}

std::optional<DeviceSpan> Slabs::remove_empty() {
  const auto slab = std::ranges::find_if(slabs_, [](const Slab& at) { return at.buffers.empty(); });
  if (slab == slabs_.end()) return std::nullopt;
  const DeviceSpan span{slab->base, slab->size};
  slabs_.erase(slab);
  return span;
}

DeviceSpan Slabs::largest_room() const {
  const auto slab = std::ranges::max_element(slabs_, {}, &Slab::room);
  if (slab == slabs_.end()) return {};
  return {slab->base + (slab->size - slab->room()), slab->room()};
}

std::size_t Slabs::total_bytes() const {
  std::size_t total = 0;
  for (const Slab& slab : slabs_) total += slab.size;
  return total;
}

std::size_t Slabs::empty_bytes() const {
  std::size_t total = 0;
  for (const Slab& slab : slabs_) total += slab.buffers.empty() ? slab.size : 0;
  return total;
}

}  // namespace gpuprobe::cuda
