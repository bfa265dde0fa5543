#include "cuda/pinned.hpp"

namespace gpuprobe::cuda {
namespace {

// Empty if there can be none.
Pool make_host_pool([[maybe_unused]] int ordinal, [[maybe_unused]] int node) {
#if CUDART_VERSION >= 12020
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeHostNuma, node};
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

std::optional<int> nearest_numa_node([[maybe_unused]] int ordinal) {
#if CUDART_VERSION >= 12020
  int node = -1;
  if (succeeded(cudaDeviceGetAttribute(&node, cudaDevAttrHostNumaId, ordinal)) && node >= 0)
    return node;
#endif
  return std::nullopt;
}

PinnedBuffer::PinnedBuffer(std::size_t bytes, int ordinal, cudaStream_t stream,
                           std::optional<int> node)
    : stream_(stream),
      pool_(make_host_pool(ordinal, node.value_or(nearest_numa_node(ordinal).value_or(0)))) {
  if (pool_ && succeeded(cudaMallocFromPoolAsync(&data_, bytes, pool_.get(), stream_))) {
    check(cudaStreamSynchronize(stream_), "pinning host memory");
    return;
  }
  pool_.reset();
  data_ = nullptr;
  if (node) return;
  check(cudaHostAlloc(&data_, bytes, cudaHostAllocMapped), "pinning host memory");
}

PinnedBuffer::~PinnedBuffer() {
  if (pool_) succeeded(cudaFreeAsync(data_, stream_));
  succeeded(cudaStreamSynchronize(stream_));
  if (!pool_ && data_ != nullptr) succeeded(cudaFreeHost(data_));
}

}  // namespace gpuprobe::cuda
