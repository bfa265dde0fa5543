#include "cuda/pinned.hpp"

#include <algorithm>

#include "cuda/devices.hpp"

namespace gpuprobe::cuda {
namespace {

// On the NUMA node nearest to the card. Empty if there can be none.
Pool make_host_pool([[maybe_unused]] int ordinal) {
#if CUDART_VERSION >= 12020
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeHostNuma,
                         std::max(0, attribute(cudaDevAttrHostNumaId, ordinal))};
  cudaMemPool_t handle = nullptr;
  if (!succeeded(cudaMemPoolCreate(&handle, &properties))) return {};
  Pool pool(handle);
  const cudaMemAccessDesc access{{cudaMemLocationTypeDevice, ordinal},
                                 cudaMemAccessFlagsProtReadWrite};
  if (succeeded(cudaMemPoolSetAccess(handle, &access, 1))) return pool;
#endif
  return {};
}

}  // namespace

PinnedBuffer::PinnedBuffer(std::size_t bytes, int ordinal, cudaStream_t stream)
    : stream_(stream), pool_(make_host_pool(ordinal)) {
  if (pool_ && succeeded(cudaMallocFromPoolAsync(&data_, bytes, pool_.get(), stream_))) {
    check(cudaStreamSynchronize(stream_), "pinning host memory");
    return;
  }
  pool_.reset();
  check(cudaHostAlloc(&data_, bytes, cudaHostAllocMapped), "pinning host memory");
}

PinnedBuffer::~PinnedBuffer() {
  if (pool_) succeeded(cudaFreeAsync(data_, stream_));
  succeeded(cudaStreamSynchronize(stream_));
  if (!pool_) succeeded(cudaFreeHost(data_));
}

}  // namespace gpuprobe::cuda
