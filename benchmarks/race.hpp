// Times entrants in turn, and prints their ratios.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "bench.hpp"

namespace gpuprobe::bench {

struct Entrant {
  std::string name;
  std::function<void()> enqueue;
};

// Each entrant's median microseconds for one call. They take turns, so that drift hits all alike.
inline std::vector<double> race(cudaStream_t stream, const std::vector<Entrant>& entrants,
                                int calls) {
  constexpr int rounds = 15;
  const cuda::Event start = cuda::make_event();
  const cuda::Event stop = cuda::make_event();
  std::vector<std::vector<double>> times(entrants.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < entrants.size(); ++i) {
      entrants[i].enqueue();  // leaves the cache as this entrant does, and the card busy
      cuda::check(cudaEventRecord(start.get(), stream), "recording an event");
      for (int call = 0; call < calls; ++call) entrants[i].enqueue();
      cuda::check(cudaEventRecord(stop.get(), stream), "recording an event");
      wait(stream);
      float milliseconds = 0;
      cuda::check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "reading an event");
      times[i].push_back(milliseconds * 1e3 / calls);
    }
  }
  std::vector<double> medians(times.size());
  std::transform(times.begin(), times.end(), medians.begin(), stats::median);
  return medians;
}

// The first entrant is ours. `amount` turns microseconds into the figure to print.
inline void print(const std::string& event, const std::vector<Entrant>& entrants,
                  const std::vector<double>& times, const char* unit,
                  const std::function<double(double)>& amount) {
  for (std::size_t i = 1; i < entrants.size(); ++i) {
    std::printf("%-22s %-21s %9.2f %9.2f %-4s %6.3f\n", event.c_str(), entrants[i].name.c_str(),
                amount(times[i]), amount(times[0]), unit, times[i] / times[0]);
  }
}

// GridBarrier against cooperative groups.
void race_barriers(cudaStream_t stream, int sms);

}  // namespace gpuprobe::bench
