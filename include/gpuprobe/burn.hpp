/// @file
/// Loads a card to its power limit, and checks every result.
#pragma once

#include <gpuprobe/export.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <gpuprobe/measurement.hpp>
#include <gpuprobe/report.hpp>
#include <gpuprobe/session.hpp>
#include <optional>
#include <string>
#include <vector>

namespace gpuprobe {

/// What one of a burn's loads did.
struct BurnLoad {
  std::string name;         ///< As WrongResult::load has it.
  std::string instruction;  ///< For a tensor load, "wgmma" or "mma.sync".
  /// 10^12 operations a second; for memory, GB/s read plus written. Absent for "steps".
  std::optional<Measurement> speed;
  std::uint64_t checked = 0;  ///< Results, or 32-bit words of memory.
  std::uint64_t errors = 0;   ///< Those that were wrong, at least.
};

/// What a burn saw. Each curve is against seconds, and has at most 240 points.
struct BurnResult {
  double seconds = 0;            ///< How long the card was loaded.
  double paused_seconds = 0;     ///< How long it was not, because this process stood still.
  std::uint64_t checked = 0;     ///< Over all loads.
  std::uint64_t errors = 0;      ///< Over all loads.
  std::size_t memory_bytes = 0;  ///< The DRAM that was written and read back.
  std::vector<WrongResult> wrong_results;  ///< The first few places for each load.
  std::vector<BurnLoad> loads;             ///< Those that ran, the main one first.

  std::optional<Measurement> power;  ///< Watts under the main load once it has settled (NVML).
  std::optional<Measurement> clock;  ///< The SM clock in MHz at the same times.
  std::optional<Measurement> temperature;         ///< The chip's highest, in Celsius (NVML).
  std::optional<Measurement> memory_temperature;  ///< The memory's highest (NVML).
  std::vector<std::string> throttle_reasons;      ///< Codes from gpuprobe::throttle, if seen twice.

  std::vector<SweepPoint> power_by_time;               ///< Watts.
  std::vector<SweepPoint> clock_by_time;               ///< MHz.
  std::vector<SweepPoint> temperature_by_time;         ///< Celsius.
  std::vector<SweepPoint> memory_temperature_by_time;  ///< Celsius.
  std::vector<SweepPoint> speed_by_time;               ///< The main load's TFLOP/s.

  /// Why a figure is absent. An entry for "burn" says why it ended early, or never began.
  std::vector<Skip> skipped;
};

/// Holds the card at its power limit with tensor work, and gives every other unit and all free
/// memory a turn. It changes no setting, does not run beside other work, and stops at the card's
/// slowdown temperature. burn_device() in check.hpp also judges what it saw.
///
/// Of each round of 10 to 20 s, 55% is the main load of FP16 products, 14% patterns over DRAM, 7%
/// the main load switched on and off for 1 to 64 ms, 8% products in BF16, TF32, INT8 and FP8, 10%
/// FP32, FP64, INT32 and special functions, and 6% patterns in shared memory and L2. The operands
/// are random, and the SMs' results are compared every 20 ms. Memory is tested with random words,
/// addresses and moving bits, and with their inverses.
///
/// It loads its kernels when it starts, which may synchronise the device.
struct GPUPROBE_API BurnProbe {
  std::chrono::milliseconds time{10'000};  ///< How long to load the card: 100 ms to 24 hours.

  /// Called when all is prepared, just before the load starts. Wait in it to start several cards
  /// together. It is not called for a card that is refused.
  std::function<void()> ready;

  /// Burns. @throws Error for a wrong option or a CUDA failure, and whatever `ready` throws.
  [[nodiscard]] BurnResult run(Session& session) const;
};

/// Adds the result's metrics, skips, curves, wrong results and throttle reasons to a report.
GPUPROBE_API void add_result(Report& report, const BurnResult& result);

}  // namespace gpuprobe
