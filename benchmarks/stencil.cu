#include <algorithm>
#include <gpuprobe/device/grid_barrier.cuh>
#include <stdexcept>

#include "bench.hpp"
#include "cuda/launch.cuh"
#include "stencil.hpp"

namespace gpuprobe::stencil {
namespace {

// Each point becomes the mean of its four neighbours; the square wraps round. Its side is a
// multiple of four.
__device__ __forceinline__ void relax(const float* from, float* to, int side) {
  const int points = side * side;
  for (int i = 4 * (blockIdx.x * blockDim.x + threadIdx.x); i < points;
       i += 4 * gridDim.x * blockDim.x) {
    const auto word = [from](int at) { return *reinterpret_cast<const float4*>(from + at); };
    const float4 here = word(i);
    const float4 up = word(i < side ? i - side + points : i - side);
    const float4 down = word(i + side >= points ? i + side - points : i + side);
    const float left = from[i == 0 ? points - 1 : i - 1];
    const float right = from[i + 4 == points ? 0 : i + 4];
    *reinterpret_cast<float4*>(to + i) = {
        (left + here.y + up.x + down.x) / 4, (here.x + here.z + up.y + down.y) / 4,
        (here.y + here.w + up.z + down.z) / 4, (here.z + right + up.w + down.w) / 4};
  }
}

__global__ void plain_step(const float* from, float* to, int side) {
  relax(from, to, side);
}

// It signals nothing early: it has no work that the next step could overlap.
__global__ void dependent_step(const float* from, float* to, int side) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  relax(from, to, side);
}

__global__ void all_steps(float* even, float* odd, int side, int steps, GridBarrier barrier) {
  for (int step = 0; step < steps; ++step) {
    relax(step % 2 == 0 ? even : odd, step % 2 == 0 ? odd : even, side);
    barrier.sync();
  }
}

class Square {
 public:
  explicit Square(const Run& run)
      : run_(run),
        points_(static_cast<std::size_t>(run.side) * run.side),
        memory_(bench::allocate(2 * points_ * sizeof(float))) {}

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

  void launch_steps(bool pdl) const {
    cuda::Shape shape{static_cast<std::size_t>(run_.blocks), run_.threads};
    shape.overlaps_previous = pdl;
    for (int step = 0; step < run_.steps; ++step) {
      cuda::launch(stream(), shape, pdl ? dependent_step : plain_step, half(step % 2),
                   half(1 - step % 2), run_.side);
    }
  }

  void launch_once() const {
    launch_co_resident(all_steps, run_.blocks, run_.threads, 0, stream(), half(0), half(1),
                       run_.side, run_.steps, state_.barrier());
  }

  // What `iterate` makes of the same random start.
  template <class Iterate>
  std::vector<float> result_of(const Iterate& iterate) const {
    bench::randomise(half(0), points_, stream());
    iterate();
    bench::wait(stream());
    std::vector<float> values(std::min<std::size_t>(points_, 1 << 20));
    cuda::check(
        cudaMemcpy(values.data(), half(0), values.size() * sizeof(float), cudaMemcpyDeviceToHost),
        "reading a stencil's result");
    return values;
  }

 private:
  [[nodiscard]] float* half(int which) const {
    return static_cast<float*>(memory_.get()) + which * points_;
  }

  Run run_;
  std::size_t points_;
  cuda::Stream stream_ = cuda::make_stream();
  bench::Memory memory_;
  GridBarrierState state_{stream_.get()};
};

}  // namespace

Run shape(int side, int steps, int threads) {
  const int wanted = (side * side / 4 + threads - 1) / threads;
  return {side, steps, std::min(wanted, max_co_resident_blocks(all_steps, threads)), threads};
}

double measure(const Run& run, Strategy strategy) {
  const Square square(run);
  const bool pdl = strategy == Strategy::stream_pdl || strategy == Strategy::graph_pdl;
  cuda::GraphExec graph;
  if (strategy == Strategy::graph || strategy == Strategy::graph_pdl) {
    graph = cuda::capture(square.stream(), [&] { square.launch_steps(pdl); });
  }
  const auto iterate = [&] {
    if (graph) {
      cuda::check(cudaGraphLaunch(graph.get(), square.stream()), "launching a graph");
    } else if (strategy == Strategy::barrier) {
      square.launch_once();
    } else {
      square.launch_steps(pdl);
    }
  };
  if (square.result_of(iterate) != square.result_of([&] { square.launch_steps(false); })) {
    throw std::runtime_error("a stencil's result differs from that of plain launches");
  }
  return bench::median_microseconds(square.stream(), iterate);
}

}  // namespace gpuprobe::stencil
