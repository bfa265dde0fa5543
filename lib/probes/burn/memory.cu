#include "cuda/launch.cuh"
#include "kernels/words.cuh"
#include "probes/burn/kernels.hpp"

namespace gpuprobe::burn {
namespace {

// What one pass leaves in memory. Passes come in pairs: a pattern, written going up, and then its
// inverse, going down. So every bit is seen both ways, with its neighbours in both states.
class Pattern {
 public:
  __device__ Pattern(u32 seed, u32 pass)
      : kind_(pass / 2 % 3),
        inverted_(pass % 2 == 0 ? 0 : ~0U),
        key_(kind_ == 0 ? kernels::scramble(seed + pass / 2) : 0x01010101U << (pass / 6 % 8)) {}

  // The 16 bytes at this address.
  __device__ uint4 at(u64 address) const {
    const auto low = static_cast<u32>(address);
    const auto high = static_cast<u32>(address >> 32);
    uint4 word{key_, key_, key_, key_};  // one bit of each byte, which moves on each time
    if (kind_ == 0) word = kernels::pattern_word(key_ + low / 16 + high * 0x9e3779b1);
    if (kind_ == 1) word = {low, high, low + 8, high};
    return {word.x ^ inverted_, word.y ^ inverted_, word.z ^ inverted_, word.w ^ inverted_};
  }

 private:
  u32 kind_;  // random, the address itself, or the same everywhere
  u32 inverted_;
  u32 key_;
};

__device__ __forceinline__ void note(Outcome* outcome, u64 address, u32 bits) {
  if (bits == 0) return;
  const u64 place = atomicAdd(&outcome->wrong_words, 1);
  if (place < most_places) outcome->first_wrong[place] = {address, bits, sm_id()};
}

__device__ __forceinline__ void check(const uint4& word, const Pattern& pattern, u64 address,
                                      Outcome* outcome) {
  const uint4 right = pattern.at(address);
  const u32 wrong[] = {word.x ^ right.x, word.y ^ right.y, word.z ^ right.z, word.w ^ right.w};
  if ((wrong[0] | wrong[1] | wrong[2] | wrong[3]) == 0) return;
#pragma unroll
  for (int i = 0; i < 4; ++i) note(outcome, address + 4 * i, wrong[i]);
}

constexpr int march_threads = 256;
constexpr int march_words = Piece::tile_bytes / 16 / march_threads;  // a thread's

// A block makes all its passes over one tile, past L1. So a launch of one pass over much memory
// works DRAM, and one of many passes works L2.
__global__ void __launch_bounds__(march_threads, 3)
    march(Piece piece, Work work, Outcome* outcome) {
  const u32 tile = work.first_pass % 2 == 0 ? blockIdx.x : gridDim.x - 1 - blockIdx.x;
  const u64 first = u64{tile} * Piece::tile_bytes + threadIdx.x * 16;
  uint4* const data = reinterpret_cast<uint4*>(piece.data + first);
#pragma unroll 1
  for (u32 pass = work.first_pass; pass != work.first_pass + work.passes; ++pass) {
    uint4 words[march_words] = {};
    if (pass != 0) {
#pragma unroll
      for (int i = 0; i < march_words; ++i) {
        words[i] = kernels::load_word<kernels::Route::past_l1>(data + i * march_threads);
      }
    }
    const Pattern last(work.seed, pass - 1);
    const Pattern next(work.seed, pass);
#pragma unroll
    for (int i = 0; i < march_words; ++i) {
      const u64 address = piece.offset + first + i * march_threads * 16;
      if (pass != 0) check(words[i], last, address, outcome);
      __stcg(data + i * march_threads, next.at(address));
    }
  }
}

// Each thread checks what another wrote, so no word can come from a register.
__global__ void __launch_bounds__(block_threads, 1)
    march_shared(u32 count, Work work, Outcome* outcome) {
  extern __shared__ uint4 words[];
  const u64 began_cycles = now_cycles();
  const u64 began_ns = now_ns();
  for (u32 pass = 0; pass <= work.passes; ++pass) {
    const Pattern last(work.seed, work.first_pass + pass - 1);
    const Pattern next(work.seed, work.first_pass + pass);
#pragma unroll 4
    for (u32 n = threadIdx.x; n < count; n += block_threads) {
      const u32 i = pass % 2 == 0 ? n : count - 1 - n;
      if (pass != 0) check(words[i], last, 16 * i, outcome);
      words[i] = next.at(16 * i);
    }
    __syncthreads();
    if (work.flip.bits != 0 && pass == work.passes / 2) {
      if (threadIdx.x == 0 && sm_id() == work.flip.sm) {
        reinterpret_cast<u32*>(words)[work.flip.address / 4] ^= work.flip.bits;
      }
      __syncthreads();
    }
  }
  if (threadIdx.x != 0 || blockIdx.x != 0) return;
  outcome->cycles = now_cycles() - began_cycles;
  outcome->nanoseconds = now_ns() - began_ns;
}

}  // namespace

std::size_t shared_bytes(const DeviceInfo& device) {
  return round_down(device.shared_bytes_per_block, kib);
}

void load_memory(const Gpu& gpu) {
  cuda::load(march);
  cuda::load_with_largest_l1(march_shared, gpu.device().shared_bytes_per_block);
}

void launch_shared(const Gpu& gpu, const Work& work, Outcome* outcome) {
  const std::size_t bytes = shared_bytes(gpu.device());
  cuda::launch(gpu.stream(),
               {static_cast<std::size_t>(gpu.device().sm_count), block_threads, bytes},
               march_shared, bytes / 16, work, outcome);
}

void launch_march(const Gpu& gpu, const Piece& piece, const Work& work, Outcome* outcome) {
  cuda::launch(gpu.stream(), {piece.bytes / Piece::tile_bytes, march_threads}, march, piece, work,
               outcome);
}

}  // namespace gpuprobe::burn
