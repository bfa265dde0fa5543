#include "timing/steady.hpp"

#include <algorithm>

#include "measure/checks.hpp"
#include "timing/crossing.hpp"

namespace gpuprobe::timing {
namespace {

// How much longer it takes to empty L2 after the call than before it, in microseconds.
double added_write_back(Gpu& gpu, const cuda::ContextEvents* others, const Evictor& evictor,
                        Callee& callee, int dirty) {
  // The card stalls at a steady rate. At one pace, every pair could meet a stall in the same pass.
  constexpr double out_of_step_us = 25;
  const int pairs = gpu.facts().repeats(8);
  gpu.pacer().checkpoint();
  const Batch batch = run_batch(gpu, 2 * pairs + 1, [&](SampleRecord* records) {
    SampleRecord* const scratch = records + std::ptrdiff_t{2} * pairs;
    for (int pair = 0; pair < pairs; ++pair) {
      if (pair >= pairs / 2) hold_stream(gpu, out_of_step_us);
      evictor.evict(dirty, scratch);
      evictor.evict(0, records + pair);
      callee.prepare(gpu.stream());
      evictor.evict(dirty, scratch);
      if (others != nullptr) others->fork(gpu.stream());
      callee.launch(gpu.stream());
      if (others != nullptr) others->join(gpu.stream());
      evictor.evict(0, records + pairs + pair);
    }
  });
  // The card stalls in about half of such passes, so the quickest are compared.
  const auto quickest_us = [&](int first) {
    std::vector<double> times(pairs);
    for (int i = 0; i < pairs; ++i) times[i] = batch.records[first + i].nanoseconds() / 1e3;
    return std::ranges::min(times);
  };
  return quickest_us(pairs) - quickest_us(0);
}

}  // namespace

int steady_dirty_share(Gpu& gpu, const cuda::ContextEvents* others, const Evictor& evictor,
                       Callee& callee) {
  constexpr double noise_us = 0.1;
  constexpr int checks = 6;  // one step off moves a time by about 1%
  // All of L2 is written back in about a quarter of an eviction, which a long call does not feel.
  if (callee.pace.card_us > 25 * evictor.microseconds()) return 0;
  const auto added_us = [&](int dirty) {
    return added_write_back(gpu, others, evictor, callee, dirty);
  };
  if (added_us(0) <= 5 * noise_us) return 0;
  return find_crossing([&](int dirty) { return added_us(dirty) - noise_us / 2; },
                       Evictor::all_dirty, checks);
}

}  // namespace gpuprobe::timing
