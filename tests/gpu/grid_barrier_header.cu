// The barrier in gpuprobe/device/grid_barrier.cuh, as a kernel's author uses it.
#include <gpuprobe/device/grid_barrier.cuh>
#include <string>

#include "grid_barrier_support.cuh"
#include "support/errors.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

namespace {

struct Tally {
  unsigned long long right;
  unsigned long long wrong;
  unsigned long long timed_out;  // threads
};

enum class Meeting { none, sync, split, sum, each_in_turn };

// Returns false if the barrier reported something wrong.
__device__ __forceinline__ bool meet(Meeting meeting, GridBarrier barrier, unsigned round,
                                     unsigned own, unsigned all) {
  constexpr unsigned long long ten_seconds = 10'000'000'000;
  const auto split = [&](auto wait) {
    const GridBarrier::ArrivalToken token = barrier.arrive();
    sometimes_be_late(~round, own);
    return wait(token);
  };
  if (meeting == Meeting::none) {
    __syncthreads();
  } else if (meeting == Meeting::sync) {
    barrier.sync();
  } else if (meeting == Meeting::split) {
    split([&](auto token) { barrier.wait(token); });
  } else if (meeting == Meeting::sum) {
    return barrier.sync_sum(round + (own == round % all)) == all * round + 1;
  } else if (mix(round, 0) % 3 == 0) {
    const unsigned long long wide = round * 0x100000001ULL;
    return barrier.sync_max(own == round % all ? wide : 0) == wide;
  } else if (mix(round, 0) % 3 == 1) {
    return barrier.sync_for(ten_seconds);
  } else {
    return split([&](auto token) { return barrier.wait_for(token, ten_seconds); });
  }
  return true;
}

// In each round every thread writes a plain word, and after the barrier reads two that other
// blocks wrote: one from the next block, which stays in L1 unless the barrier acquires, and one
// from a block that changes, so that all pairs meet. The two halves of `words` take turns, so a
// block that leaves a round early also spoils what a slow one has yet to read.
template <Meeting meeting>
__global__ void __launch_bounds__(1024)
    exchange(GridBarrier barrier, unsigned* words, unsigned first, unsigned rounds, Tally* tally) {
  const unsigned threads = volume(blockDim);
  const unsigned all = volume(gridDim) * threads;
  const unsigned own = thread_in_grid();
  const unsigned thread = own % threads;
  const unsigned next = own + threads < all ? own + threads : thread;
  unsigned roving = all - 1 - own;
  unsigned right = 0;
#pragma unroll 1
  for (unsigned round = first; round < first + rounds; ++round) {
    unsigned* const half = words + round % 2 * all;
    sometimes_be_late(round, own);
    half[own] = mix(round, own);
    if (!meet(meeting, barrier, round, own, all)) continue;
    right += (half[next] == mix(round, next)) + (half[roving] == mix(round, roving));
    roving = roving + threads < all ? roving + threads : roving + threads - all;
  }
  atomicAdd(&tally->right, right);
  atomicAdd(&tally->wrong, 2 * rounds - right);
}

__global__ void wait_for_a_deserter(GridBarrier barrier, bool split, Tally* tally) {
  constexpr unsigned long long millisecond = 1'000'000;
  if (blockIdx.x == 1) return;
  const bool met =
      split ? barrier.wait_for(barrier.arrive(), millisecond) : barrier.sync_for(millisecond);
  if (!met) atomicAdd(&tally->timed_out, 1);
}

// Block 1 arrives only after block 0 has come back from arrive().
__global__ void arrive_in_turn(GridBarrier barrier, volatile int* first_is_back, Tally* tally) {
  constexpr unsigned long long second = 1'000'000'000;
  if (blockIdx.x == 1 &&
      !detail::grid_barrier::spin_until([=] { return *first_is_back != 0; }, second)) {
    atomicAdd(&tally->timed_out, 1);
  }
  const auto token = barrier.arrive();
  __syncthreads();
  if (blockIdx.x == 0) *first_is_back = 1;
  barrier.wait(token);
  atomicAdd(&tally->right, 1);
}

unsigned most_blocks(dim3 block) {
  return max_co_resident_blocks(exchange<Meeting::sync>, block);
}

// Launches every shape in turn on one state, and gives the count of wrong words.
template <Meeting meeting>
unsigned long long wrong_words(const GridBarrierState& state, unsigned rounds_each) {
  unsigned long long wrong = 0;
  unsigned first = 1;
  for (const Shape& shape : shapes(exchange<meeting>)) {
    const std::size_t threads = volume(shape.grid) * volume(shape.block);
    const auto words = device_zeros<unsigned>(2 * threads);
    const auto device_tally = device_zeros<Tally>(1);
    launch_co_resident(exchange<meeting>, shape.grid, shape.block, 0, nullptr, state.barrier(),
                       words.get(), first, rounds_each, device_tally.get());
    const Tally tally = read(device_tally);
    CHECK(tally.right + tally.wrong == 2 * threads * rounds_each);
    wrong += tally.wrong;
    first += rounds_each;
  }
  return wrong;
}

}  // namespace

TEST_CASE("plain data passes between all blocks of any shape", "[barrier]") {
  const GridBarrierState state;
  CHECK(wrong_words<Meeting::sync>(state, 21) == 0);
  CHECK(wrong_words<Meeting::split>(state, 21) == 0);
  CHECK(wrong_words<Meeting::sum>(state, 21) == 0);
  CHECK(wrong_words<Meeting::each_in_turn>(state, 21) == 0);
}

TEST_CASE("it does so for a million rounds, as the counters wrap", "[barrier][figures]") {
  constexpr unsigned rounds_each = 80'001;
  static_assert(rounds_each > ~0U / detail::grid_barrier::round_step);
  REQUIRE(shapes(exchange<Meeting::sync>).size() * rounds_each > 1'000'000);
  const GridBarrierState state;
  SECTION("sync") {
    CHECK(wrong_words<Meeting::sync>(state, rounds_each) == 0);
  }
  SECTION("split") {
    CHECK(wrong_words<Meeting::split>(state, rounds_each) == 0);
  }
  SECTION("sum") {
    CHECK(wrong_words<Meeting::sum>(state, rounds_each) == 0);
  }
  SECTION("each in turn") {
    CHECK(wrong_words<Meeting::each_in_turn>(state, rounds_each) == 0);
  }
}

TEST_CASE("the same exchange goes wrong with the barrier taken out", "[barrier]") {
  CHECK(wrong_words<Meeting::none>(GridBarrierState{}, 21) > 0);
}

TEST_CASE("arrive() does not wait for other blocks", "[barrier]") {
  const GridBarrierState state;
  for (const int blocks : {2, max_co_resident_blocks(arrive_in_turn, 64)}) {
    const auto flag = device_zeros<int>(1);
    const auto tally = device_zeros<Tally>(1);
    launch_co_resident(arrive_in_turn, blocks, 64, 0, nullptr, state.barrier(), flag.get(),
                       tally.get());
    CHECK(read(tally).timed_out == 0);
    CHECK(read(tally).right == blocks * 64ULL);
  }
}

TEST_CASE("a wait for a block that never comes ends, and the state can be reset", "[barrier]") {
  GridBarrierState state;
  for (const bool split : {false, true}) {
    for (const int blocks : {2, max_co_resident_blocks(wait_for_a_deserter, 64)}) {
      const auto tally = device_zeros<Tally>(1);
      launch_co_resident(wait_for_a_deserter, blocks, 64, 0, nullptr, state.barrier(), split,
                         tally.get());
      CHECK(read(tally).timed_out == (blocks - 1) * 64ULL);
      state.reset();
    }
  }
  CHECK(wrong_words<Meeting::each_in_turn>(state, 9) == 0);
}

TEST_CASE("a grid that cannot be co-resident is refused", "[barrier]") {
  const GridBarrierState state;
  const auto refused = [&](dim3 grid, dim3 block, unsigned most) {
    check_error(ErrorCode::invalid_argument, "fits has " + std::to_string(most) + " blocks", [&] {
      launch_co_resident(exchange<Meeting::sync>, grid, block, 0, nullptr, state.barrier(), nullptr,
                         0, 0, nullptr);
    });
  };
  refused(most_blocks(128) + 1, 128, most_blocks(128));
  refused({1U << 30, 1U << 2}, 128, most_blocks(128));
  refused(0, 128, most_blocks(128));
  refused(1, 2048, 0);
  CHECK(cudaGetLastError() == cudaSuccess);
}

TEST_CASE("when no block fits, the refusal says why", "[barrier]") {
  const GridBarrierState state;
  const auto refused = [&](const char* cause, dim3 block, std::size_t shared_bytes) {
    check_error(ErrorCode::invalid_argument, cause, [&] {
      launch_co_resident(exchange<Meeting::sync>, 1, block, shared_bytes, nullptr, state.barrier(),
                         nullptr, 0, 0, nullptr);
    });
  };
  refused("cudaFuncAttributeMaxDynamicSharedMemorySize", 128, 56 << 10);
  refused("more than the card's", 128, 1 << 20);
  refused("has at most", 2048, 0);
  CHECK(cudaGetLastError() == cudaSuccess);
}
