// The operands of the arithmetic loads, which the kernels and the host must make alike.
#pragma once

#include "kernels/scramble.hpp"
#include "probes/burn/loads.hpp"

namespace gpuprobe::burn {

// A pass of a tensor load sums this many products, of A in registers and B in shared memory.
inline constexpr int products = 4;
inline constexpr int b_words = 1024;  // of one B
inline constexpr int b_count = 8;

// A pass of a scalar load gives a[i] * b[j] + c for every i and j. One of special functions gives
// every function of every a[i].
inline constexpr int side = 8;
inline constexpr int special_functions = 6;
inline constexpr int addend = 2 * side;              // c's place among the operands
inline constexpr int wide_addend = side + side / 2;  // FP64 has half as many b[j]

// Of a tensor load's operands; zero for any other load.
constexpr int operand_bits(Load load) {
  if (load == Load::tensor_tf32) return 32;
  if (load == Load::tensor_fp16 || load == Load::tensor_bf16) return 16;
  return load == Load::tensor_int8 || load == Load::tensor_fp8 ? 8 : 0;
}

// The 32-bit words of results that a thread has from one pass.
GPUPROBE_HOST_DEVICE constexpr int result_words(Load load) {
  return load == Load::special ? side * special_functions : pass_words;
}

// Which bits of a word of operands are random, and what the others are. Floating-point numbers get
// a random sign, a full random mantissa, and a size from 1/8 to 2.
struct Format {
  u32 random;
  u32 fixed;
};

GPUPROBE_HOST_DEVICE constexpr Format format_of(Load load) {
  switch (load) {
    case Load::tensor_fp16:
      return {0x8fff8fff, 0x30003000};
    case Load::tensor_bf16:
      return {0x81ff81ff, 0x3e003e00};
    case Load::tensor_tf32:
      return {0x81ffe000, 0x3e000000};
    case Load::tensor_fp8:
      return {0x9f9f9f9f, 0x20202020};
    case Load::fp32:
      return {0x81ffffff, 0x3e000000};
    case Load::fp64:  // the upper word; the lower is all random
      return {0x803fffff, 0x3fc00000};
    case Load::special:  // above zero
      return {0x01ffffff, 0x3e000000};
    default:
      return {0xffffffff, 0};
  }
}

// The n-th word that a launch starts with.
GPUPROBE_HOST_DEVICE inline u32 first_word(Format format, u32 seed, u32 n) {
  return (kernels::scramble(kernels::scramble(seed) + n) & format.random) | format.fixed;
}

// Each pass inverts these of a thread's random bits, so its operands are new for one instruction
// each.
GPUPROBE_HOST_DEVICE inline u32 change_in(u32 seed, u32 pass) {
  return kernels::scramble(kernels::scramble(~seed) + pass);
}

inline constexpr u32 thread_words = 32;

// The i-th word of a thread's operands.
GPUPROBE_HOST_DEVICE inline u32 operand(Format format, u32 seed, u32 thread, u32 i, u32 change) {
  return first_word(format, seed, thread * thread_words + i) ^ (change & format.random);
}

// The i-th word of all the Bs.
GPUPROBE_HOST_DEVICE inline u32 b_word(Format format, u32 seed, u32 i) {
  return first_word(format, seed, block_threads * thread_words + i);
}

// The first of the Bs of a pass; the others follow it.
GPUPROBE_HOST_DEVICE inline u32 first_b(u32 pass) {
  return pass % (b_count - products + 1);
}

// The thread whose results the host works out too.
GPUPROBE_HOST_DEVICE inline u32 sample_thread(u32 seed) {
  return kernels::scramble(seed) % block_threads;
}

}  // namespace gpuprobe::burn
