// Pinned host memory that the card can address.
#pragma once

#include <cstddef>

#include "cuda/owned.hpp"

namespace gpuprobe::cuda {

// cudaFreeHost waits for the whole device, so this comes from a stream-ordered pool wherever the
// toolkit and the driver have one for host memory (CUDA 12.2 and later).
class PinnedBuffer {
 public:
  PinnedBuffer(std::size_t bytes, int ordinal, cudaStream_t stream);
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
