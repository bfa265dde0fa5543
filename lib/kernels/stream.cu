#include <algorithm>
#include <array>

#include "cuda/launch.cuh"
#include "kernels/checksum.cuh"
#include "kernels/stream.hpp"
#include "kernels/words.cuh"
#include "measure/trials.hpp"
#include "support/require.hpp"

namespace gpuprobe::kernels {
namespace {

// Cache hints, L2 prefetches and bulk asynchronous copies gained nothing over these plain kernels
// on an H100. Writes hardly care about their shape; reads and copies choose theirs on the card.
constexpr int read_threads = 512;
constexpr int check_loads = 8;
constexpr int write_threads = 512;
constexpr int write_stores = 2;
constexpr int pass_threads = 256;
constexpr int pass_loads = tile_bytes / word_bytes / pass_threads;

// Isolates DRAM reads. The checksum keeps the compiler from dropping the loads. Two streams far
// apart gain 0.4% on an H100 when little more than enough is in flight; three or four gain less.
template <int loads>
__global__ void __launch_bounds__(1024)
    read_kernel(const uint4* data, u64 words, bool two_streams, WaveTimer timer) {
  timer.enter();
  const u32 tile = blockDim.x * loads;
  const u32 in_turns = blockIdx.x % 2 * ((gridDim.x + 1) / 2) + blockIdx.x / 2;
  const u64 first = u64{two_streams ? in_turns : blockIdx.x} * tile;
  u32 sum = 0;
  if (first + tile <= words) {
    sum = sum_tile<loads, Route::through_l1>(data + first, blockDim.x);
  } else {
    for (u64 i = first + threadIdx.x; i < words; i += blockDim.x) sum += sum_of(data[i]);
  }
  add_to_checksum(timer.record, sum);
  timer.leave();
}

// Isolates writes. Whole sectors are written, so that none has to be read first. A grid of more
// blocks than there are tiles goes over the data again.
__global__ void __launch_bounds__(write_threads)
    write_kernel(uint4* data, u64 words, u32 tiles, u32 salt, WaveTimer timer) {
  timer.enter();
  const u64 tile = blockIdx.x < tiles ? blockIdx.x : blockIdx.x % tiles;
#pragma unroll
  for (int store = 0; store < write_stores; ++store) {
    const u64 i = (tile * write_stores + store) * write_threads + threadIdx.x;
    if (i < words) __stcs(data + i, pattern_word(salt + static_cast<u32>(i)));
  }
  timer.leave();
}

// With just enough bytes in flight, reads and writes stay close together, which DRAM turns around
// best.
template <int loads>
__global__ void copy_kernel(const uint4* from, uint4* to, u64 words, WaveTimer timer) {
  timer.enter();
  const u64 first = u64{blockIdx.x} * blockDim.x * loads + threadIdx.x;
  uint4 word[loads];
#pragma unroll
  for (u32 i = 0; i < loads; ++i) {
    if (first + i * blockDim.x < words) word[i] = __ldcs(from + first + i * blockDim.x);
  }
#pragma unroll
  for (u32 i = 0; i < loads; ++i) {
    if (first + i * blockDim.x < words) __stcs(to + first + i * blockDim.x, word[i]);
  }
  timer.leave();
}

__global__ void __launch_bounds__(read_threads)
    check_kernel(const uint4* data, u64 words, u32 salt, WaveTimer timer) {
  timer.enter();
  u32 sum = 0;
  u32 wrong = 0;
#pragma unroll
  for (int load = 0; load < check_loads; ++load) {
    const u64 i = (u64{blockIdx.x} * check_loads + load) * read_threads + threadIdx.x;
    const uint4 wanted = pattern_word(salt + static_cast<u32>(i));
    const uint4 word = i < words ? __ldcg(data + i) : wanted;
    sum += i < words ? sum_of(word) : 0;
    wrong += word.x != wanted.x || word.y != wanted.y || word.z != wanted.z || word.w != wanted.w;
  }
  if (wrong != 0) atomicAdd(&timer.record->extra, u64{wrong});
  add_to_checksum(timer.record, sum);
  timer.leave();
}

// A block takes several tiles where the caches would outrun the starting of blocks.
template <Route route>
__global__ void __launch_bounds__(pass_threads)
    pass_kernel(const uint4* data, u32 tiles, u32 visits, u32 visits_per_block, WaveTimer timer) {
  timer.enter();
  const u32 first = blockIdx.x * visits_per_block;
  const u32 count = min(visits_per_block, visits - first);
  u32 tile = first % tiles;
  u32 sum = 0;
  for (u32 visit = 0; visit < count; ++visit) {
    sum += sum_tile<pass_loads, route>(data + u64{tile} * (tile_bytes / word_bytes), pass_threads);
    if (++tile == tiles) tile = 0;
  }
  add_to_checksum(timer.record, sum);
  timer.leave();
}

template <class Kernel, class... Arguments>
void launch_waves(const Gpu& gpu, std::size_t items, std::size_t items_per_block, int threads,
                  SampleRecord* record, Kernel kernel, const Arguments&... arguments) {
  const WaveTimer timer{record, static_cast<u32>(gpu.facts().resident_blocks(threads))};
  cuda::launch(gpu.stream(), {(items + items_per_block - 1) / items_per_block, threads}, kernel,
               arguments..., timer);
}

template <class Choice, std::size_t count, class Launch>
Fastest<Choice> fastest(Gpu& gpu, const std::array<Choice, count>& choices, Launch launch) {
  std::size_t launched = 0;
  const Fastest<std::size_t> best = fastest_of(
      gpu, count,
      [&](std::size_t n, SampleRecord* record) { launch(choices[n], launched++, record); });
  return {choices[best.choice], best.nanoseconds, best.contended};
}

uint4* words_of(std::byte* data) {
  return reinterpret_cast<uint4*>(data);
}

}  // namespace

void load_stream(const Gpu& /*gpu*/) {
  cuda::load(read_kernel<2>, read_kernel<4>, read_kernel<8>, write_kernel, copy_kernel<1>,
             copy_kernel<2>, check_kernel, pass_kernel<Route::through_l1>,
             pass_kernel<Route::past_l1>);
}

Fastest<std::size_t> fastest_of(Gpu& gpu, std::size_t count,
                                const std::function<void(std::size_t, SampleRecord*)>& launch) {
  const Pick pick = pick_quickest(gpu.facts().repeats(10), [&] {
    gpu.pacer().checkpoint();
    // The first launch is not counted, since it finds L2 in another state.
    const Batch batch = run_batch(gpu, count + 1, [&](SampleRecord* records) {
      launch(count - 1, records);
      for (std::size_t n = 0; n < count; ++n) launch(n, ++records);
    });
    std::vector<Reading> trials;
    for (std::size_t i = 1; i <= count; ++i) {
      SampleRecord record = batch.records[i];
      start_at_end_of(batch.records[i - 1], record);
      trials.push_back(batch.reading(record.nanoseconds(), record));
    }
    return trials;
  });
  return {pick.index, pick.time, pick.contended};
}

void write_once(const Gpu& gpu, const Region& region, SampleRecord* record) {
  write_passes(gpu, region, 1, record);
}

void write_passes(const Gpu& gpu, const Region& region, u32 passes, SampleRecord* record) {
  constexpr std::size_t tile = write_threads * write_stores;
  const std::size_t tiles = round_up(region.words(), tile) / tile;
  launch_waves(gpu, tiles * passes, 1, write_threads, record, write_kernel, words_of(region.data),
               region.words(), tiles, region.salt);
}

void read_once(const Gpu& gpu, const Region& region, SampleRecord* record) {
  read_with(gpu, {4, read_threads, false}, region, record);
}

void read_with(const Gpu& gpu, const ReadShape& shape, const Region& region, SampleRecord* record) {
  launch_waves(gpu, region.words(), shape.threads * shape.loads, shape.threads, record,
               shape.loads == 2   ? read_kernel<2>
               : shape.loads == 4 ? read_kernel<4>
                                  : read_kernel<8>,
               words_of(region.data), region.words(), shape.two_streams);
}

Fastest<ReadShape> fastest_read(Gpu& gpu, const Region& region, std::size_t window_bytes) {
  constexpr std::array<ReadShape, 4> shapes = {
      {{2, 1024, true}, {2, 512, true}, {4, 512, false}, {8, 512, false}}};
  return fastest(gpu, shapes, [&](const ReadShape& shape, std::size_t n, SampleRecord* record) {
    read_with(gpu, shape, region.window(n, window_bytes), record);
  });
}

void copy_with(const Gpu& gpu, const CopyShape& shape, const Region& from, std::byte* to,
               SampleRecord* record) {
  launch_waves(gpu, from.words(), shape.threads * shape.loads, shape.threads, record,
               shape.loads == 1 ? copy_kernel<1> : copy_kernel<2>, words_of(from.data),
               words_of(to), from.words());
}

Fastest<CopyShape> fastest_copy(Gpu& gpu, const Region& from, const Region& to,
                                std::size_t window_bytes) {
  constexpr std::array<CopyShape, 7> shapes = {
      {{1, 1024}, {1, 512}, {1, 256}, {1, 128}, {2, 1024}, {2, 512}, {2, 128}}};
  return fastest(gpu, shapes, [&](const CopyShape& shape, std::size_t n, SampleRecord* record) {
    copy_with(gpu, shape, from.window(n, window_bytes), to.window(n, window_bytes).data, record);
  });
}

void check_once(const Gpu& gpu, const Region& region, SampleRecord* record) {
  launch_waves(gpu, region.words(), read_threads * check_loads, read_threads, record, check_kernel,
               words_of(region.data), region.words(), region.salt);
}

void read_passes(const Gpu& gpu, const Region& region, u32 passes, Route route,
                 SampleRecord* record) {
  const bool through_l1 = route == Route::through_l1;
  const auto tiles = static_cast<u32>(region.bytes / tile_bytes);
  const u32 per_block = through_l1 && region.bytes <= gpu.facts().l1_upper_bound() ? 8 : 1;
  launch_waves(gpu, tiles * passes, per_block, pass_threads, record,
               through_l1 ? pass_kernel<Route::through_l1> : pass_kernel<Route::past_l1>,
               words_of(region.data), tiles, tiles * passes, per_block);
}

Region fill(const Gpu& gpu, const cuda::Buffer& buffer) {
  const Region region{buffer.data(), round_down(buffer.size(), word_bytes),
                      scramble(gpu.facts().seed)};
  write_once(gpu, region, gpu.records());
  return region;
}

SampleRecord inspect(const Gpu& gpu, const Region& region) {
  return gpu.record_of([&](SampleRecord* record) { check_once(gpu, region, record); });
}

double read_rate(const SampleRecord& record, const Region& region, u32 passes) {
  verify(static_cast<u32>(record.proof) == region.checksum() * passes, "a read's checksum");
  return static_cast<double>(region.bytes) * passes / record.nanoseconds();
}

KernelFigure windowed_read(const Region& region, std::size_t window_bytes,
                           std::function<void(const Region&, SampleRecord*)> read, u32 passes) {
  return {[=, launched = std::size_t{0}](SampleRecord* record) mutable {
            read(region.window(launched++, window_bytes), record);
          },
          [=, checked = std::size_t{0}](const SampleRecord& record) mutable {
            return read_rate(record, region.window(checked++, window_bytes), passes);
          }};
}

}  // namespace gpuprobe::kernels
