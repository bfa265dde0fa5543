#include <cudaTypedefs.h>
#include <cuda_fp16.h>

#include <cmath>
#include <map>
#include <stdexcept>

#include "cuda/driver.hpp"
#include "cuda/launch.cuh"
#include "kernels/scramble.hpp"
#include "network.hpp"
#include "probes/async_copy/copies.cuh"
#include "wgmma.cuh"

namespace gpuprobe::tiling {
namespace {

constexpr int group_threads = 128;
constexpr int group_rows = 64;
constexpr int most_threads = 2 * group_threads + 32;

struct Product {
  __half* out;
  u32 rows;
  u32 width;
  u32 stages;
};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

constexpr int stage_limit = 32;
constexpr u32 warp_rows = 16;
constexpr u32 row_bytes = Tile::depth * Tile::element_bytes;

// A place in the ring of stages.
struct Turn {
  u32 stage = 0;
  u32 parity = 0;

  __device__ void advance(u32 stages) {
    if (++stage != stages) return;
    stage = 0;
    parity ^= 1;
  }
};

__device__ __forceinline__ void wait(u64* state, u32 parity) {
  if (!async_copy::Barrier(state, parity).wait()) __trap();
}

// Keeps the compiler from moving its own uses of the sums between a product and the wait for it.
template <int count>
__device__ __forceinline__ void pin(float (&sums)[count]) {
#pragma unroll
  for (int i = 0; i < count; ++i) asm volatile("" : "+f"(sums[i])::"memory");
}

#endif

// One block for each tile of the output. Its last warp copies, and each warpgroup multiplies 64
// rows. A stage is freed when the product after its own has been issued.
template <int columns>
__global__ void __launch_bounds__(most_threads)
    product_kernel(const __grid_constant__ CUtensorMap input,
                   const __grid_constant__ CUtensorMap weights, Product product) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  using namespace async_copy;
  __shared__ u64 filled[stage_limit];
  __shared__ u64 freed[stage_limit];
  const u32 groups = blockDim.x / group_threads;
  const u32 group = __shfl_sync(all_lanes, threadIdx.x / group_threads, 0);
  const u32 rows = groups * group_rows;
  const u32 top = blockIdx.x % (product.rows / rows) * rows;
  const u32 left = blockIdx.x / (product.rows / rows) * columns;
  const u32 stage_bytes = (rows + columns) * row_bytes;
  const u32 steps = product.width / Tile::depth;
  if (threadIdx.x < product.stages) {
    Barrier(filled + threadIdx.x).init(2);
    Barrier(freed + threadIdx.x).init(groups * group_threads / 32);
  }
  __syncthreads();
  cudaGridDependencySynchronize();

  Turn turn;
  if (group == groups) {
    if (threadIdx.x % 32 != 0) return;
    for (u32 step = 0; step < steps; ++step, turn.advance(product.stages)) {
      wait(freed + turn.stage, turn.parity ^ 1);
      uint4* const stage = shared_tile(turn.stage, stage_bytes);
      const Barrier barrier(filled + turn.stage);
      tensor_copy(stage + rows * row_bytes / sizeof(uint4), weights, step * Tile::depth, left,
                  columns * row_bytes, barrier);
      tensor_copy(stage, input, step * Tile::depth, top, rows * row_bytes, barrier);
    }
    return;
  }

  float sums[columns / 2] = {};
  pin(sums);
  u32 before = 0;
  __builtin_assume(steps > 0);
#pragma unroll 1
  for (u32 step = 0; step < steps; ++step, turn.advance(product.stages)) {
    wait(filled + turn.stage, turn.parity);
    const u32 stage = shared_address(shared_tile(turn.stage, stage_bytes));
    const u64 a = tile_descriptor(stage + group * group_rows * row_bytes);
    const u64 b = tile_descriptor(stage + rows * row_bytes);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (int k = 0; k < Tile::depth / 16; ++k) wgmma(sums, a + 2 * k, b + 2 * k);
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;" ::: "memory");
    if (step > 0 && threadIdx.x % 32 == 0) {
      asm volatile("mbarrier.arrive.shared.b64 _, [%0];" ::"r"(shared_address(freed + before))
                   : "memory");
    }
    before = turn.stage;
  }
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  pin(sums);

  // Through the stages' memory, once all warps are done with it, so as to store whole lines.
  asm volatile("bar.sync 1, %0;" ::"r"(groups * group_threads) : "memory");
  constexpr u32 row_words = columns * sizeof(__half) / sizeof(uint4);
  constexpr u32 pitch = row_words + 1;  // so that rows begin in different banks
  const u32 lane = threadIdx.x % 32;
  const u32 warp_top = threadIdx.x / 32 * warp_rows;
  uint4* const staged = shared_tile(0, 0) + warp_top * pitch;
#pragma unroll
  for (int pair = 0; pair < columns / 4; ++pair) {
    uint4* const word = staged + (lane / 4 + pair % 2 * 8) * pitch + pair / 2;
    reinterpret_cast<__half2*>(word)[lane % 4] =
        __floats2half2_rn(sums[2 * pair], sums[2 * pair + 1]);
  }
  __syncwarp();
#pragma unroll
  for (u32 i = 0; i < warp_rows * row_words; i += 32) {
    const u32 row = (i + lane) / row_words;
    const u32 word = (i + lane) % row_words;
    __half* const out = product.out + u64{top + warp_top + row} * product.width + left;
    reinterpret_cast<uint4*>(out)[word] = staged[row * pitch + word];
  }
#endif
}

using ProductKernel = void (*)(CUtensorMap, CUtensorMap, Product);

const std::map<int, ProductKernel> product_kernels = {{16, product_kernel<16>},
                                                      {32, product_kernel<32>},
                                                      {64, product_kernel<64>},
                                                      {128, product_kernel<128>},
                                                      {256, product_kernel<256>}};

// From -scale to scale. Zeros would draw less power.
__global__ void randomise_kernel(__half* values, u32 salt, float scale) {
  const u32 i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = __float2half(scale * (kernels::scramble(i + salt) * 0x1p-31F - 1));
}

// Each thread works out one random element of a layer's output.
__global__ void check_kernel(const __half* input, const __half* weights, Product product,
                             u32* wrong) {
  const u32 at =
      kernels::scramble(blockIdx.x * blockDim.x + threadIdx.x) % (product.rows * product.width);
  float sum = 0;
  for (u32 k = 0; k < product.width; ++k) {
    sum += __half2float(input[at / product.width * product.width + k]) *
           __half2float(weights[at % product.width * product.width + k]);
  }
  if (!(fabsf(__half2float(product.out[at]) - sum) < 0.005F)) atomicAdd(wrong, 1);
}

CUtensorMap map_of(__half* matrix, int rows, int width, int tile_rows) {
  const auto encode = reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(
      cuda::find_in_driver("cuTensorMapEncodeTiled", 12000));
  const cuuint64_t size[] = {static_cast<cuuint64_t>(width), static_cast<cuuint64_t>(rows)};
  const cuuint64_t pitch = width * sizeof(__half);
  const cuuint32_t tile[] = {Tile::depth, static_cast<cuuint32_t>(tile_rows)};
  const cuuint32_t steps[] = {1, 1};
  CUtensorMap map{};
  cuda::check(encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT16, 2, matrix, size, &pitch, tile, steps,
                     CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                     CU_TENSOR_MAP_L2_PROMOTION_L2_256B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
              "describing a matrix");
  return map;
}

// The n-th of the matrices in a buffer.
__half* matrix(const bench::Memory& memory, int n, int rows, int width) {
  return static_cast<__half*>(memory.get()) + std::size_t{1} * n * rows * width;
}

std::size_t bytes_of(int count, int rows, int width) {
  return sizeof(__half) * count * rows * width;
}

}  // namespace

Network::Network(const Layers& layers, const DeviceInfo& device)
    : layers_(layers),
      weights_(bench::allocate(bytes_of(layers.count, layers.width, layers.width))),
      activations_(bench::allocate(bytes_of(layers.count + 1, layers.rows, layers.width))),
      wrong_(bench::allocate(sizeof(u32))) {
  if (device.compute_capability != 90) throw std::runtime_error("wgmma needs a Hopper card");
  for (const auto& [columns, kernel] : product_kernels) {
    const std::size_t room =
        device.shared_bytes_per_block - cuda::attributes_of(kernel).sharedSizeBytes;
    cuda::check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, room),
                "allowing a kernel shared memory");
  }
  const auto randomise = [&](const bench::Memory& memory, int rows, u32 salt, float scale) {
    constexpr int threads = 256;
    cuda::launch(stream_.get(), {std::size_t{1} * rows * layers.width / threads, threads},
                 randomise_kernel, static_cast<__half*>(memory.get()), salt, scale);
  };
  randomise(activations_, layers.rows, 1U << 31, 1);
  // So that each output is as large as its input.
  randomise(weights_, layers.count * layers.width, 0, std::sqrt(3.0F / layers.width));
  bench::wait(stream_.get());
}

KernelCall Network::call(const Choice& choice) const {
  struct Layer {
    CUtensorMap input;
    CUtensorMap weights;
    Product product;
  };
  const auto [rows, width, count] = layers_;
  std::vector<Layer> all;
  for (int n = 0; n < count; ++n) {
    all.push_back({map_of(matrix(activations_, n, rows, width), rows, width, choice.tile.rows),
                   map_of(matrix(weights_, n, width, width), width, width, choice.tile.columns),
                   {matrix(activations_, n + 1, rows, width), static_cast<u32>(rows),
                    static_cast<u32>(width), static_cast<u32>(choice.stages)}});
  }
  cuda::Shape shape{static_cast<std::size_t>(choice.tile.blocks(layers_)),
                    choice.tile.rows / group_rows * group_threads + 32,
                    choice.stages * choice.tile.stage_bytes()};
  shape.overlaps_previous =
      choice.strategy == Strategy::stream_pdl || choice.strategy == Strategy::graph_pdl;
  const auto launch = [all, shape,
                       kernel = product_kernels.at(choice.tile.columns)](cudaStream_t stream) {
    cuda::Shape own = shape;
    own.overlaps_previous = false;  // what comes before the first layer is not ours
    for (const Layer& layer : all) {
      cuda::launch(stream, own, kernel, layer.input, layer.weights, layer.product);
      own = shape;
    }
  };
  if (choice.strategy == Strategy::stream || choice.strategy == Strategy::stream_pdl) return launch;
  const auto graph = std::make_shared<cuda::GraphExec>(
      cuda::capture(stream_.get(), [&] { launch(stream_.get()); }));
  return [graph](cudaStream_t stream) {
    cuda::check(cudaGraphLaunch(graph->get(), stream), "launching a graph");
  };
}

void Network::check(const KernelCall& call) const {
  const auto [rows, width, count] = layers_;
  cudaStream_t stream = stream_.get();
  constexpr int not_a_number = 0xff;
  cuda::check(cudaMemsetAsync(matrix(activations_, 1, rows, width), not_a_number,
                              bytes_of(count, rows, width), stream),
              "wiping the outputs");
  cuda::check(cudaMemsetAsync(wrong_.get(), 0, sizeof(u32), stream), "wiping the outputs");
  call(stream, 0);
  for (int n = 0; n < count; ++n) {
    cuda::launch(stream, {32, 32}, check_kernel, matrix(activations_, n, rows, width),
                 matrix(weights_, n, width, width),
                 Product{matrix(activations_, n + 1, rows, width), static_cast<u32>(rows),
                         static_cast<u32>(width)},
                 static_cast<u32*>(wrong_.get()));
  }
  bench::wait(stream);
  u32 wrong = 0;
  cuda::check(cudaMemcpy(&wrong, wrong_.get(), sizeof wrong, cudaMemcpyDeviceToHost), "checking");
  if (wrong != 0) throw std::runtime_error("a product is wrong, or was not built for sm_90a");
}

}  // namespace gpuprobe::tiling
