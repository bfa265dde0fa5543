// What the GPU tests share.
#pragma once

#include <algorithm>
#include <gpuprobe/gpuprobe.hpp>

#include "support/catch.hpp"
#include "support/errors.hpp"

namespace gpuprobe::test {

// One session for the whole program, so that the context is made once.
inline Session& shared_session() {
  static auto* const session = new Session;  // never closed: the driver may unload first
  return *session;
}

inline constexpr std::size_t kib = std::size_t{1} << 10;
inline constexpr std::size_t mib = std::size_t{1} << 20;
inline constexpr std::size_t gib = std::size_t{1} << 30;

// For tests of what a kernel does, not of how fast.
inline constexpr Sampling brief{1, 1, 1, std::chrono::milliseconds{50}};

inline bool is_hopper() {
  return shared_session().device().compute_capability == 90;
}

inline bool has_hopper_kernels() {
  return make_report(shared_session()).environment.kernel_architecture >= 90;
}

// Empty if the metric was not skipped.
template <class Result>
std::string reason_for(const Result& result, const std::string& metric) {
  for (const Skip& skip : result.skipped) {
    if (skip.metric == metric) return skip.reason;
  }
  return "";
}

inline bool has_flag(const Measurement& figure, const char* code) {
  return std::find(figure.flags.begin(), figure.flags.end(), code) != figure.flags.end();
}

// Requires that a figure is there and well formed, and gives its value.
inline double value_of(const std::optional<Measurement>& figure) {
  REQUIRE(figure.has_value());
  const Measurement measured = figure.value_or(Measurement{});
  CHECK(measured.low <= measured.value);
  CHECK(measured.value <= measured.high);
  CHECK(measured.samples > 0);
  CHECK(measured.clock_mhz.value_or(0) > 100);
  CHECK_FALSE(has_flag(measured, flag::above_limit));
  return measured.value;
}

}  // namespace gpuprobe::test
