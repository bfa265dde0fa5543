// Layers of matrix products on Hopper, with tensor copies and wgmma, in any shape of Choice.
#pragma once

#include <gpuprobe/kernel.hpp>

#include "../bench.hpp"
#include "choice.hpp"

namespace gpuprobe::tiling {

class Network {
 public:
  // Throws unless the card is a Hopper and the build is for sm_90a.
  Network(const Layers& layers, const DeviceInfo& device);

  // Enqueues all layers. It must not outlive the network.
  [[nodiscard]] KernelCall call(const Choice& choice) const;

  // Runs the call, and throws unless samples of every layer's output are right.
  void check(const KernelCall& call) const;

 private:
  Layers layers_;
  cuda::Stream stream_ = cuda::make_stream();
  bench::Memory weights_;
  bench::Memory activations_;  // the input, and then each layer's output
  bench::Memory wrong_;
};

}  // namespace gpuprobe::tiling
