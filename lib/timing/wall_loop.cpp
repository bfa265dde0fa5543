#include "timing/wall_loop.hpp"

#include <algorithm>

#include "timing/stamps.hpp"

namespace gpuprobe::timing {

// The card stamps the end of each stretch, so neither the loop's start nor the wait for its end is
// in a reading. The first stretch only brings the host and the card into step.
std::vector<LoopReading> time_loop(Gpu& gpu, const cuda::ContextEvents* others,
                                   const Overheads& overheads, Callee& callee, double card_us,
                                   int count, const TimeUp& time_up) {
  const int calls = gpu.facts().repeats(
      calls_in_stretch(callee.pace.host_us, card_us, callee.uneven, callee.has_set_up()));
  count = std::min(count, most_stretches);
  cudaStream_t stream = gpu.stream();
  std::vector<Stretch> stretches;
  const Batch batch = run_batch(gpu, count + 1, [&](SampleRecord* records) {
    if (others != nullptr) others->fork(stream);
    for (int i = 0; i <= count && (i < 2 || !time_up()); ++i) {
      const Clock::time_point began = Clock::now();
      Stretch stretch{i == 0 ? (calls + 2) / 3 : calls};
      for (int call = 0; call < stretch.calls; ++call) {
        if (gpu.pacer().stop_reason() != nullptr) return;
        callee.begin();
        callee.prepare(stream);
        // A function that waits for the card would wait for its set-up too.
        if (callee.set_up && !callee.pace.held()) gpu.wait();
        const Clock::time_point called = Clock::now();
        callee.launch(stream);
        stretch.in_calls_us += callee.own_us(microseconds(Clock::now() - called));
        callee.end();
      }
      if (others != nullptr) others->join(stream);
      close_stamp(gpu, records + i);
      stretch.host_us = microseconds(Clock::now() - began);
      stretches.push_back(stretch);
    }
  });

  std::vector<LoopReading> readings;
  for (std::size_t i = 1; i < stretches.size(); ++i) {
    Stretch& stretch = stretches[i];
    stretch.card_us =
        between_closes_us(batch.records[i - 1], batch.records[i], stamp_clock_mhz(gpu, batch));
    const double host_us = stretch.in_calls_us / stretch.calls;
    const double wall_us = callee.has_set_up() ? with_set_up(host_us, card_us, overheads.gap_us())
                                               : from_call_to_call(stretch, 2 * overheads.gap_us());
    readings.push_back({{wall_us, std::nullopt, false, batch.contended}, host_us});
  }
  return readings;
}

}  // namespace gpuprobe::timing
