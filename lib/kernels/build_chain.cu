// Apart from the chase's kernels, because Thrust is slow to compile.
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system_error.h>

#include "kernels/chase.hpp"

namespace gpuprobe::kernels {

struct WriteLink {
  std::byte* base;
  Chain chain;

  __device__ void operator()(u32 position) const {
    const u32 next = position + 1 == chain.links() ? 0 : position + 1;
    *reinterpret_cast<std::byte**>(base + chain.offset(position)) = base + chain.offset(next);
  }
};

void build(const Gpu& gpu, std::byte* base, const Chain& chain) {
  // Thrust takes any earlier error for its own, and with the static library that may be the
  // application's.
  static_cast<void>(cudaGetLastError());
  try {
    thrust::for_each_n(thrust::cuda::par_nosync.on(gpu.stream()), thrust::counting_iterator<u32>(0),
                       chain.links(), WriteLink{base, chain});
  } catch (const thrust::system_error& error) {
    cuda::fail(static_cast<cudaError_t>(error.code().value()), "building a chain");
  }
}

}  // namespace gpuprobe::kernels
