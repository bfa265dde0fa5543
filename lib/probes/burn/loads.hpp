// The loads of a burn, and what one launch of each is given and gives back.
#pragma once

#include <array>

#include "measure/record.hpp"

namespace gpuprobe::burn {

enum class Load {
  tensor_fp16,  // the main load: of the formats that every card has, it draws the most power
  dram,
  tensor_bf16,
  tensor_tf32,
  tensor_int8,
  tensor_fp8,
  fp32,
  fp64,
  int32,
  special,
  shared,
  l2,
  steps,  // the main load, on and off
};

struct LoadInfo {
  Load load;
  const char* name;
  int percent;  // of the time
};

// In the order of Load, which is the order of their turns.
inline constexpr std::array<LoadInfo, 13> loads = {{{Load::tensor_fp16, "tensor_fp16", 55},
                                                    {Load::dram, "dram", 14},
                                                    {Load::tensor_bf16, "tensor_bf16", 2},
                                                    {Load::tensor_tf32, "tensor_tf32", 2},
                                                    {Load::tensor_int8, "tensor_int8", 2},
                                                    {Load::tensor_fp8, "tensor_fp8", 2},
                                                    {Load::fp32, "fp32", 3},
                                                    {Load::fp64, "fp64", 3},
                                                    {Load::int32, "int32", 2},
                                                    {Load::special, "special", 2},
                                                    {Load::shared, "shared", 3},
                                                    {Load::l2, "l2", 3},
                                                    {Load::steps, "steps", 7}}};

inline const LoadInfo& info(Load load) {
  return loads.at(static_cast<std::size_t>(load));
}

inline constexpr Load main_load = Load::tensor_fp16;

// The load whose kernel it runs.
constexpr Load kernel_of(Load load) {
  return load == Load::steps ? main_load : load;
}

constexpr bool is_memory(Load load) {
  return load == Load::dram || load == Load::l2 || load == Load::shared;
}

inline constexpr int block_threads = 384;  // more would leave each too few registers
inline constexpr int pass_words = 64;      // the results of one thread in one pass
inline constexpr int most_sms = 1024;
inline constexpr int most_places = 8;  // of wrong results, for one load

// A fault for tests to plant, which no public call can ask for. It is made once.
struct Flip {
  u32 bits = 0;     // none: no fault
  u32 sm = 0;       // for arithmetic and shared memory
  u32 thread = 0;   // for arithmetic
  u64 address = 0;  // of a 32-bit word, in bytes: in memory, or in a thread's results of one pass
};

// One launch on every SM.
struct Work {
  u32 seed = 0;
  u32 first_pass = 0;  // for memory, whose patterns go on from launch to launch
  u32 passes = 1;
  Flip flip;
};

struct Signature {
  u32 sm;
  u32 value;  // of every result of one block
};

struct WrongWord {
  u64 address;
  u32 bits;
  u32 sm;
};

// What launches leave, in memory that was zeroed.
struct Outcome {
  u64 cycles;  // block 0's, and the time that they took; none if the build lacks the load
  u64 nanoseconds;
  u32 by_wgmma;
  u64 wrong_words;
  WrongWord first_wrong[most_places];
  u32 sample[pass_words];  // the last pass of one thread of block 0
  Signature blocks[most_sms];
};

}  // namespace gpuprobe::burn
