// Kernels that stream the test pattern with a grid of many short blocks. Each only enqueues, and
// reports to a zeroed record.
#pragma once

#include "kernels/region.hpp"
#include "kernels/route.hpp"
#include "measure/gpu.hpp"
#include "measure/sampler.hpp"

namespace gpuprobe::kernels {

void load_stream(const Gpu& gpu);

void write_once(const Gpu& gpu, const Region& region, SampleRecord* record);
void write_passes(const Gpu& gpu, const Region& region, u32 passes, SampleRecord* record);

// The record's proof is the checksum. The region need not hold the pattern.
void read_once(const Gpu& gpu, const Region& region, SampleRecord* record);

template <class Choice>
struct Fastest {
  Choice choice;
  double nanoseconds;  // for one window, back to back
  bool contended;      // in too many trials, so that a figure taken with it may be too low
};

// Which of `count` ways to do the same work is fastest. `launch` enqueues the n-th.
Fastest<std::size_t> fastest_of(Gpu& gpu, std::size_t count,
                                const std::function<void(std::size_t, SampleRecord*)>& launch);

// Which shape reads fastest differs even between H100s, by up to 0.8%, so fastest_read() tries
// several on windows of a region.
struct ReadShape {
  int loads;  // in flight in each thread: 2, 4 or 8
  int threads;
  bool two_streams;  // whether blocks take turns between the two halves of the region
};
void read_with(const Gpu& gpu, const ReadShape& shape, const Region& region, SampleRecord* record);
Fastest<ReadShape> fastest_read(Gpu& gpu, const Region& region, std::size_t window_bytes);

// The shape that is best on an H100 loses 5% on an H200, so fastest_copy() tries several.
struct CopyShape {
  int loads;
  int threads;
};
void copy_with(const Gpu& gpu, const CopyShape& shape, const Region& from, std::byte* to,
               SampleRecord* record);
Fastest<CopyShape> fastest_copy(Gpu& gpu, const Region& from, const Region& to,
                                std::size_t window_bytes);

// The record's proof is the checksum, and its `extra` the words that are not the pattern's.
void check_once(const Gpu& gpu, const Region& region, SampleRecord* record);

// Reads a region of whole tiles `passes` times. Blocks start in order, so every byte is read
// again only after all the others, as by a kernel that is launched over and over.
inline constexpr std::size_t tile_bytes = 32 * kib;
void read_passes(const Gpu& gpu, const Region& region, u32 passes, Route route,
                 SampleRecord* record);

// Writes the pattern over a buffer, untimed.
Region fill(const Gpu& gpu, const cuda::Buffer& buffer);

// Waits, and gives check_once()'s record.
SampleRecord inspect(const Gpu& gpu, const Region& region);

// GB/s for a kernel that read a region `passes` times, if its checksum proves that it did.
double read_rate(const SampleRecord& record, const Region& region, u32 passes = 1);

// The figure of a kernel that reads another window of a region in each launch, so that samples
// stay short while nothing is read again before it has left the cache.
KernelFigure windowed_read(const Region& region, std::size_t window_bytes,
                           std::function<void(const Region&, SampleRecord*)> read, u32 passes = 1);

}  // namespace gpuprobe::kernels
