// Pinned host memory that the card can address.
#pragma once

#include <cstddef>
#include <optional>

#include "cuda/owned.hpp"

namespace gpuprobe::cuda {

// Absent if the toolkit, the driver or the system does not say.
std::optional<int> nearest_numa_node(int ordinal);

// cudaFreeHost waits for the whole device, so this comes from a stream-ordered pool wherever the
// toolkit and the driver have one for host memory (CUDA 12.2 and later).
class PinnedBuffer {
 public:
  // On the NUMA node nearest to the card. If `node` is given it is there, or data() is null.
  PinnedBuffer(std::size_t bytes, int ordinal, cudaStream_t stream,
               std::optional<int> node = std::nullopt);
  ~PinnedBuffer();
  PinnedBuffer(const PinnedBuffer&) = delete;
  PinnedBuffer& operator=(const PinnedBuffer&) = delete;

  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(data_); }

 private:
  cudaStream_t stream_;
  Pool pool_;
  void* data_ = nullptr;
};

}  // namespace gpuprobe::cuda
