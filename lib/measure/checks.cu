#include <algorithm>
#include <array>
#include <cuda/atomic>

#include "cuda/launch.cuh"
#include "measure/checks.hpp"
#include "measure/marked_lines.cuh"
#include "measure/timers.cuh"

namespace gpuprobe {
namespace {

constexpr u64 fill_deadline_ns = 60'000;
constexpr int fill_threads = 512;  // divides every SM's thread slots
constexpr int l1_watcher = 32;

// A wait from now on. It counts cycles too, in case the timer stands still.
class Wait {
 public:
  __device__ explicit Wait(u64 nanoseconds)
      : nanoseconds_(nanoseconds), began_ns_(now_ns()), began_cycles_(now_cycles()) {}

  __device__ u64 began_ns() const { return began_ns_; }
  __device__ bool goes_on() const {
    return now_ns() - began_ns_ < nanoseconds_ && now_cycles() - began_cycles_ < 8 * nanoseconds_;
  }

 private:
  u64 nanoseconds_;
  u64 began_ns_;
  u64 began_cycles_;
};

__device__ u32 own_index;  // zero, which the compiler cannot know

// Loads one word over and over, and counts how often it has left L1.
__device__ u32 count_l1_losses(u64 nanoseconds) {
  const Wait wait(nanoseconds);
  u32 index = 0;
  u32 quickest = 1U << 30;
  u32 losses = 0;
#pragma unroll 1
  while (wait.goes_on()) {
    const u64 before = now_cycles();
    index = __ldca(&own_index + index);
    if (index == ~0U) break;  // never; it waits for the load
    const auto cycles = static_cast<u32>(now_cycles() - before);
    losses += cycles > quickest + miss_cycles;
    quickest = min(quickest, cycles);
  }
  return losses;
}

// Spins from one edge of the timer to another, so that a coarse timer still gives the clock. A
// second warp, if there is one, watches L1 meanwhile.
__global__ void spin(SampleRecord* record, u64 nanoseconds) {
  if (threadIdx.x == l1_watcher) record->proof = count_l1_losses(nanoseconds);
  if (threadIdx.x != 0) return;
  constexpr u64 deadline_cycles = 50'000'000;  // in case the timer stands still
  const u64 born = now_cycles();
  const auto next_edge = [born](u64 time) {
    u64 now = now_ns();
    while (now == time && now_cycles() - born < deadline_cycles) now = now_ns();
    return now;
  };
  const u64 start = next_edge(now_ns());
  const u64 start_cycles = now_cycles();
  u64 last = start;
  u64 shortest = ~u64{0};
  u64 longest = 0;
  while (last - start < nanoseconds && now_cycles() - born < deadline_cycles) {
    const u64 now = next_edge(last);
    shortest = min(shortest, now - last);
    longest = max(longest, now - last);
    last = now;
  }
  record->clock_cycles = now_cycles() - start_cycles;
  record->clock_ns = last - start;
  record->end_ns = last;
  record->longest_gap_ns = longest;
  record->extra = shortest;
}

__global__ void hold(u64 nanoseconds, SampleRecord* record) {
  const Wait wait(nanoseconds);
  if (record != nullptr) record->inverted_start_ns = ~wait.began_ns();
  while (wait.goes_on()) {
  }
}

// Every block counts itself and keeps its thread slots until all have, or the deadline passes.
__global__ void __launch_bounds__(fill_threads) fill_card(SampleRecord* record) {
  if (threadIdx.x == 0) {
    const u64 arrival = now_ns();
    atomicMax(&record->end_ns, arrival);
    const ::cuda::atomic_ref<u64, ::cuda::thread_scope_device> arrived(record->proof);
    arrived.fetch_add(1, ::cuda::memory_order_relaxed);
    while (arrived.load(::cuda::memory_order_relaxed) < gridDim.x) {
      if (now_ns() - arrival > fill_deadline_ns) {
        record->extra = 1;
        break;
      }
      __nanosleep(200);
    }
  }
  __syncthreads();
}

// Marks its SM's bit, and keeps its thread slots for long enough that the grid must use every SM.
__global__ void __launch_bounds__(fill_threads) mark_sms(u32* bits, u32 count) {
  if (threadIdx.x == 0) {
    if (sm_id() < count) atomicOr(bits + sm_id() / 32, 1U << sm_id() % 32);
    const u64 began = now_cycles();
    while (now_cycles() - began < 20'000) __nanosleep(200);
  }
  __syncthreads();
}

// Fills L2 with ordinary lines. Streamed and copied ones are marked to go first too, and while they
// fill it, ours would wait their turn behind them. Neighbouring blocks read the same lines, so
// that a split L2 mostly keeps each twice.
__global__ void fill_l2(const uint4* data, u64 words, SampleRecord* record) {
  const u64 i = u64{blockIdx.x / 2} * blockDim.x + threadIdx.x;
  if (i < words / 2 && __ldcg(data + 2 * i).x == words) record->proof = 1;  // keeps the load
}

__device__ u32 marked_lines[marked_line_count][32];

// Isolates traffic that is not ours. Each warp fetches its lines, times them as hits, waits, and
// counts in `extra` those that have become misses.
__global__ void count_lost_lines(u64 wait_ns, SampleRecord* record) {
  if (threadIdx.x % 32 != 0) return;
  SampleTimer timer(record);
  const Wait wait(wait_ns);
  const auto line_at = [](int /*pass*/, u32 index) { return marked_lines[index]; };
  const auto pause = [&] {
    while (wait.goes_on()) timer.tick();
  };
  atomicAdd(&record->extra, u64{time_marked_lines(line_at, pause).became_misses});
  timer.finish();
}

SampleRecord watch_timer(const Gpu& gpu, u64 nanoseconds) {
  return gpu.record_of(
      [&](SampleRecord* record) { cuda::launch(gpu.stream(), {}, spin, record, nanoseconds); });
}

}  // namespace

int load_checks() {
  cuda::load(hold, fill_card, mark_sms, fill_l2, count_lost_lines);
  return cuda::attributes_of(spin).ptxVersion;
}

double measure_timer_tick(const Gpu& gpu) {
  return static_cast<double>(watch_timer(gpu, static_cast<u64>(Spin::usual)).extra);
}

std::vector<int> find_sms(const Gpu& gpu) {
  std::array<u32, sizeof(SampleRecord) / sizeof(u32)> bits{};
  constexpr int most_sms = 8 * sizeof bits;
  const auto blocks = static_cast<std::size_t>(gpu.facts().resident_blocks(fill_threads));
  gpu.zero(gpu.records(), sizeof bits);
  cuda::launch(gpu.stream(), {blocks, fill_threads}, mark_sms,
               reinterpret_cast<u32*>(gpu.records()), most_sms);
  gpu.download(bits.data(), gpu.records(), sizeof bits);
  std::vector<int> sms;
  for (int sm = 0; sm < most_sms; ++sm) {
    if ((bits[sm / 32] >> sm % 32 & 1) != 0) sms.push_back(sm);
  }
  if (static_cast<int>(sms.size()) != gpu.device().sm_count) sms.clear();
  return sms;
}

void hold_stream(const Gpu& gpu, double microseconds, SampleRecord* record) {
  cuda::launch(gpu.stream(), {}, hold, static_cast<u64>(1e3 * microseconds), record);
}

void keep_busy(const Gpu& gpu) {
  watch_timer(gpu, 1'000'000);
}

// In this time, 11 GB/s reach half of L2's sets. A display's own traffic is far less.
u64 copy_check_ns(const Gpu& gpu) {
  return std::max<u64>(20'000, gpu.device().l2_bytes / 256);
}

void enqueue_copy_check(const Gpu& gpu, u64 wait_ns, SampleRecord* record) {
  const DeviceSpan unused = gpu.memory().unused();
  const std::size_t words = std::min(unused.bytes, gpu.device().l2_bytes) / sizeof(uint4);
  cuda::launch(gpu.stream(), {words / fill_threads + 2, fill_threads}, fill_l2,
               static_cast<const uint4*>(unused.data), words, record);
  cuda::launch(gpu.stream(), {1, 32 * marked_warps}, count_lost_lines, wait_ns, record);
}

CopyCheck read_copy_check(const SampleRecord& record) {
  return {marked_line_count, static_cast<int>(record.extra), interrupted(record)};
}

bool copies_seen(const Gpu& gpu) {
  return !gpu.facts().instrumented && copies_run([&] {
    gpu.memory().wait_for_wiping();
    return read_copy_check(gpu.record_of(
        [&](SampleRecord* record) { enqueue_copy_check(gpu, copy_check_ns(gpu), record); }));
  });
}

bool time_sliced(const Gpu& gpu) {
  constexpr u64 more_than_a_slice_ns = 3'000'000;
  return takes_turns([&gpu] { return watch_timer(gpu, more_than_a_slice_ns); });
}

OccupancyCheck enqueue_check(const Gpu& gpu, SampleRecord* records, Spin length) {
  OccupancyCheck check;
  check.host_began = Clock::now();
  const bool looks = !gpu.facts().instrumented;
  cuda::launch(gpu.stream(), {1, looks ? l1_watcher + 1 : 1}, spin, records,
               static_cast<u64>(length));
  if (!looks) return check;
  const auto blocks = static_cast<std::size_t>(gpu.facts().resident_blocks(fill_threads));
  cuda::launch(gpu.stream(), {blocks, fill_threads}, fill_card, records + 1);
  check.host_enqueued = Clock::now();
  return check;
}

void read_check(const SampleRecord* records, OccupancyCheck& check) {
  check.spin_began_ns = records[0].end_ns - records[0].clock_ns;
  check.spin_ended_ns = records[0].end_ns;
  check.spin_interrupted = interrupted(records[0]);
  check.l1_emptied = records[0].proof != 0;
  check.grid_started_ns = records[1].end_ns;
  check.grid_incomplete = records[1].extra != 0;
}

}  // namespace gpuprobe
