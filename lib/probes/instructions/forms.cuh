// The operands of each form of instruction, and how one instruction leads to the next.
//
// An object is one chain in one thread. GPUPROBE_ISSUE_form(text) issues a row's instruction on
// it. All operands come from values that the compiler cannot know, so it can fold nothing.
#pragma once

#include "kernels/hops.cuh"
#include "probes/instructions/table.hpp"

namespace gpuprobe::instructions::form {

struct Plain {
  static constexpr int at_once = 1;  // instructions in one issue
  // Once for the block, before a barrier.
  __device__ static void prepare(u32 /*ones*/) {}
  __device__ static bool takes_part() { return true; }
  // For what has been issued.
  __device__ void wait() {}
  // What the chain has come to, and the rest of what must not be optimised away.
  __device__ u32 result() const { return 0; }
  __device__ u32 rest() const { return 0; }
};

// %0 is the result, %1 the last one, %2 the one before that, and %3 differs between lanes. With
// two results in use, the compiler cannot merge two additions into one of three operands.
struct quick : Plain {
  __device__ quick(u32 ones, int chain, u32* /*global*/) {
    last = ones + threadIdx.x * (chain + 2);
    before = last * ones;
    other = ones + threadIdx.x;
  }
  __device__ u32 result() const { return last; }
  __device__ u32 rest() const { return before; }
  u32 last, before, other;
};
using slow = quick;
using vote = quick;

#define GPUPROBE_ISSUE_quick(text)                                      \
  u32 next;                                                             \
  asm volatile(text : "=r"(next) : "r"(last), "r"(before), "r"(other)); \
  before = last;                                                        \
  last = next
#define GPUPROBE_ISSUE_slow(text) GPUPROBE_ISSUE_quick("{.reg .b16 half; .reg .b64 pair;" text "}")
// The compiler keeps `flag` in a predicate from one vote to the next.
#define GPUPROBE_ISSUE_vote(text)                                        \
  GPUPROBE_ISSUE_quick("{.reg .pred flag; setp.ne.u32 flag, %1, 0;" text \
                       "selp.u32 %0, 1, 0, flag;}")

// %0 is the result and %1 the last one.
struct wide : Plain {
  __device__ wide(u32 ones, int chain, u32* /*global*/) {
    last = __hiloint2double(ones, threadIdx.x + chain);
  }
  __device__ u32 result() const { return __double2hiint(last); }
  __device__ u32 rest() const { return __double2loint(last); }
  double last;
};
#define GPUPROBE_ISSUE_wide(text) asm volatile(text : "=d"(last) : "d"(last))

// %0 to %3 are four matrices of 8 x 8. Each lane's row follows its neighbour's in shared memory, so
// no banks conflict.
struct Matrices : Plain {
  static constexpr u32 tile_words = 128;
  __device__ static u32 row_in(const u32* tiles, u32 tile) {
    return kernels::shared_address(tiles + tile * tile_words + threadIdx.x % 32 * 4);
  }
  __device__ u32 result() const { return d[0]; }
  __device__ u32 rest() const { return d[1] ^ d[2] ^ d[3]; }
  u32 d[4] = {};
};
#define GPUPROBE_INOUT_4(d, i) "+r"(d[i]), "+r"(d[i + 1]), "+r"(d[i + 2]), "+r"(d[i + 3])

// %0 is also the address: the first matrix of a chain's tile gives each lane its own row again.
template <bool transposed>
struct MatrixLoad : Matrices {
  __device__ static u32* tiles() {
    __shared__ alignas(128) u32 words[loop::matrix_load.chains * tile_words];
    return words;
  }
  __device__ static void prepare(u32 /*ones*/) {
    if (threadIdx.x >= 32) return;
#pragma unroll 1
    for (u32 i = 0; i < 2 * loop::matrix_load.chains; ++i) {
      const u32 row = threadIdx.x / 4;
      const u32 column = threadIdx.x % 4 * 2 + i % 2;
      auto* const halves = reinterpret_cast<unsigned short*>(tiles() + i / 2 * tile_words);
      halves[transposed ? column * 8 + row : row * 8 + column] =
          row_in(tiles(), i / 2) >> i % 2 * 16;
    }
  }
  __device__ MatrixLoad(u32 /*ones*/, int chain, u32* /*global*/) {
    d[0] = row_in(tiles(), chain);
  }
};
using matrix_load = MatrixLoad<false>;
using transposed_load = MatrixLoad<true>;
#define GPUPROBE_ISSUE_matrix_load(text) asm volatile(text : GPUPROBE_INOUT_4(d, 0)::"memory")
#define GPUPROBE_ISSUE_transposed_load GPUPROBE_ISSUE_matrix_load

// %4 is the lane's row in its warp's own tile.
struct matrix_store : Matrices {
  __device__ matrix_store(u32 ones, int /*chain*/, u32* /*global*/) {
    __shared__ alignas(128) u32 tiles[loop::matrix_store.rate_threads / 32 * tile_words];
    row = row_in(tiles, threadIdx.x / 32);
    for (u32 i = 0; i < 4; ++i) d[i] = ones + row * i;
  }
  u32 row;
};
using matrix_round_trip = matrix_store;
#define GPUPROBE_ISSUE_matrix_store(text) \
  asm volatile(text : GPUPROBE_INOUT_4(d, 0) : "r"(row) : "memory")
#define GPUPROBE_ISSUE_matrix_round_trip GPUPROBE_ISSUE_matrix_store

struct block_barrier : Plain {
  __device__ block_barrier(u32 /*ones*/, int /*chain*/, u32* /*global*/) {}
};
#define GPUPROBE_ISSUE_block_barrier(text) asm volatile(text ::: "memory")

// One lane of each warp has a barrier that it alone completes, so nothing ever spins. %0 is its
// address, which the next instruction gets only by way of `done`.
struct mbarrier : Plain {
  __device__ static bool takes_part() { return threadIdx.x % 32 == 0; }
  __device__ mbarrier(u32 /*ones*/, int /*chain*/, u32* /*global*/) {
    __shared__ u64 barriers[64];
    address = kernels::shared_address(barriers + threadIdx.x / 32);
    spare = kernels::shared_address(barriers + threadIdx.x / 32 + 32);
#if __CUDA_ARCH__ >= 800
    if (takes_part()) {
      asm volatile(
          "mbarrier.init.shared.b64 [%0], 1; mbarrier.init.shared.b64 [%1], 1;" ::"r"(address),
          "r"(spare)
          : "memory");
    }
#endif
  }
  __device__ u32 result() const {
    return address;
  }
  u32 address, spare;
};
#define GPUPROBE_ISSUE_mbarrier(text)                                                  \
  asm volatile("{.reg .b64 phase; .reg .pred done;" text "selp.b32 %0, %0, %1, done;}" \
               : "+r"(address)                                                         \
               : "r"(spare)                                                            \
               : "memory")

// A fence follows a store, as it does in use: it has to wait for that.
struct fence : Plain {
  __device__ fence(u32 /*ones*/, int /*chain*/, u32* global) : word(global) {}
  u32* word;
};
#define GPUPROBE_ISSUE_fence(text) \
  asm volatile("st.relaxed.cta.global.u32 [%0], 0;" text ::"l"(word) : "memory")

struct proxy_fence : Plain {
  __device__ proxy_fence(u32 /*ones*/, int /*chain*/, u32* /*global*/) {
    __shared__ u32 words[32];
    word = kernels::shared_address(words + threadIdx.x);
  }
  u32 word;
};
#define GPUPROBE_ISSUE_proxy_fence(text) \
  asm volatile("st.volatile.shared.u32 [%0], %0;" text ::"r"(word) : "memory")

}  // namespace gpuprobe::instructions::form
