// The parameters of CUPTI's functions for hardware counters, from CUDA 12.8. Each begins with its
// own size, up to the end of its last field. See cupti.hpp.
#pragma once

#include <cstddef>
#include <cstdint>

namespace gpuprobe::cupti {

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define GPUPROBE_SIZED(Type, last)                        \
  std::size_t size = offsetof(Type, last) + sizeof(last); \
  void* reserved = nullptr

// Most functions take a few words, each a pointer or a size.
template <std::size_t Count>
struct Words {
  GPUPROBE_SIZED(Words, words);
  std::uintptr_t words[Count] = {};
};

struct NoParameters {
  GPUPROBE_SIZED(NoParameters, reserved);
};

struct SamplingConfig {
  GPUPROBE_SIZED(SamplingConfig, keep_latest);
  std::uintptr_t sampler = 0;
  std::size_t config_size = 0;
  const std::uint8_t* config = nullptr;
  std::size_t buffer_bytes = 0;
  std::uint64_t interval = 0;  // in nanoseconds, or in cycles of the system clock
  int by_time = 1;
  int keep_latest = 0;
};

struct SamplingDecode {
  GPUPROBE_SIZED(SamplingDecode, overflow);
  std::uintptr_t sampler = 0;
  std::uint8_t* image = nullptr;
  std::size_t image_size = 0;
  int stop_reason = 0;
  std::uint8_t overflow = 0;
};

struct RangeConfig {
  GPUPROBE_SIZED(RangeConfig, target_level);
  std::uintptr_t profiler = 0;
  std::size_t config_size = 0;
  const std::uint8_t* config = nullptr;
  std::size_t image_size = 0;
  std::uint8_t* image = nullptr;
  int range = 1;   // one for each kernel
  int replay = 3;  // by the caller
  std::size_t most_ranges = 0;
  std::uint16_t levels = 1;
  std::uint16_t least_level = 1;
  std::size_t pass = 0;
  std::uint16_t target_level = 1;
};

struct RangeStop {
  GPUPROBE_SIZED(RangeStop, finished);
  std::uintptr_t profiler = 0;
  std::size_t pass = 0;
  std::size_t target_level = 0;
  std::uint8_t finished = 0;
};

#undef GPUPROBE_SIZED

}  // namespace gpuprobe::cupti
