#include "cuda/launch.cuh"
#include "kernels/checksum.cuh"
#include "kernels/shared_read.hpp"
#include "kernels/stream.hpp"
#include "kernels/words.cuh"
#include "probes/bandwidth/plan.hpp"
#include "support/require.hpp"

namespace gpuprobe::bandwidth {
namespace {

using kernels::Region;
using kernels::Route;

constexpr u64 l2_sample_ns = 400'000;
constexpr u32 most_l2_passes = 4096;  // bounds the loop should the timer stand still
constexpr int l1_threads = 256;
constexpr int l1_loads = 4;
constexpr std::size_t l1_bytes = l1_threads * l1_loads * kernels::word_bytes;

// Isolates L2. The loads go past L1, and unless `same_lines` no two SMs read the same line: Hopper
// merges such requests before they reach L2, which then seems twice as fast as it is.
// SMs in a small GPC get more than those in a large one, so each reads for a time and counts its
// passes in `extra`; with equal work the fast ones would idle at the end. The proof counts the
// passes of threads whose checksum was right.
template <int loads>
__global__ void __launch_bounds__(Plan::l2_threads)
    l2_read_kernel(const uint4* data, u32 tiles, bool same_lines, u32 salt, SampleRecord* record) {
  SampleTimer timer(record);
  constexpr u32 tile = Plan::l2_threads * loads;
  const u32 first = same_lines ? 0 : blockIdx.x * tile;
  const u32 stride = same_lines ? tile : gridDim.x * tile;
  const u32 expected = tiles * kernels::expected_sum<loads>(salt + first, blockDim.x) +
                       tiles * (tiles - 1) / 2 * stride * loads;
  const u64 began = now_ns();
  u32 sum = 0;
  u32 passes = 0;
  do {
    sum += kernels::sum_tiles<loads, Route::past_l1>(data + first, stride, tiles, timer);
  } while (++passes < most_l2_passes && __all_sync(all_lanes, now_ns() - began < l2_sample_ns));
  kernels::add_to_checksum(record, sum == expected * passes ? passes : 0);
  timer.finish();
  if (threadIdx.x % 32 == 0) atomicAdd(&record->extra, u64{32} * passes);
}

// Isolates L1: every block reads one small tile again and again. `stride` is 0, which the
// compiler does not know.
__global__ void __launch_bounds__(l1_threads)
    l1_kernel(const uint4* tile, u32 stride, u32 rounds, SampleRecord* record) {
  SampleTimer timer(record);
  constexpr u32 passes_per_round = 8;
  u32 sum = 0;
#pragma unroll 1
  for (u32 round = 0; round < rounds; round += passes_per_round) {
#pragma unroll
    for (u32 pass = 0; pass < passes_per_round; ++pass, tile += stride) {
      sum += kernels::sum_tile<l1_loads, Route::through_l1>(tile, l1_threads);
    }
    timer.tick();
  }
  kernels::add_to_checksum(record, sum);
  timer.finish();
}

Series sample_l2_read(Gpu& gpu, const Plan& plan, const Region& region, bool same_lines) {
  // With the same lines a pass is over a quarter of the region, so that it is a small part of a
  // sample.
  const std::size_t tiles =
      same_lines ? (plan.l2_tiles_per_block * plan.blocks + 3) / 4 : plan.l2_tiles_per_block;
  KernelFigure figure{
      [&](SampleRecord* record) {
        cuda::launch(gpu.stream(), {static_cast<std::size_t>(plan.blocks), Plan::l2_threads},
                     plan.l2_loads == 2 ? l2_read_kernel<2> : l2_read_kernel<1>,
                     reinterpret_cast<const uint4*>(region.data), tiles, same_lines, region.salt,
                     record);
      },
      [&](const SampleRecord& record) {
        verify(record.proof == record.extra && record.extra > 0, "a read's checksum");
        return 1.0 * record.extra * tiles * plan.l2_loads * kernels::word_bytes /
               record.nanoseconds();
      }};
  if (!same_lines) return sample_kernel(gpu, plan.options.sampling, figure);
  figure.tolerated_gap_ns = 4 * interruption_ns;  // the warp that ticks may wait a pass for others
  return sample_kernel(gpu, no_finer_than(plan.options.sampling, 0.02), figure);
}

Series sample_l2_write(Gpu& gpu, const Plan& plan, const Region& region) {
  const std::size_t passes = plan.l2_write_passes;
  Series series = sample_kernel(
      gpu, no_finer_than(plan.options.sampling, 0.02),
      {[&](SampleRecord* record) { kernels::write_passes(gpu, region, passes, record); },
       [&](const SampleRecord& record) {
         return 1.0 * region.bytes * passes / record.nanoseconds();
       }});
  verify(kernels::inspect(gpu, region).extra == 0, "the data that was written");
  return series;
}

Series sample_l1(Gpu& gpu, const Plan& plan, const Region& tile) {
  const int per_sm = cuda::blocks_per_sm(l1_kernel, l1_threads);
  const std::size_t blocks = plan.blocks * per_sm;
  constexpr std::size_t cycles = 800'000;
  const std::size_t rounds = round_up(cycles * plan.sm_bytes_per_cycle / l1_bytes / per_sm, 8);
  KernelFigure figure{[&](SampleRecord* record) {
                        cuda::launch(gpu.stream(), {blocks, l1_threads}, l1_kernel,
                                     reinterpret_cast<const uint4*>(tile.data), 0, rounds, record);
                      },
                      [&](const SampleRecord& record) {
                        return kernels::read_rate(record, tile, blocks * rounds);
                      }};
  // An SM serves its warps unevenly, so one that ticks can wait long for the others.
  figure.tolerated_gap_ns = 4 * interruption_ns;
  figure.ignores_copies = true;
  return sample_kernel(gpu, plan.options.sampling, figure);
}

}  // namespace

void load(const Gpu& /*gpu*/) {
  cuda::load(l2_read_kernel<1>, l2_read_kernel<2>, l1_kernel);
  load_host_link();
}

void collect_caches(Gpu& gpu, const Plan& plan, Samples& samples) {
  const cuda::Buffer buffer = gpu.allocate(plan.l2_bytes());
  const Region region = kernels::fill(gpu, buffer);
  samples.add("l2.read", sample_l2_read(gpu, plan, region, false));
  if (plan.options.extended)
    samples.add("l2.same_line_read", sample_l2_read(gpu, plan, region, true));
  samples.add("l1.read", sample_l1(gpu, plan, region.part(0, l1_bytes)));
  samples.add("shared.read", kernels::sample_shared_peak(gpu, plan.options.sampling));
  samples.add("l2.write", sample_l2_write(gpu, plan, {region.data, region.bytes, ~region.salt}));
}

}  // namespace gpuprobe::bandwidth
