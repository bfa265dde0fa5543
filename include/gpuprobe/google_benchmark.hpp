/// @file
/// Makes KernelProbe the timer of a Google Benchmark. Include `<benchmark/benchmark.h>` beside it.
#pragma once

#include <gpuprobe/error.hpp>
#include <gpuprobe/kernel.hpp>
#include <optional>
#include <string>
#include <variant>

/// In place of `BENCHMARK`, for a function that calls gpuprobe::run_benchmark(). Without
/// `UseManualTime()`, Google Benchmark shows the time of an empty loop.
#define GPUPROBE_BENCHMARK(...) \
  BENCHMARK(__VA_ARGS__)->UseManualTime()->Iterations(1)->Unit(::benchmark::kMicrosecond)

namespace gpuprobe {

/// Gives a `benchmark::State` a call's time on the card, its other figures as counters, and its
/// flags as the label. It runs the state's loop. A call that is wrong or has no time is an error of
/// the benchmark.
template <class State>
void set_benchmark_result(State& state, const KernelResult& call) {
  if (const auto wrong = call.figures.find("wrong"); wrong != call.figures.end()) {
    state.SkipWithError(("it is wrong: " + std::get<std::string>(wrong->second)).c_str());
    return;
  }
  if (!call.time) {
    const std::string why = call.skipped.empty() ? "" : ": " + call.skipped.front().reason;
    state.SkipWithError(("it could not be timed" + why).c_str());
    return;
  }
  while (state.KeepRunning()) state.SetIterationTime(call.time->value / 1e6);

  const auto count = [&state](const char* name, const std::optional<double>& figure) {
    if (figure) state.counters[name] = *figure;
  };
  if (call.wall_time) count("wall_time", call.wall_time->value);
  if (call.host_time) count("host_time", call.host_time->value);
  count("bandwidth", call.bandwidth);
  count("throughput", call.throughput);
  count("share_of_attainable", call.share_of_attainable);
  count("joules", call.joules);
  std::string label;
  for (const std::string& code : call.time->flags) label += (label.empty() ? "" : ",") + code;
  state.SetLabel(label.c_str());
}

/// Times a call, in place of a benchmark's loop. An Error becomes an error of the benchmark.
/// @return The record, for add_result(). It has no time after an Error.
template <class State>
KernelResult run_benchmark(State& state, Session& session, const KernelCall& call,
                           const KernelProbe& probe = {}) {
  try {
    KernelResult result = probe.run(session, call);
    set_benchmark_result(state, result);
    return result;
  } catch (const Error& error) {
    state.SkipWithError(error.what());
    return {};
  }
}

}  // namespace gpuprobe
