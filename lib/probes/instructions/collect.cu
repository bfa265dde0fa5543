#include <algorithm>

#include "cuda/launch.cuh"
#include "measure/sampler.hpp"
#include "probes/instructions/kernels.hpp"
#include "probes/instructions/plan.hpp"
#include "support/require.hpp"

namespace gpuprobe::instructions {
namespace {

Series sample(Gpu& gpu, const Plan& plan, const Instruction& row, Kernel kernel, bool rate) {
  const Loop& loop = row.loop;
  const int threads = rate ? loop.rate_threads : loop.latency_threads;
  const int in_chain = all_passes * loop.unroll / (rate ? loop.chains : 1);
  KernelFigure figure{
      [&](SampleRecord* record) {
        cuda::launch(gpu.stream(), {1, threads}, kernel, row.ones, rate, record);
      },
      [&](const SampleRecord& record) {
        verify(row.depth == 0 || record.proof == row.sum_after(in_chain), "a matrix product's sum");
        // Only an interruption, which the judge sees, makes the shorter run the longer.
        const u64 cycles = std::max(record.cycles, record.extra + 1) - record.extra;
        const double each = static_cast<double>(cycles) / (timed_passes * loop.unroll);
        return rate ? row.work * threads / row.threads / each : each;
      }};
  figure.warm_up = false;  // the kernel has its own
  // A run has no tick in it, and FP64 is slow on most cards.
  figure.tolerated_gap_ns = 5 * interruption_ns;
  figure.ignores_copies = figure.in_own_cycles = !loop.leaves_sm;
  return sample_kernel(gpu, plan.sampling, figure);
}

}  // namespace

// So many kernels would slow the opening of every session, so each is loaded when it is wanted.
void load(const Gpu& /*gpu*/) {}

void collect(Gpu& gpu, const Plan& plan, Samples& samples) {
  // Loading may wait for the device, and so for another stream's kernel that never ends.
  if (sms_are_held(gpu)) throw Stopped{reason::busy};
  for (const Task& task : plan.tasks) {
    if (!task.supported) continue;
    gpu.pacer().checkpoint();
    const Instruction& row = task.instruction;
    const Kernel kernel = load_kernel(row.row);
    const auto take = [&](int threads, const std::string& metric, bool rate) {
      if (kernel == nullptr) {
        samples.skipped[metric] = reason::unsupported;
      } else if (threads > 0) {
        samples.add(metric, sample(gpu, plan, row, kernel, rate));
      }
    };
    take(row.loop.latency_threads, row.latency_name(), false);
    take(row.loop.rate_threads, row.rate_name(), true);
  }
}

}  // namespace gpuprobe::instructions
