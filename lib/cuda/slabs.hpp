// Stacks buffers in slabs of memory. It only keeps the books, and never touches the memory.
#pragma once

#include <cstddef>
#include <gpuprobe/measurement.hpp>
#include <map>
#include <optional>
#include <vector>

namespace gpuprobe::cuda {

class Slabs {
 public:
  void add(std::byte* base, std::size_t bytes) { slabs_.push_back({base, bytes, {}}); }

  // On top of the first slab with room, or null. A hole is not reused until all above it is back.
  [[nodiscard]] std::byte* take(std::size_t bytes);
  void give_back(std::byte* data);

  // Forgets a slab that holds no buffer, and gives it.
  std::optional<DeviceSpan> remove_empty();

  [[nodiscard]] DeviceSpan largest_room() const;
  [[nodiscard]] std::size_t total_bytes() const;
  [[nodiscard]] std::size_t empty_bytes() const;  // of the slabs that hold no buffer

 private:
  struct Slab {
    std::byte* base;
    std::size_t size;
    std::map<std::byte*, std::size_t> buffers;

    [[nodiscard]] std::size_t room() const;
  };
  std::vector<Slab> slabs_;
};

}  // namespace gpuprobe::cuda
