#include <algorithm>

#include "cuda/launch.cuh"
#include "kernels/words.cuh"
#include "measure/marked_lines.cuh"
#include "measure/sampler.hpp"
#include "timing/evictor.hpp"

namespace gpuprobe::timing {
namespace {

constexpr u32 evict_threads = 512;
constexpr u32 evict_words = 4;  // for each thread
constexpr std::size_t evict_tile_bytes = evict_threads * evict_words * sizeof(uint4);

// Ordinary accesses do not displace persisting lines, so the first `persisting` blocks read their
// tiles as persisting too, and the last ones make those ordinary again.
__device__ __forceinline__ bool displace_persisting([[maybe_unused]] const uint4* data,
                                                    [[maybe_unused]] u32 persisting,
                                                    [[maybe_unused]] u32& sum) {
#if __CUDA_ARCH__ >= 800
  constexpr u32 tile_words = evict_threads * evict_words;
  constexpr u32 line_words = 8;
  if (blockIdx.x < persisting) {
    u64 policy;
    asm("createpolicy.fractional.L2::evict_last.b64 %0;" : "=l"(policy));
#pragma unroll
    for (u32 i = 0; i < evict_words; ++i) {
      uint4 word;
      asm("ld.global.L2::cache_hint.v4.u32 {%0, %1, %2, %3}, [%4], %5;"
          : "=r"(word.x), "=r"(word.y), "=r"(word.z), "=r"(word.w)
          : "l"(data + u64{blockIdx.x} * tile_words + i * evict_threads + threadIdx.x),
            "l"(policy));
      sum += kernels::sum_of(word);
    }
    return true;
  }
  const u32 from_end = gridDim.x - 1 - blockIdx.x;
  if (from_end < persisting && threadIdx.x < tile_words / line_words) {
    asm volatile("applypriority.global.L2::evict_normal [%0], 128;" ::"l"(
        data + u64{from_end} * tile_words + threadIdx.x * line_words));
  }
#endif
  return false;
}

// Replaces what L2 holds. The tiles that are written are spread evenly among those that are read.
__global__ void __launch_bounds__(evict_threads)
    evict_kernel(uint4* data, u32 dirty, u32 persisting, WaveTimer timer) {
  timer.enter();
  uint4* const tile = data + u64{blockIdx.x} * evict_threads * evict_words;
  u32 sum = 0;
  if (!displace_persisting(data, persisting, sum)) {
    if (blockIdx.x * 13 % Evictor::all_dirty < dirty) {
#pragma unroll
      for (u32 i = 0; i < evict_words; ++i) {
        const u32 word = i * evict_threads + threadIdx.x;
        tile[word] = kernels::pattern_word(blockIdx.x + word);
      }
    } else {
      sum = kernels::sum_tile<evict_words, kernels::Route::through_l1>(tile, evict_threads);
    }
  }
  if (sum == 0x9e3779b9) timer.record->proof = 1;  // keeps the loads
  timer.leave();
}

// Counts in `extra` the marked lines that L2 did not hold, and leaves them marked there. They lie
// far apart, since neighbouring lines leave L2 together. The first pass reads the lines halfway
// between them, to warm the code and the TLB.
__global__ void visit_marked_lines(const u32* data, u64 stride_words, SampleRecord* record) {
  if (threadIdx.x % 32 != 0) return;
  const auto line_at = [&](int pass, u32 index) {
    return data + index * stride_words + (pass == 0 ? stride_words / 2 : 0);
  };
  atomicAdd(&record->extra, u64{time_marked_lines(line_at, [] {}).became_hits});
}

void launch_eviction(const Gpu& gpu, cudaStream_t stream, DeviceSpan span, int dirty,
                     std::size_t persisting_bytes, SampleRecord* record) {
  const WaveTimer timer{record, static_cast<u32>(gpu.facts().resident_blocks(evict_threads))};
  cuda::launch(stream, {span.bytes / evict_tile_bytes, evict_threads}, evict_kernel,
               static_cast<uint4*>(span.data), dirty, persisting_bytes / evict_tile_bytes, timer);
}

}  // namespace

void load_evictor() {
  cuda::load(evict_kernel, visit_marked_lines);
}

Evictor::Evictor(Gpu& gpu, std::size_t bytes) : gpu_(gpu), buffer_(gpu.allocate(bytes)) {
  std::size_t set_aside = 0;
  // Reading just the set-aside's size leaves up to 7% of a buffer persisting on an H200.
  if (cuda::succeeded(cudaDeviceGetLimit(&set_aside, cudaLimitPersistingL2CacheSize)))
    persisting_bytes_ = std::min(set_aside + set_aside / 4, bytes / 2);
}

void Evictor::evict(int dirty, SampleRecord* record) const {
  launch_eviction(gpu_, gpu_.stream(), {buffer_.data(), buffer_.size()}, dirty, persisting_bytes_,
                  record);
}

void Evictor::read_start(cudaStream_t stream, SampleRecord* record) const {
  const std::size_t bytes = round_up(gpu_.device().l2_bytes / 4, mib);
  launch_eviction(gpu_, stream, {buffer_.data(), bytes}, 0, 0, record);
}

double Evictor::share_displaced_by(const std::function<void()>& enqueue) const {
  constexpr int in_both_halves = 32;  // blocks, so that a split L2 keeps each line twice
  // They lie in the buffer's first tenth, which has left L2 by the end of a pass.
  const u64 stride_words =
      round_down(buffer_.size() / 10 / marked_line_count, 2 * 128) / sizeof(u32);
  const auto visit = [&](std::size_t blocks, SampleRecord* record) {
    cuda::launch(gpu_.stream(), {blocks, 32 * marked_warps}, visit_marked_lines,
                 buffer_.data<const u32>(), stride_words, record);
  };
  const Batch batch = run_batch(gpu_, 2, [&](SampleRecord* records) {
    evict(0, records);
    visit(in_both_halves, records);
    enqueue();
    visit(1, records + 1);
  });
  return static_cast<double>(batch.records[1].extra) / marked_line_count;
}

double Evictor::microseconds() const {
  return static_cast<double>(buffer_.size()) / static_cast<double>(gpu_.facts().dram_bytes_in(1));
}

}  // namespace gpuprobe::timing
