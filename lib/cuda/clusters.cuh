// How many thread block clusters a card holds.
#pragma once

#include "cuda/launch.cuh"

namespace gpuprobe::cuda {

// The blocks of this shape that can run at once, whatever its own count. Zero if the card cannot
// run clusters of that size.
template <class Kernel>
std::size_t resident_cluster_blocks(Kernel kernel, const Shape& shape) {
  const auto size = static_cast<unsigned>(shape.cluster_blocks);
  cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
  cluster.val.clusterDim = {size, 1, 1};
  const cudaLaunchConfig_t config = {dim3(size),         dim3(static_cast<unsigned>(shape.threads)),
                                     shape.shared_bytes, nullptr,
                                     &cluster,           1};
  cudaLaunchConfig_t unsized = config;
  unsized.numAttrs = 0;
  // The count alone would not tell: it is not zero for every size that a launch refuses.
  int largest = 0;
  int clusters = 0;
  const bool possible =
      succeeded(cudaOccupancyMaxPotentialClusterSize(&largest, kernel, &unsized)) &&
      shape.cluster_blocks <= largest &&
      succeeded(cudaOccupancyMaxActiveClusters(&clusters, kernel, &config));
  return possible ? std::size_t{size} * clusters : 0;
}

}  // namespace gpuprobe::cuda
