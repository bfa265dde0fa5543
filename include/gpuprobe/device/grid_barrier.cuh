/// @file
/// A barrier across all blocks of a grid. Header-only: it needs nvcc or NVRTC, and not
/// libgpuprobe. NVRTC gets GridBarrier alone, and needs no file but this one.
/// docs/grid-barrier.md is its manual.
#pragma once

#ifndef __CUDACC_RTC__
#include <cuda_runtime.h>

#include <cstddef>
#include <gpuprobe/error.hpp>
#include <memory>
#include <string>
#include <utility>
#endif

namespace gpuprobe {

/// @cond INTERNAL
namespace detail::grid_barrier {

// How it works
//
// A counter has a fixed set of member blocks. In each round every member adds to it once, and
// those additions come to exactly `round_step`. So between launches every counter is a multiple of
// `round_step` whatever the grid was, and the value that an addition returns tells the round.
//
// A small grid has one counter. A large one would queue at it, and so has a table: block b adds to
// every counter in row b % rows, and waits for one column, which has a counter of each row. That
// spreads both the additions and the polling, and still takes one fence and no relay.
//
// Why it is correct, in the terms of the PTX memory model
//
// Let W be a write before the barrier by any thread of block A, and R a read after it by any thread
// of block B. Let C be the counter in A's row and B's column.
//  1. W precedes A's addition to C in causality order, through A's first block barrier.
//  2. That addition is a release at GPU scope. Every write to C is an atomic addition at that
//     scope, so the addition precedes, in observation order, any read of its value or a later one.
//  3. B leaves only after a thread of its own has read from C a value that completes the round,
//     with an acquire pattern at GPU scope. By (5) that value includes A's addition, which
//     therefore synchronises with the read.
//  4. That read precedes R in causality order, through B's second block barrier. The order is
//     transitive, so R sees W; and by the same chain no read before the barrier sees a later write.
//  5. A block also waits for every counter that it adds to. So no counter gets an addition for the
//     next round before this one is complete, and none completes a round without all its members.
//     A counter is then within one round of any block that polls it, so their comparison holds
//     when it wraps, as it does every 4,096 rounds.
//  6. arrive() learns the round from a read of such a counter before the block's first barrier.
//     That read follows the block's last wait and precedes its addition in causality order, so it
//     sees the last round complete and this one not. Nothing above needs the thread that adds to
//     be the one that waits.

constexpr unsigned warp = 32;
constexpr unsigned whole_warp = 0xffffffff;
constexpr unsigned round_step = 1U << 20;  // more than the blocks that any card holds
constexpr unsigned rows = 16;
constexpr unsigned columns = 4;
static_assert(rows + columns <= warp, "a lane for each counter that a block waits for");
// Where the table overtakes one counter: at about 450 blocks on an H100, and 550 on an H200.
constexpr unsigned most_blocks_on_one_counter = 512;
// Counters that are closer tend to share an L2 slice, where they wait for each other.
constexpr unsigned counter_spacing = (4096 + 128) / sizeof(unsigned);
// A first poll that comes too soon costs a round trip, and one that waits for the addition's answer
// comes late. On Hopper it follows the addition by this, plus a cycle for each block that queues at
// the counter. In a larger grid that would hold up the block that comes last.
constexpr unsigned first_poll_cycles = 72;
constexpr unsigned most_blocks_with_a_timed_poll = 200;

// With a fence that only acquires, polls can be relaxed, and do not each empty the SM's L1.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900 && \
    __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
#define GPUPROBE_ADD_ORDER "release"
#define GPUPROBE_POLL_ORDER "relaxed"
#define GPUPROBE_ACQUIRE_FENCE "fence.acquire.gpu;"
constexpr bool times_first_poll = __CUDA_ARCH__ == 900;
#else
#define GPUPROBE_ADD_ORDER "acq_rel"
#define GPUPROBE_POLL_ORDER "acquire"
#define GPUPROBE_ACQUIRE_FENCE ""
constexpr bool times_first_poll = false;
#endif

__device__ __forceinline__ unsigned add(unsigned* counter, unsigned amount) {
  unsigned before;
  asm volatile("atom.add." GPUPROBE_ADD_ORDER ".gpu.global.u32 %0, [%1], %2;"
               : "=r"(before)
               : "l"(__cvta_generic_to_global(counter)), "r"(amount)
               : "memory");
  return before;
}

__device__ __forceinline__ unsigned poll(const unsigned* counter) {
  unsigned value;
  asm volatile("ld." GPUPROBE_POLL_ORDER ".gpu.global.u32 %0, [%1];"
               : "=r"(value)
               : "l"(__cvta_generic_to_global(counter))
               : "memory");
  return value;
}

// Completes the acquire pattern that this thread's last add() or poll() began.
__device__ __forceinline__ void acquire() {
  asm volatile(GPUPROBE_ACQUIRE_FENCE ::: "memory");
}

#undef GPUPROBE_ADD_ORDER
#undef GPUPROBE_POLL_ORDER
#undef GPUPROBE_ACQUIRE_FENCE

// An addition that the thread does not wait for.
__device__ __forceinline__ void send(unsigned* counter, unsigned amount) {
  asm volatile("red.add.release.gpu.global.u32 [%0], %1;" ::"l"(__cvta_generic_to_global(counter)),
               "r"(amount)
               : "memory");
}

// A read that orders nothing.
__device__ __forceinline__ unsigned peek(const unsigned* counter) {
  unsigned value;
  asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];"
               : "=r"(value)
               : "l"(__cvta_generic_to_global(counter))
               : "memory");
  return value;
}

__device__ __forceinline__ void pause(unsigned cycles) {
  const auto now = [] {
    unsigned time;
    asm volatile("mov.u32 %0, %%clock;" : "=r"(time)::"memory");
    return time;
  };
  const unsigned began = now();
  while (now() - began < cycles) {
  }
}

// In place of a timeout. Such a wait is quicker for having no count, timer or vote.
struct Forever {};

template <class Done>
__device__ __forceinline__ bool spin_until(Done done, Forever) {
#pragma unroll 1
  while (!done()) {
  }
  return true;
}

// Spins until `done()`, or gives up. Only a long wait looks at the timer.
template <class Done>
__device__ __forceinline__ bool spin_until(Done done, unsigned long long timeout_ns) {
  constexpr int polls_between_looks = 256;
  unsigned long long began = 0;
  for (;;) {
#pragma unroll 1
    for (int i = 0; i < polls_between_looks; ++i) {
      if (done()) return true;
    }
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    if (began == 0) began = now;
    if (now - began >= timeout_ns) return false;
  }
}

// A block's second barrier, which tells its threads whether the wait ended in time.
__device__ __forceinline__ bool leave(bool, Forever) {
  __syncthreads();
  return true;
}

__device__ __forceinline__ bool leave(bool met, unsigned long long) {
  return __syncthreads_and(met) != 0;
}

// The calling thread's place, in a grid of any shape.
struct Place {
  unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  unsigned threads = blockDim.x * blockDim.y * blockDim.z;
  unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  unsigned blocks = gridDim.x * gridDim.y * gridDim.z;

  __device__ bool has_one_counter() const {
    return blocks <= most_blocks_on_one_counter || threads < warp;
  }
};

// What one member adds: the first makes up the round's total.
__device__ __forceinline__ unsigned share(bool first, unsigned members) {
  return first ? round_step - (members - 1) : 1;
}

__device__ __forceinline__ unsigned end_of_round(unsigned count) {
  return (count & ~(round_step - 1)) + round_step;
}

// For two values of a counter that the block adds to, which are at most one round apart.
__device__ __forceinline__ bool rounds_differ(unsigned before, unsigned now) {
  return ((before ^ now) & round_step) != 0;
}

// For one thread of each block.
template <class Timeout>
__device__ __forceinline__ bool meet_at_counter(unsigned* counter, Place place, Timeout timeout) {
  const unsigned amount = share(place.block == 0, place.blocks);
  const unsigned before = add(counter, amount);
  bool last = false;
  if (times_first_poll && place.blocks <= most_blocks_with_a_timed_poll) {
    pause(first_poll_cycles + place.blocks);
  } else {
    last = rounds_differ(before, before + amount);
  }
  const bool met =
      last || spin_until([=] { return rounds_differ(before, poll(counter)); }, timeout);
  acquire();
  return met;
}

// One lane's part of the table. A warp's first lanes have the block's row, and the next its column.
struct TableLane {
  __device__ TableLane(unsigned* state, unsigned own_lane, Place place)
      : lane(own_lane), column(place.block / rows % columns) {
    const unsigned row = place.block % rows;
    const unsigned index =
        adds() ? row * columns + lane : (lane - columns) % rows * columns + column;
    counter = state + (1 + index) * counter_spacing;
    amount = share(place.block < rows, (place.blocks - row + rows - 1) / rows);
  }

  __device__ bool adds() const { return lane < columns; }

  // For the whole warp. Lane 0 gives a value that its counter had during this round.
  template <class Timeout>
  __device__ __forceinline__ bool wait(unsigned before, Timeout timeout) const {
    const unsigned goal = end_of_round(__shfl_sync(whole_warp, before, 0));
    const auto complete = [&] { return static_cast<int>(poll(counter) - goal) >= 0; };
    // Polls delay the additions that they wait for, so one counter is watched until it is complete.
    // By then most of the others are too.
    bool met = lane != column || spin_until(complete, timeout);
    __syncwarp();
    if (met && lane < columns + rows) met = spin_until(complete, timeout);
    acquire();
    return met;
  }

  unsigned lane;
  unsigned column;
  unsigned* counter;
  unsigned amount;
};

// What lies between a block's two barriers. Only its first warp has a part in it.
template <class Timeout>
__device__ __forceinline__ bool meet(unsigned* state, Place place, Timeout timeout) {
  // Written so that the thread at the one counter passes a single branch.
  if ((place.thread | !place.has_one_counter()) == 0) return meet_at_counter(state, place, timeout);
  if (place.thread >= (place.has_one_counter() ? 0 : warp)) return true;
  const TableLane own(state, place.thread, place);
  return own.wait(own.adds() ? add(own.counter, own.amount) : 0, timeout);
}

template <class Timeout>
__device__ __forceinline__ bool sync(unsigned* state, Timeout timeout) {
  __syncthreads();
  return leave(meet(state, Place{}, timeout), timeout);
}

// Before the block arrives: a value that tells the round.
__device__ __forceinline__ unsigned peek_at_round(unsigned* state, Place place) {
  return peek(place.has_one_counter() ? state : TableLane(state, 0, place).counter);
}

// The calling thread's lane in the block's `nth` whole warp from the end, or in its first if it has
// fewer. In any other warp it is 32 or more.
__device__ __forceinline__ unsigned lane_from_the_end(unsigned nth, Place place) {
  const unsigned warps = place.threads / warp;
  return place.thread - (warps < nth ? 0 : warps - nth) * warp;
}

// The release holds up its warp, and so does a poll. With a warp for each, the work between
// arrive() and wait() is delayed by the longer and not by both. They count from the end, where
// they cost a block of 1,024 busy threads a fifth less than at the start.
constexpr unsigned releasing_warp = 1;
constexpr unsigned polling_warp = 2;

__device__ __forceinline__ unsigned arrive(unsigned* state) {
  const Place place;
  const bool polls = lane_from_the_end(polling_warp, place) == 0;
  const unsigned before = polls ? peek_at_round(state, place) : 0;
  __syncthreads();
  const unsigned lane = lane_from_the_end(releasing_warp, place);
  const TableLane own(state, lane, place);
  const bool one = place.has_one_counter();
  // One instruction for both: at an address that all lanes share, ptxas would first hold a vote.
  if (lane < (one ? 1 : columns)) {
    send(one ? state : own.counter, one ? share(place.block == 0, place.blocks) : own.amount);
  }
  return before;
}

template <class Timeout>
__device__ __forceinline__ bool wait(unsigned* state, unsigned before, Timeout timeout) {
  const Place place;
  bool met = true;
  const unsigned lane = lane_from_the_end(polling_warp, place);
  if (lane < warp) {
    if (!place.has_one_counter()) {
      met = TableLane(state, lane, place).wait(before, timeout);
    } else if (lane == 0) {
      met = spin_until([=] { return rounds_differ(before, poll(state)); }, timeout);
      acquire();
    }
  }
  return leave(met, timeout);
}

// How a reduction works
//
// Each block combines its threads' values, and then every block combines those totals, in an order
// that depends on nothing but the launch's shape. The totals take turns in two buffers, by the
// round. A buffer is written again only after a later barrier, which its readers reached when they
// had finished with it.
//
// A large grid stores its totals, meets, and reads them. A small one exchanges them while it meets,
// in another warp, and so cannot rely on the barrier to order them. Instead each 32 bits of a total
// share one atomic 64-bit word with the round's number, and a reader polls until that is right.
// Polls of those words would hold up the stores to them, so they begin only when a second counter,
// which orders nothing, hints that all blocks are about to store.
//
// The number wraps, so no word may keep one for 4,096 rounds, not even a word that the present grid
// or type leaves unused. These rounds therefore have a counter that sync() does not advance, and in
// each of them block 0 renews one unused word, which takes it through all in 2,048 rounds.

constexpr unsigned most_blocks_with_tags = 320;
constexpr unsigned tagged_words = 1024;  // in each buffer
static_assert(2 * most_blocks_with_tags <= tagged_words, "two words for a 64-bit total");
static_assert(2 * tagged_words <= ~0U / round_step, "every word is renewed before its tag recurs");
constexpr unsigned most_blocks_in_a_reduction = 8192;  // 256 SMs of 32 blocks
constexpr unsigned batch = 5;  // a lane's loads in flight: enough for a block on each of 160 SMs

// What reductions keep in the space after each counter. Polls of tagged words are spread likewise.
struct alignas(128) Cell {
  static constexpr unsigned words = tagged_words / (rows * columns);
  static constexpr unsigned totals = most_blocks_in_a_reduction / (rows * columns);

  unsigned barrier_counter[64];  // somewhere in here: cells start at or before the state
  unsigned reduction_counter[64];
  unsigned long long tagged[2][words];
  unsigned long long plain[2][totals];
  unsigned unused[counter_spacing - 128 - 4 * (words + totals)];
};
static_assert(sizeof(Cell) == counter_spacing * sizeof(unsigned), "a cell for each counter");

__device__ __forceinline__ Cell* cells_of(unsigned* state) {
  const auto misalignment = reinterpret_cast<unsigned long long>(state) % alignof(Cell);
  return reinterpret_cast<Cell*>(reinterpret_cast<char*>(state) - misalignment);
}

__device__ __forceinline__ unsigned buffer_of(unsigned count) {
  return count / round_step % 2;
}

// neutral() gives a value that leaves the result as it is, from any one of the operands.
struct Sum {
  template <class T>
  __device__ static T neutral(T) {
    return 0;
  }
  template <class T>
  __device__ static T of(T a, T b) {
    return a + b;
  }
};

template <bool largest>
struct Extreme {
  template <class T>
  __device__ static T neutral(T operand) {
    return operand;
  }
  template <class T>
  __device__ static T of(T a, T b) {
    return (a < b) == largest ? b : a;
  }
  __device__ static float of(float a, float b) { return largest ? fmaxf(a, b) : fminf(a, b); }
  __device__ static double of(double a, double b) { return largest ? fmax(a, b) : fmin(a, b); }
};

template <class T>
struct Staging {
  static constexpr unsigned size = 256;
  T values[size];
  T result[warp];  // one for each lane
};

template <class T>
__device__ __forceinline__ Staging<T>& staging() {
  __shared__ Staging<T> memory;
  return memory;
}

// Combines each run of `width` lanes into its first. Only `lanes` lanes have a value.
template <class Op, unsigned width, class T>
__device__ __forceinline__ T combine_lanes(T value, unsigned lane, unsigned lanes) {
#pragma unroll
  for (unsigned step = width / 2; step > 0; step /= 2) {
    const T other = __shfl_down_sync(whole_warp, value, step);
    if (lane + step < lanes) value = Op::of(value, other);
  }
  return value;
}

// Hands a block's values to its first warp, with as little as can be before the block's barrier.
template <class Op, class T>
__device__ __forceinline__ void stage(T value, Place place) {
  if (place.threads <= Staging<T>::size) {
    staging<T>().values[place.thread] = value;
  } else {
    value = combine_lanes<Op, 4>(value, place.thread, place.threads);
    if (place.thread % 4 == 0) staging<T>().values[place.thread / 4] = value;
  }
  __syncthreads();
}

// For the first warp, after stage(). Lane 0 gets the total.
template <class Op, class T>
__device__ __forceinline__ T block_total(Place place) {
  constexpr unsigned size = Staging<T>::size;
  const unsigned count = place.threads <= size ? place.threads : (place.threads + 3) / 4;
  const T* const values = staging<T>().values;
  T total = values[place.thread];
#pragma unroll
  for (unsigned first = warp; first < size; first += warp) {
    const unsigned i = first + place.thread;
    total = Op::of(total, i < count ? values[i] : Op::neutral(values[place.thread]));
  }
  return combine_lanes<Op, warp>(total, place.thread, count);
}

// The tagged words of one round.
template <class T>
class Exchange {
 public:
  // `count` is a value that the counter has in this round, before it is complete.
  __device__ Exchange(Cell* cells, unsigned count) : cells_(cells), count_(count) {}

  __device__ __forceinline__ void publish(T total, Place place) const {
    const Tagged tagged = with_tags(total);
    for (unsigned i = 0; i < parts; ++i) store(word(place.block * parts) + i, tagged.words[i]);
  }

  __device__ __forceinline__ void renew_one(Place place) const {
    const unsigned index = count_ / round_step / 2 % tagged_words;
    if (index >= place.blocks * parts) store(word(index), with_tags(0).words[0]);
  }

  // For a whole warp. Each lane gets the total of its share of the blocks.
  template <class Op>
  __device__ __forceinline__ T gather(const unsigned* hint, T neutral, Place place) const {
    T result = neutral;
#pragma unroll 1
    for (unsigned first = place.thread; first < place.blocks; first += batch * warp) {
      const Word* const origin = word(first * parts);
      Tagged seen[batch];
      for (Tagged& tagged : seen) tagged = with_tags(neutral);
      const auto all_there = [&] {
#pragma unroll
        for (unsigned i = 0; i < batch; ++i) {
          const Word* const at = origin + (word(i * warp * parts) - word(0));
          load_if(first + i * warp < place.blocks, at, seen[i]);
        }
        unsigned stale = 0;
        for (const Tagged& tagged : seen) {
          for (const Word one : tagged.words) stale |= static_cast<unsigned>(one >> 32) ^ tag();
        }
        return stale == 0;
      };
      if (first < warp) spin_until([&] { return rounds_differ(count_, peek(hint)); }, Forever{});
      spin_until(all_there, Forever{});
      for (const Tagged& tagged : seen) result = Op::of(result, without_tags(tagged));
    }
    return result;
  }

 private:
  using Word = unsigned long long;
  static constexpr unsigned parts = sizeof(T) / sizeof(unsigned);

  struct Tagged {
    Word words[parts];
  };

  // Not 0 in the first round, since a new state is zeroed.
  __device__ unsigned tag() const {
    return end_of_round(count_);
  }

  __device__ Tagged with_tags(T total) const {
    unsigned halves[parts];
    memcpy(halves, &total, sizeof total);
    Tagged tagged;
    for (unsigned i = 0; i < parts; ++i) tagged.words[i] = Word{tag()} << 32 | halves[i];
    return tagged;
  }

  __device__ static T without_tags(const Tagged& tagged) {
    unsigned halves[parts];
    for (unsigned i = 0; i < parts; ++i) halves[i] = static_cast<unsigned>(tagged.words[i]);
    T total;
    memcpy(&total, halves, sizeof total);
    return total;
  }

  __device__ Word* word(unsigned index) const {
    return &cells_[index / Cell::words].tagged[buffer_of(count_)][index % Cell::words];
  }

  __device__ __forceinline__ static void store(Word* at, Word value) {
    asm volatile("st.relaxed.gpu.global.b64 [%0], %1;" ::"l"(__cvta_generic_to_global(at)),
                 "l"(value)
                 : "memory");
  }

  // Each element of a vector is atomic, and no more is needed. The test is inside the assembly so
  // that the compiler adds no moves, which would wait for one load before the next is sent.
  __device__ __forceinline__ static void load_if(bool wanted, const Word* at, Tagged& tagged) {
    const auto address = __cvta_generic_to_global(at);
    if constexpr (parts == 1) {
      asm volatile("{.reg .pred p; setp.ne.b32 p, %2, 0; @p ld.relaxed.gpu.global.b64 %0, [%1];}"
                   : "+l"(tagged.words[0])
                   : "l"(address), "r"(int{wanted})
                   : "memory");
    } else {
      asm volatile(
          "{.reg .pred p; setp.ne.b32 p, %3, 0; @p ld.relaxed.gpu.global.v2.b64 {%0, %1}, [%2];}"
          : "+l"(tagged.words[0]), "+l"(tagged.words[1])
          : "l"(address), "r"(int{wanted})
          : "memory");
    }
  }

  Cell* cells_;
  unsigned count_;
};

__device__ __forceinline__ void send_hint(unsigned* hint, unsigned amount) {
  asm volatile("red.add.relaxed.gpu.global.u32 [%0], %1;" ::"l"(__cvta_generic_to_global(hint)),
               "r"(amount)
               : "memory");
}

// These two leave the result in the staging area, for a block barrier to hand out.
template <class Op, class T>
__device__ __forceinline__ void reduce_while_meeting(unsigned* state, T value, Place place) {
  Cell* const cells = cells_of(state);
  unsigned* const counter = cells[rows * columns].reduction_counter;
  unsigned* const hint = cells[rows * columns - 1].reduction_counter;
  const bool exchanges = place.thread < warp;
  const unsigned count = exchanges ? peek(counter) : 0;
  stage<Op>(value, place);
  if (place.thread == (place.threads > warp ? warp : 0)) {  // another warp's job, if there is one
    send_hint(hint, share(place.block == 0, place.blocks));
  }
  if (exchanges) {
    const Exchange<T> exchange(cells, count);
    const T total = block_total<Op, T>(place);
    if (place.thread == 0) exchange.publish(total, place);
    T result = exchange.template gather<Op>(hint, Op::neutral(value), place);
#pragma unroll
    for (unsigned step = warp / 2; step > 0; step /= 2) {
      result = Op::of(result, __shfl_xor_sync(whole_warp, result, step));
    }
    staging<T>().result[place.thread] = result;
    if (place.thread == 0 && place.block == 0) exchange.renew_one(place);
  }
  if (place.thread == place.threads - 1) meet_at_counter(counter, place, Forever{});
}

template <class Op, class T>
__device__ __forceinline__ void reduce_after_meeting(unsigned* state, T value, Place place) {
  constexpr unsigned width = 16 / sizeof(T);
  struct alignas(16) Vector {
    T totals[width];
  };
  if (place.blocks > most_blocks_in_a_reduction) __trap();
  const unsigned count = place.thread < warp ? peek_at_round(state, place) : 0;
  const auto total_of = [&](unsigned block) {
    auto* const totals = cells_of(state)[block / Cell::totals].plain[buffer_of(count)];
    return reinterpret_cast<T*>(totals) + block % Cell::totals;
  };
  stage<Op>(value, place);
  if (place.thread >= warp) return;
  const T total = block_total<Op, T>(place);
  if (place.thread == 0) *total_of(place.block) = total;
  __syncwarp();
  meet(state, place, Forever{});
  __syncwarp();

  const unsigned lanes = place.threads < warp ? place.threads : warp;
  const unsigned stride = lanes * width;
  T result = Op::neutral(value);
#pragma unroll 1
  for (unsigned start = 0; start < place.blocks; start += batch * stride) {
    const unsigned first = start + place.thread * width;
    Vector vectors[batch];
#pragma unroll
    for (unsigned i = 0; i < batch; ++i) {
      const unsigned block = first + i * stride;
      vectors[i] = *reinterpret_cast<Vector*>(total_of(block < place.blocks ? block : 0));
    }
    __syncwarp();  // or the compiler waits for each load in turn, to save registers
#pragma unroll
    for (unsigned i = batch; i-- > 0;) {
#pragma unroll
      for (unsigned j = 0; j < width; ++j) {
        if (first + i * stride + j < place.blocks) result = Op::of(result, vectors[i].totals[j]);
      }
    }
  }
  result = combine_lanes<Op, warp>(result, place.thread, lanes);
  staging<T>().result[place.thread] = __shfl_sync(whole_warp, result, 0);
}

template <class Op, class T>
__device__ __forceinline__ T reduce(unsigned* state, T value) {
  static_assert(sizeof(T) == 4 || sizeof(T) == 8,
                "a grid reduces float, double, and integers of 32 or 64 bits");
  const Place place;
  if (place.blocks <= most_blocks_with_tags && place.threads >= warp) {
    reduce_while_meeting<Op>(state, value, place);
  } else {
    reduce_after_meeting<Op>(state, value, place);
  }
  __syncthreads();
  return staging<T>().result[place.thread % warp];
}

#ifndef __CUDACC_RTC__
inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  throw Error(ErrorCode::cuda, std::string(cudaGetErrorString(status)) + " while " + doing);
}
#endif

}  // namespace detail::grid_barrier
/// @endcond

/// Makes all blocks of a grid wait for each other. Pass it to a kernel by value, and copy it
/// freely.
///
/// All blocks must be on the card at once: launch with launch_co_resident(), or cooperatively in
/// some other way. One state serves any number of launches of any shapes, but one at a time.
class GridBarrier {
 public:
  /// The device memory that a barrier needs, for any grid.
  static constexpr size_t state_bytes =
      (detail::grid_barrier::rows * detail::grid_barrier::columns + 1) *
      detail::grid_barrier::counter_spacing * sizeof(unsigned);

  /// A barrier on the caller's device memory: `state_bytes` of it, aligned to 4 bytes, and zeroed
  /// once before its first use. GridBarrierState provides such memory.
  __host__ __device__ explicit GridBarrier(void* state) : state_(static_cast<unsigned*>(state)) {}

  /// Waits until every thread of the grid has called it. Whatever any thread wrote before, all
  /// threads see afterwards. Like `__syncthreads()`, it must be reached by the whole block.
  __device__ __forceinline__ void sync() const {
    detail::grid_barrier::sync(state_, detail::grid_barrier::Forever{});
  }

  /// The same, but gives up after waiting at least `timeout_ns` nanoseconds.
  /// @return Whether all blocks arrived; the same in all threads of a block. After `false` nothing
  /// is ordered: leave the kernel, and zero the state before it is used again. Blocks that got
  /// `true` time out at their next barrier.
  [[nodiscard]] __device__ __forceinline__ bool sync_for(unsigned long long timeout_ns) const {
    return detail::grid_barrier::sync(state_, timeout_ns);
  }

  /// What a thread's arrive() hands to its wait().
  class ArrivalToken {
    friend GridBarrier;
    __device__ explicit ArrivalToken(unsigned count) : count_(count) {}
    unsigned count_;
  };

  /// The first half of sync(): says that this block has arrived, and does not wait for the others.
  /// The whole block must call it, and then wait() before any other call on this state.
  [[nodiscard]] __device__ __forceinline__ ArrivalToken arrive() const {
    return ArrivalToken(detail::grid_barrier::arrive(state_));
  }

  /// The second half: waits until every block has arrived. Whatever any thread wrote before its
  /// arrive(), all threads see afterwards. It must be reached by the whole block.
  /// @param token What this thread's last arrive() returned.
  __device__ __forceinline__ void wait(ArrivalToken token) const {
    detail::grid_barrier::wait(state_, token.count_, detail::grid_barrier::Forever{});
  }

  /// The same, but gives up as sync_for() does.
  [[nodiscard]] __device__ __forceinline__ bool wait_for(ArrivalToken token,
                                                         unsigned long long timeout_ns) const {
    return detail::grid_barrier::wait(state_, token.count_, timeout_ns);
  }

  /// A sync() that gives every thread the sum of all threads' values. The order of the additions
  /// depends only on the shape of the launch, so a floating-point sum has the same bits in every
  /// thread and in every run. All blocks must make the same call, with the same type.
  /// @tparam T `float`, `double`, or an integer of 32 or 64 bits.
  template <class T>
  [[nodiscard]] __device__ __forceinline__ T sync_sum(T value) const {
    return detail::grid_barrier::reduce<detail::grid_barrier::Sum>(state_, value);
  }

  /// The same for the largest value. As with `fmax()`, it is a NaN only if all values are.
  template <class T>
  [[nodiscard]] __device__ __forceinline__ T sync_max(T value) const {
    return detail::grid_barrier::reduce<detail::grid_barrier::Extreme<true>>(state_, value);
  }

  /// The same for the smallest value.
  template <class T>
  [[nodiscard]] __device__ __forceinline__ T sync_min(T value) const {
    return detail::grid_barrier::reduce<detail::grid_barrier::Extreme<false>>(state_, value);
  }

 private:
  unsigned* state_;
};

#ifndef __CUDACC_RTC__

/// Owns the device memory of one GridBarrier, on the device that was current when it was made.
class GridBarrierState {
 public:
  /// Allocates the state and zeroes it in `stream`, which should be that of the first launch.
  /// @throws Error for a CUDA failure.
  explicit GridBarrierState(cudaStream_t stream = nullptr) {
    void* memory = nullptr;
    detail::grid_barrier::check(cudaMalloc(&memory, GridBarrier::state_bytes),
                                "allocating a grid barrier's state");
    memory_.reset(memory);
    reset(stream);
  }

  /// The barrier to pass to kernels. It is valid while this state, or one moved from it, lives.
  [[nodiscard]] GridBarrier barrier() const { return GridBarrier(memory_.get()); }

  /// Zeroes the state in `stream`. Only a barrier that timed out needs this.
  /// @throws Error for a CUDA failure.
  void reset(cudaStream_t stream = nullptr) {
    detail::grid_barrier::check(cudaMemsetAsync(memory_.get(), 0, GridBarrier::state_bytes, stream),
                                "zeroing a grid barrier's state");
  }

 private:
  std::unique_ptr<void, cudaError_t (*)(void*)> memory_{nullptr, cudaFree};
};

/// The most blocks of this kernel that the current device holds at once.
/// @param kernel A `__global__` function.
/// @param block The threads of a block.
/// @param shared_bytes A block's dynamic shared memory.
/// @throws Error for a CUDA failure.
template <class... Parameters>
[[nodiscard]] int max_co_resident_blocks(void (*kernel)(Parameters...), dim3 block,
                                         std::size_t shared_bytes = 0) {
  using detail::grid_barrier::check;
  const double threads = static_cast<double>(block.x) * block.y * block.z;
  if (threads < 1 || threads > 1024) return 0;
  int device = 0;
  int sms = 0;
  int blocks_per_sm = 0;
  check(cudaGetDevice(&device), "finding the current device");
  check(cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device), "counting the SMs");
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, kernel,
                                                      static_cast<int>(threads), shared_bytes),
        "reading a kernel's occupancy");
  return sms * blocks_per_sm;
}

namespace detail::grid_barrier {

// The end of a message, for a kernel of which not one block fits. Empty if the cause is unknown.
template <class Kernel>
std::string why_none_fits(Kernel* kernel, dim3 block, std::size_t shared_bytes) {
  cudaFuncAttributes limits = {};
  int device = 0;
  int most_shared = 0;
  check(cudaFuncGetAttributes(&limits, kernel), "reading a kernel's limits");
  check(cudaGetDevice(&device), "finding the current device");
  check(cudaDeviceGetAttribute(&most_shared, cudaDevAttrMaxSharedMemoryPerBlockOptin, device),
        "reading the card's limits");
  if (static_cast<double>(block.x) * block.y * block.z > limits.maxThreadsPerBlock) {
    return ", since a block of this kernel has at most " +
           std::to_string(limits.maxThreadsPerBlock) + " threads";
  }
  if (shared_bytes <= static_cast<std::size_t>(limits.maxDynamicSharedSizeBytes)) return "";
  const std::size_t room = static_cast<std::size_t>(most_shared) - limits.sharedSizeBytes;
  const std::string asked =
      ", since " + std::to_string(shared_bytes) + " bytes of dynamic shared memory ";
  if (shared_bytes > room) return asked + "are more than the card's " + std::to_string(room);
  return asked +
         "need an opt-in: call cudaFuncSetAttribute() with "
         "cudaFuncAttributeMaxDynamicSharedMemorySize first";
}

}  // namespace detail::grid_barrier

/// Launches `kernel<<<grid, block, shared_bytes, stream>>>(arguments...)` cooperatively, so that
/// all its blocks are on the card at once. It does not wait for the kernel.
/// @throws Error with `invalid_argument` for a grid that cannot be co-resident, and a message that
/// names the largest that can, or why no block fits; with `cuda` for a CUDA failure.
template <class... Parameters, class... Arguments>
void launch_co_resident(void (*kernel)(Parameters...), dim3 grid, dim3 block,
                        std::size_t shared_bytes, cudaStream_t stream, Arguments&&... arguments) {
  const int most = max_co_resident_blocks(kernel, block, shared_bytes);
  const double blocks = static_cast<double>(grid.x) * grid.y * grid.z;
  if (blocks < 1 || blocks > most) {
    const auto text = [](dim3 size) {
      return std::to_string(size.x) + "x" + std::to_string(size.y) + "x" + std::to_string(size.z);
    };
    throw Error(
        ErrorCode::invalid_argument,
        "a grid of " + text(grid) + " blocks of " + text(block) +
            " threads cannot be co-resident; the largest that fits has " + std::to_string(most) +
            " blocks" +
            (most == 0 ? detail::grid_barrier::why_none_fits(kernel, block, shared_bytes) : ""));
  }
  cudaLaunchAttribute cooperative = {};
  cooperative.id = cudaLaunchAttributeCooperative;
  cooperative.val.cooperative = 1;
  const cudaLaunchConfig_t config = {grid, block, shared_bytes, stream, &cooperative, 1};
  detail::grid_barrier::check(
      cudaLaunchKernelEx(&config, kernel, std::forward<Arguments>(arguments)...),
      "launching a co-resident grid");
}

#endif  // __CUDACC_RTC__

}  // namespace gpuprobe
