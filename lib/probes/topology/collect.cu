#include <cooperative_groups.h>

#include <algorithm>

#include "cuda/clusters.cuh"
#include "kernels/scramble.hpp"
#include "measure/sampler.hpp"
#include "measure/timers.cuh"
#include "probes/topology/plan.hpp"
#include "support/require.hpp"

namespace gpuprobe::topology {
namespace {

constexpr u32 sm_numbers = 512;  // more than any card has

// Shows where clusters run, one block on an SM. The proof counts the blocks that started before
// any had ended, and `extra` all blocks. Each sets its SM's bit in the row of its leader's SM.
// Blocks stay for unequal times, so that later clusters are made of other SMs than the first.
__global__ void cluster_kernel(u32* linked, u32 salt, SampleRecord* record) {
#if __CUDA_ARCH__ >= 900
  const auto cluster = cooperative_groups::this_cluster();
  __shared__ u32 sm_of_block[2];
  SampleTimer timer(record);
  const bool early = atomicAdd(&record->end_ns, 0) == 0;
  if (early) atomicAdd(&record->proof, 1);
  atomicAdd(&record->extra, 1);

  // A cluster that another process displaces can resume elsewhere, so the leader looks twice.
  sm_of_block[0] = sm_id();
  cluster.sync();
  const u32 own = sm_id();
  cluster.sync();
  sm_of_block[1] = sm_id();
  cluster.sync();
  const u32* const of_leader = cluster.map_shared_rank(sm_of_block, 0);
  const u32 leader = of_leader[0];
  if (leader == of_leader[1] && max(leader, own) < sm_numbers) {
    atomicOr(linked + (leader * sm_numbers + own) / 32, 1U << own % 32);
  }
  cluster.sync();

  // The first have to stay until all that fit have started.
  const u64 stay = (early ? 40'000 : 0) + kernels::scramble(salt + blockIdx.x) % 16'000;
  for (const u64 began = now_cycles(); now_cycles() - began < stay;) timer.tick();
  timer.finish();
#endif
}

struct SmLines {
  u32 sm;
  u32 cycles[lines];
};

// Times an atomic on each line from each SM. An atomic goes to the partition that owns its line,
// where a load would hit a copy in the near one. Blocks start at different lines so as not to
// queue, and each line keeps the least of its times.
__global__ void lines_kernel(std::byte* data, SmLines* out, SampleRecord* record) {
  constexpr int tries = 4;
  __shared__ volatile u32 sink;
  SampleTimer timer(record);
  const u32 sm = sm_id();
  for (u32 step = 0; step < lines; ++step) {
    const u32 line = (step + blockIdx.x) % lines;
    u64 least = ~u64{0};
#pragma unroll 1
    for (int i = 0; i < tries; ++i) {
      const u64 began = now_cycles();
      sink = atomicExch(reinterpret_cast<u32*>(data + line * line_spacing), sm);
      least = min(least, now_cycles() - began);
    }
    out[blockIdx.x].cycles[line] = static_cast<u32>(least);
    timer.tick();
  }
  out[blockIdx.x].sm = sm;
  record->proof = sink;
  timer.finish();
}

// Over half of an SM's shared memory keeps a second block off it.
cuda::Shape one_on_each_sm(const Gpu& gpu, std::size_t blocks) {
  return {blocks, 1, gpu.device().shared_bytes_per_sm / 2 + kib};
}

void collect_clusters(Gpu& gpu, const Plan& plan, Samples& samples) {
  std::vector<u32> bits(sm_numbers * sm_numbers / 32);
  const cuda::Buffer linked = gpu.allocate(bits.size() * sizeof(u32));
  gpu.zero(linked.data(), linked.size());
  u32 launched = 0;
  for (const int size : plan.cluster_sizes) {
    constexpr int waves = 3;
    cuda::Shape shape = one_on_each_sm(gpu, round_up(waves * plan.sm_count, size));
    shape.cluster_blocks = size;
    if (cuda::resident_cluster_blocks(cluster_kernel, shape) == 0) continue;
    KernelFigure figure{[&](SampleRecord* record) {
                          cuda::launch(gpu.stream(), shape, cluster_kernel, linked.data<u32>(),
                                       kernels::scramble(++launched), record);
                        },
                        [&](const SampleRecord& record) {
                          verify(record.extra == shape.blocks, "the count of blocks");
                          return static_cast<double>(record.proof);
                        }};
    figure.warm_up = false;
    figure.ignores_copies = figure.in_own_cycles = true;
    samples.add(cluster_sms, size, sample_kernel(gpu, plan.sampling, figure));
  }

  gpu.download(bits.data(), linked.data(), linked.size());
  std::vector<std::string> flags;
  for (const auto& [size, series] : samples.sweep(cluster_sms)) add_flags(flags, series.flags);
  for (u32 word = 0; word < bits.size(); ++word) {
    for (u32 left = bits[word]; left != 0; left &= left - 1) {
      const u32 bit = 32 * word + __builtin_ctz(left);
      Series& series = samples.sweeps[leaders][bit % sm_numbers];
      series.values.push_back(bit / sm_numbers);
      series.flags = flags;
    }
  }
}

void collect_lines(Gpu& gpu, const Plan& plan, Samples& samples) {
  std::vector<SmLines> seen(plan.sm_count);
  const cuda::Buffer data = gpu.allocate(lines * line_spacing);
  const cuda::Buffer out = gpu.allocate(seen.size() * sizeof(SmLines));
  gpu.zero(data.data(), data.size());
  for (int attempt = 0; attempt < gpu.facts().repeats(8); ++attempt) {
    gpu.pacer().checkpoint();
    const Batch batch = run_batch(gpu, 1, [&](SampleRecord* record) {
      cuda::launch(gpu.stream(), one_on_each_sm(gpu, seen.size()), lines_kernel, data.data(),
                   out.data<SmLines>(), record);
    });
    gpu.download(seen.data(), out.data(), out.size());
    Sweep by_sm;
    for (const SmLines& each : seen) {
      by_sm[each.sm] = {{std::begin(each.cycles), std::end(each.cycles)}, batch.clock_after_mhz};
    }
    if (by_sm.size() == seen.size() && batch.reading(0, batch.records[0]).alone()) {
      samples.sweeps[line_cycles] = std::move(by_sm);
      return;
    }
  }
  samples.skipped[line_cycles] = reason::busy;
}

void load_kernels(const Gpu& gpu) {
  cuda::load_with_largest_l1(cluster_kernel, gpu.device().shared_bytes_per_block);
  cuda::load_with_largest_l1(lines_kernel, gpu.device().shared_bytes_per_block);
  if (!gpu.facts().has_hopper_features()) return;
  // Where it is refused, sizes over 8 are left out.
  cuda::succeeded(
      cudaFuncSetAttribute(cluster_kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
}

}  // namespace

void collect(Gpu& gpu, const Plan& plan, Samples& samples) {
  if (plan.cluster_sizes.empty()) {
    samples.skipped[cluster_sms] = samples.skipped[leaders] = reason::unsupported;
  }
  if (gpu.facts().available_bytes < mib) throw Stopped{reason::out_of_memory};
  // The kernels need whole SMs, and loading them may wait for the device.
  if (sms_are_held(gpu)) throw Stopped{reason::busy};
  load_kernels(gpu);
  if (!plan.cluster_sizes.empty()) collect_clusters(gpu, plan, samples);
  samples.skipped[cluster_sms] = reason::unsupported;  // the reason for a size that is missing
  collect_lines(gpu, plan, samples);
}

}  // namespace gpuprobe::topology
