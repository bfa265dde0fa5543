#include "cuda/launch.cuh"
#include "kernels/chase.hpp"
#include "kernels/hops.cuh"
#include "kernels/stream.hpp"
#include "probes/cache_geometry/plan.hpp"
#include "support/require.hpp"

namespace gpuprobe::cache_geometry {
namespace {

using kernels::Chain;
using kernels::Chase;
using kernels::Route;

constexpr int lines = 128;                          // in one sample, a thread for each
constexpr int line_spacing = 2 * far_offset + 128;  // an odd number of lines, to use every set
constexpr std::size_t sample_bytes = lines * line_spacing;

// Isolates what one access brings into a cache. Each thread reads the first word of a cold line,
// or zeroes its first `written` bytes; then one thread times a load at `offset` in every such
// line. The memory holds zeros, and adding each to the next address makes the loads wait in turn.
template <Route route>
__global__ void __launch_bounds__(lines)
    second_access_kernel(std::byte* base, int written, int offset, SampleRecord* record) {
  SampleTimer timer(record);
  const kernels::GlobalHop<route> load;
  const u64 first =
      written == 0 ? load(reinterpret_cast<u64>(base + threadIdx.x * line_spacing)) : 0;
  // Neighbouring lanes write one line together, so that L2 sees one request for it.
  const int words = written / sizeof(u64);
  for (int i = threadIdx.x; i < lines * words; i += lines) {
    __stcg(reinterpret_cast<u64*>(base + i / words * line_spacing) + i % words, 0);
  }
  if (written != 0) __threadfence();  // not otherwise, since a fence empties L1
  if (__syncthreads_or(first != 0) != 0 || threadIdx.x != 0) return;

  __nanosleep(2000);  // lets a fetch that the first access set off arrive
  timer.start();
  u64 address = reinterpret_cast<u64>(base + offset);
  const u64 began = now_cycles();
#pragma unroll 1
  for (int i = 0; i < lines; ++i) {
    const u64 zero = load(address);
    if (i % 16 == 0) timer.tick();
    address += zero + line_spacing;
  }
  record->proof = address - reinterpret_cast<u64>(base + offset);
  record->cycles = now_cycles() - began;
  timer.finish();
}

// Hands out lines of zeros that no cache holds.
class ColdLines {
 public:
  ColdLines(Gpu& gpu, const cuda::Buffer& buffer)
      : gpu_(gpu), all_{buffer.data(), buffer.size(), 0} {
    gpu.zero(all_.data, all_.bytes);
  }

  std::byte* take() {
    constexpr std::size_t cold_bytes = 32 * mib;
    if (taken_ % (cold_bytes / sample_bytes) == 0) {
      kernels::read_once(gpu_, all_.part(cold_bytes, all_.bytes - cold_bytes),
                         spare_.data<SampleRecord>());
    }
    return all_.part(0, cold_bytes).window(taken_++, sample_bytes).data;
  }

 private:
  Gpu& gpu_;
  kernels::Region all_;
  cuda::Buffer spare_ = gpu_.allocate(sizeof(SampleRecord));
  std::size_t taken_ = 0;
};

void second_accesses(Gpu& gpu, const Plan& plan, const cuda::Buffer& buffer, Samples& samples) {
  ColdLines cold(gpu, buffer);
  const auto measure_at = [&](Route route, int written, int offset) {
    KernelFigure figure{[&](SampleRecord* record) {
                          cuda::launch(gpu.stream(), {1, lines},
                                       route == Route::through_l1
                                           ? second_access_kernel<Route::through_l1>
                                           : second_access_kernel<Route::past_l1>,
                                       cold.take(), written, offset, record);
                        },
                        [](const SampleRecord& record) {
                          verify(record.proof == sample_bytes, "the last address of a walk");
                          return static_cast<double>(record.cycles) / lines;
                        }};
    figure.warm_up = false;
    return sample_kernel(gpu, plan.options.sampling, figure);
  };
  for (const int offset : offsets) {
    samples.add(l1_after_read, offset, measure_at(Route::through_l1, 0, offset));
    samples.add(l2_after_read, offset, measure_at(Route::past_l1, 0, offset));
    // The far point is the plain miss that the others are held against.
    const int written = offset == far_offset ? 0 : offset;
    samples.add(l2_after_write, offset, measure_at(Route::past_l1, written, offset));
    if (written > 0) samples.add(l2_in_write, offset, measure_at(Route::past_l1, written, 0));
  }
}

// One link at a random sector of each `spacing` bytes, in rising order.
Chain spaced_chain(const Plan& plan, std::size_t bytes, std::size_t spacing) {
  Chain chain = Chain::random(bytes, spacing, plan.seed);
  chain.step = 1;
  chain.scatter = spacings.back();
  return chain;
}

void line_sizes(Gpu& gpu, const Plan& plan, const cuda::Buffer& buffer, Samples& samples) {
  const auto latency = [&](const Chain& chain, Route route) {
    Chase chase = kernels::prepare(gpu, buffer.data(), chain, route);
    chase.hops.timed = 512;
    kernels::share_among_warps(chase, 16, 128);
    return kernels::sample(gpu, plan.options.sampling, chase);
  };

  // From wide to narrow, since narrow ones take longest, and only until the cache overflows.
  const auto narrow_down = [&](const char* name, std::size_t bytes, Route route,
                               const Series& miss) {
    for (const std::size_t spacing : spacings) {
      Chain chain = spaced_chain(plan, bytes, spacing);
      if (route == Route::past_l1) chain.step = 0;  // DRAM is quicker in order than a plain miss
      const Series series = latency(chain, route);
      samples.add(name, spacing, series);
      if (misses(measure(series).value, measure(miss).value)) break;
    }
  };

  const Series l2_hit =
      latency(Chain::random(gpu.facts().l2_resident_bytes(), kernels::line_bytes, plan.seed),
              Route::through_l1);
  samples.add(l1_miss, l2_hit);
  narrow_down(l1_by_spacing, plan.l1_overflow_bytes, Route::through_l1, l2_hit);

  const Series dram =
      latency(Chain::random(buffer.size(), kernels::line_bytes, plan.seed), Route::past_l1);
  samples.add(l2_miss, dram);
  narrow_down(l2_by_spacing, plan.l2_overflow_bytes, Route::past_l1, dram);
}

void carve_outs(Gpu& gpu, const Plan& plan, const cuda::Buffer& buffer, Samples& samples) {
  for (const std::size_t shared : plan.shared_sizes) {
    const std::string name = l1_sweep(shared);
    while (const std::optional<std::size_t> bytes = next_footprint(plan, samples.sweep(name))) {
      Chase chase = kernels::prepare(gpu, buffer.data(),
                                     Chain::random(*bytes, kernels::line_bytes, plan.seed));
      chase.sm.reset();
      chase.shared_bytes = shared;
      samples.add(name, *bytes, kernels::sample(gpu, single_sample(plan.options.sampling), chase));
    }
  }
}

}  // namespace

void load(const Gpu& gpu) {
  cuda::load_with_largest_l1(second_access_kernel<Route::through_l1>,
                             gpu.device().shared_bytes_per_block);
  cuda::load(second_access_kernel<Route::past_l1>);
}

void collect(Gpu& gpu, const Plan& plan, Samples& samples) {
  if (plan.bytes == 0) throw Stopped{reason::out_of_memory};
  const cuda::Buffer buffer = gpu.allocate(plan.bytes);
  second_accesses(gpu, plan, buffer, samples);
  line_sizes(gpu, plan, buffer, samples);
  carve_outs(gpu, plan, buffer, samples);
}

}  // namespace gpuprobe::cache_geometry
