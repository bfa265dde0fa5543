#include <algorithm>

#include "cuda/launch.cuh"
#include "kernels/chase.hpp"
#include "kernels/hops.cuh"
#include "probes/pointer_chase/plan.hpp"
#include "support/require.hpp"

namespace gpuprobe::pointer_chase {
namespace {

using kernels::Chain;
using kernels::Chase;
using kernels::Hops;

constexpr std::size_t warm_tlb_bytes = gib;  // a larger chain is left to one warp

// Isolates a shared-memory load. Links hold addresses: with indices, the shift and the add that
// make an address would be timed too.
__global__ void shared_kernel(Chain chain, Hops hops, SampleRecord* record) {
  extern __shared__ u32 words[];
  SampleTimer timer(record);
  const u32 base = kernels::shared_address(words);
  for (u32 position = threadIdx.x; position < chain.links(); position += blockDim.x) {
    words[chain.offset(position) / sizeof(u32)] = base + chain.offset(chain.advance(position, 1));
    timer.tick();
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  timer.start();
  const u32 first = base + chain.offset(0);
  record->proof = kernels::follow(first, hops, kernels::SharedHop{}, timer, record) - base;
  timer.finish();
}

Series sample_shared(Gpu& gpu, const Sampling& sampling, const Chain& chain) {
  // An odd number of units, so that a chain of a power of two does not end where it began.
  constexpr Hops hops = Hops::on_chip(Hops::unit, 4096);
  KernelFigure figure{
      [&](SampleRecord* record) {
        cuda::launch(gpu.stream(), {1, 256, chain.bytes()}, shared_kernel, chain, hops, record);
      },
      [&](const SampleRecord& record) {
        verify(record.proof == chain.offset(chain.advance(0, hops.total())), "a chain's end");
        return hops.cycles_each(record);
      }};
  figure.warm_up = false;
  figure.ignores_copies = figure.in_own_cycles = true;
  return sample_kernel(gpu, sampling, figure);
}

void collect_shared(Gpu& gpu, const Plan& plan, Samples& samples) {
  for (const std::size_t stride : plan.options.strides) {
    for (const std::size_t bytes : plan.footprints) {
      if (const std::optional<Chain> chain = plan.chain(bytes, stride)) {
        samples.add(sweep_name(stride), bytes, sample_shared(gpu, plan.options.sampling, *chain));
      }
    }
  }
}

class GlobalCollector {
 public:
  GlobalCollector(Gpu& gpu, const Plan& plan, Samples& samples)
      : gpu_(gpu), plan_(plan), samples_(samples), buffer_(gpu.allocate(plan.footprints.back())) {}

  // Every `nth` SM of the spread. The median of many is far more precise than each needs to be.
  // Each of the warps makes so many hops: more warps where loads differ more, and take longer.
  void named_latency(const char* name, std::size_t bytes, std::size_t nth, u32 warps, u32 hops) {
    if (bytes > buffer_.size()) return;
    Chase chase = prepare(Chain::random(bytes, kernels::line_bytes, plan_.seed));
    chase.hops.timed = hops;
    if (bytes <= warm_tlb_bytes) kernels::share_among_warps(chase, warps, hops);
    Sampling each = plan_.options.sampling;
    each.precision *= 2;
    Sweep by_sm;
    for (std::size_t i = 0; i < plan_.sms.size(); i += nth) {
      chase.sm = plan_.sms[i];
      by_sm[plan_.sms[i]] = kernels::sample(gpu_, each, chase);
    }
    samples_.sweeps[name] = std::move(by_sm);
  }

  void sweep(std::size_t stride) {
    const std::string name = sweep_name(stride);
    const Sampling& asked = plan_.options.sampling;
    const Sampling sampling = !plan_.own_sweep       ? asked
                              : plan_.options.refine ? no_finer_than(asked, 0.04)
                                                     : single_sample(asked);
    for (std::vector<std::size_t> footprints = plan_.footprints; !footprints.empty();
         footprints = refinements(plan_, samples_.sweep(name))) {
      for (const std::size_t bytes : footprints) {
        if (const std::optional<Chain> chain = plan_.chain(bytes, stride)) {
          Chase chase = prepare(*chain);
          if (plan_.names_levels && stride == kernels::line_bytes && bytes <= warm_tlb_bytes) {
            kernels::share_among_warps(chase, 8, 192);
          }
          samples_.add(name, bytes, kernels::sample(gpu_, sampling, chase));
        }
      }
    }
  }

 private:
  Chase prepare(const Chain& chain) {
    gpu_.pacer().checkpoint();
    return kernels::prepare(gpu_, buffer_.data(), chain);
  }

  Gpu& gpu_;
  const Plan& plan_;
  Samples& samples_;
  cuda::Buffer buffer_;
};

void collect_global(Gpu& gpu, const Plan& plan, Samples& samples) {
  if (plan.footprints.empty()) throw Stopped{reason::out_of_memory};
  GlobalCollector collector(gpu, plan, samples);
  if (plan.names_levels) {
    // These need no curve, so they come first in case time runs out.
    collector.named_latency("l1.latency", plan.l1_footprint, plan.sms.size(), 1, 1024);
    collector.named_latency("l2.latency", plan.l2_footprint, 1, 1, 512);
    const std::size_t largest = plan.footprints.back();
    if (plan.reaches_dram) collector.named_latency("dram.latency", largest, 2, 8, 256);
  }
  for (const std::size_t stride : plan.options.strides) collector.sweep(stride);
  if (!plan.names_levels) return;
  if (const auto far = far_l2_footprint(plan, samples.sweep(sweep_name(kernels::line_bytes)))) {
    collector.named_latency("l2.far_latency", *far, 2, 4, 384);
  }
  if (plan.options.refine) look_for_slices(gpu);
}

}  // namespace

void load(const Gpu& gpu) {
  cuda::load_with_largest_l1(shared_kernel, gpu.device().shared_bytes_per_block);
}

void collect(Gpu& gpu, const Plan& plan, Samples& samples) {
  (plan.options.space == Space::shared ? collect_shared : collect_global)(gpu, plan, samples);
}

}  // namespace gpuprobe::pointer_chase
