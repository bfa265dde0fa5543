// Traffic within clusters of two blocks, one on each SM.
#include <cooperative_groups.h>

#include "cuda/clusters.cuh"
#include "kernels/stream.hpp"
#include "probes/async_copy/copies.cuh"
#include "support/require.hpp"

namespace gpuprobe::async_copy {
namespace {

using kernels::word_bytes;

constexpr int cluster_blocks = 2;
constexpr int load_threads = 512;
constexpr int loads = 2;
constexpr u32 tile_bytes = 16 * kib;
constexpr int stages = 5;

struct Exchange {
  u32 rounds;
  // The lanes that tell the other block that a stage is free. One is enough after a __syncwarp(),
  // but racecheck then reports the other lanes' reads as racing with that block's multicast.
  u32 freeing_lanes;
};

#if __CUDA_ARCH__ >= 900

constexpr u32 tile_words = tile_bytes / word_bytes;

// The same place in the other block's shared memory.
__device__ u32 in_other_block(u32 address) {
  asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(~blockIdx.x & 1));
  return address;
}

// The pattern, with a salt of this block's own.
__device__ void fill_shared(uint4* to, u32 words) {
  for (u32 i = threadIdx.x; i < words; i += blockDim.x) {
    to[i] = kernels::pattern_word(blockIdx.x + i);
  }
}

// Runs a pipeline whose stages the other block fills, wholly or in part. Each warp is a stage, and
// calls `send` only once both blocks have freed it. That gives the sum of the first word that is to
// arrive here. The proof counts the tiles that were right.
template <class Send>
__device__ void exchange_tiles(Exchange exchange, SampleRecord* record, Send send) {
  __shared__ u64 states[2][stages];
  Barrier arrived(&states[0][threadIdx.x / 32]);
  Barrier freed(&states[1][threadIdx.x / 32]);
  const bool leads = threadIdx.x % 32 == 0;
  if (leads) {
    arrived.init(1);
    freed.init(exchange.freeing_lanes);
  }
  cooperative_groups::this_cluster().sync();
  SampleTimer timer(record);
  uint4* const stage = shared_tile(threadIdx.x / 32, tile_bytes);
  const u32 checked = checked_word(tile_bytes);
  u32 right = 0;
  for (u32 round = 0; round < exchange.rounds; ++round) {
    if (leads) arrived.arrive_expecting(tile_bytes);
    if (threadIdx.x % 32 < exchange.freeing_lanes) {
      asm volatile(
          "mbarrier.arrive.shared::cluster.b64 _, [%0];" ::"r"(in_other_block(freed.address))
          : "memory");
    }
    if (leads) freed.wait();
    const u32 first_sum = send(stage, round, leads, arrived);
    timer.tick();
    if (!arrived.wait()) break;
    right += __all_sync(all_lanes, kernels::sum_of(stage[checked]) == first_sum + checked);
    __syncwarp();
  }
  if (leads) atomicAdd(&record->proof, u64{right});
  cooperative_groups::this_cluster().sync();  // this block's memory must outlive the other's work
  timer.finish();
}

#endif

// Isolates loads from the other block's shared memory. `stride` is 0, which the compiler does not
// know. The proof counts the threads whose sum was right.
__global__ void __launch_bounds__(load_threads)
    load_kernel(u32 rounds, u32 stride, SampleRecord* record) {
#if __CUDA_ARCH__ >= 900
  uint4* const own = shared_tile(0, 0);
  fill_shared(own, loads * load_threads);
  u32 address = in_other_block(shared_address(own + threadIdx.x));
  cooperative_groups::this_cluster().sync();
  SampleTimer timer(record);
  u32 sum = 0;
#pragma unroll 1
  for (u32 round = 0; round < rounds; ++round, address += stride) {
    uint4 words[loads];
#pragma unroll
    for (u32 i = 0; i < loads; ++i) {
      asm volatile("ld.shared::cluster.v4.u32 {%0, %1, %2, %3}, [%4];"
                   : "=r"(words[i].x), "=r"(words[i].y), "=r"(words[i].z), "=r"(words[i].w)
                   : "r"(address + i * load_threads * u32{word_bytes}));
    }
    timer.tick();
#pragma unroll
    for (const uint4& word : words) sum += kernels::sum_of(word);
  }
  const int right = __syncthreads_count(
      sum == rounds * kernels::expected_sum<loads>(blockIdx.x ^ 1, load_threads));
  if (threadIdx.x == 0) atomicAdd(&record->proof, static_cast<u64>(right));
  timer.finish();
  cooperative_groups::this_cluster().sync();
#endif
}

// Isolates bulk copies from one block's shared memory to the other's.
__global__ void copy_kernel(Exchange exchange, SampleRecord* record) {
#if __CUDA_ARCH__ >= 900
  uint4* const source = shared_tile(stages, tile_bytes);
  fill_shared(source, tile_words);
  fence_for_copies();
  exchange_tiles(exchange, record, [&](uint4* stage, u32, bool leads, const Barrier& arrived) {
    if (leads) {
      asm volatile(
          "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes"
          " [%0], [%1], %2, [%3];" ::"r"(in_other_block(shared_address(stage))),
          "r"(shared_address(source)), "r"(tile_bytes), "r"(in_other_block(arrived.address))
          : "memory");
    }
    return blockIdx.x ^ 1;
  });
#endif
}

// Isolates multicast: each block fetches half of a tile from L2, for both. It may be slow in code
// that is not for one exact architecture, so it is only in that for sm_90a.
__global__ void multicast_kernel(const uint4* data, u32 tiles, u32 salt, Exchange exchange,
                                 SampleRecord* record) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  // Each cluster has tiles of its own, since Hopper merges requests for the same line.
  const u32 own_tiles = max(tiles / (gridDim.x / cluster_blocks), 1);
  exchange_tiles(
      exchange, record, [&](uint4* stage, u32 round, bool leads, const Barrier& arrived) {
        const u32 own = (round * stages + threadIdx.x / 32) % own_tiles;
        const u32 first = (blockIdx.x / cluster_blocks * own_tiles + own) % tiles * tile_words;
        const u32 half = blockIdx.x % cluster_blocks * (tile_words / cluster_blocks);
        constexpr std::uint16_t both_blocks = 0b11;
        if (leads) {
          asm volatile(
              "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
              " [%0], [%1], %2, [%3], %4;" ::"r"(shared_address(stage + half)),
              "l"(data + first + half), "r"(tile_bytes / cluster_blocks), "r"(arrived.address),
              "h"(both_blocks)
              : "memory");
        }
        return salt + first;
      });
#endif
}

}  // namespace

void load_cluster(const Gpu& gpu) {
  const std::size_t shared_bytes = gpu.device().shared_bytes_per_block;
  cuda::load_with_largest_l1(load_kernel, shared_bytes);
  cuda::load_with_largest_l1(copy_kernel, shared_bytes);
  cuda::load_with_largest_l1(multicast_kernel, shared_bytes);
}

void collect_cluster(Gpu& gpu, const Plan& plan, Samples& samples) {
  const u32 rounds = gpu.facts().instrumented ? 2 : 100;
  // `proofs` for each block stand for its `bytes`.
  const auto sample = [&](const char* name, int threads, u64 proofs, double bytes, auto kernel,
                          auto... arguments) {
    cuda::Shape shape{0, threads, gpu.device().shared_bytes_per_block - 2 * kib};
    shape.cluster_blocks = cluster_blocks;
    shape.blocks = cuda::resident_cluster_blocks(kernel, shape);
    if (shape.blocks == 0) {
      samples.skipped[name] = reason::unsupported;
      return;
    }
    samples.add(name, sample_kernel(gpu, no_finer_than(plan.sampling, 0.01),
                                    {[&](SampleRecord* record) {
                                       cuda::launch(gpu.stream(), shape, kernel, arguments...,
                                                    record);
                                     },
                                     [&](const SampleRecord& record) {
                                       verify(record.proof == shape.blocks * proofs,
                                              "the data that crossed a cluster");
                                       return shape.blocks * bytes / record.nanoseconds();
                                     }}));
  };
  const u32 load_rounds = 4 * rounds;
  sample(cluster_read, load_threads, load_threads, load_rounds * loads * load_threads * word_bytes,
         load_kernel, load_rounds, 0);
  const Exchange exchange{rounds, gpu.facts().instrumented ? 32U : 1U};
  const u32 tiles_each = rounds * stages;
  sample(cluster_copy, 32 * stages, tiles_each, tiles_each * tile_bytes, copy_kernel, exchange);

  // Where the kernel is empty, it has no barriers.
  if (cuda::attributes_of(multicast_kernel).sharedSizeBytes == 0) {
    samples.skipped[multicast_read] = reason::unsupported;
    return;
  }
  if (plan.l2_bytes == 0) throw Stopped{reason::out_of_memory};
  const cuda::Buffer buffer = gpu.allocate(plan.l2_bytes);
  const kernels::Region region = kernels::fill(gpu, buffer);
  sample(multicast_read, 32 * stages, tiles_each, tiles_each * tile_bytes, multicast_kernel,
         buffer.data<uint4>(), region.bytes / tile_bytes, region.salt, exchange);
}

}  // namespace gpuprobe::async_copy
