// Small kernels that look at the card itself: its clock, its timer, and who else is on it.
#pragma once

#include "measure/disturbance.hpp"
#include "measure/gpu.hpp"

namespace gpuprobe {

// Loads these kernels, and returns the architecture that they were compiled for.
int load_checks();

double measure_timer_tick(const Gpu& gpu);

// The numbers of the SMs that the context's kernels run on, rising. Empty if other work hid some.
std::vector<int> find_sms(const Gpu& gpu);

// Enqueues a wait, for the host to get ahead. Its start goes to the record, if there is one.
void hold_stream(const Gpu& gpu, double microseconds, SampleRecord* record = nullptr);

// Keeps the card busy for a millisecond.
void keep_busy(const Gpu& gpu);

// Whether another process is taking turns on the card. It watches for longer than a time slice,
// and is for figures that cannot notice that themselves.
bool time_sliced(const Gpu& gpu);

// Whether a copy engine is at work, for anyone. It takes a quarter of a millisecond, and
// empties L2.
bool copies_seen(const Gpu& gpu);

// One of its checks, for a batch to carry, with a zeroed record. A shorter wait than the usual one
// finds only quicker copies.
u64 copy_check_ns(const Gpu& gpu);
void enqueue_copy_check(const Gpu& gpu, u64 wait_ns, SampleRecord* record);
CopyCheck read_copy_check(const SampleRecord& record);

// An occupancy check reports to so many zeroed records. The first holds the clock.
inline constexpr int check_records = 2;

// Its spin, in nanoseconds, which gives the host time to enqueue the grid. The spin starts among
// the last blocks of another stream's kernel, and if those end as it does, the grid is not late. So
// the checks on either side of a figure's samples differ in length.
enum class Spin : std::uint16_t { brief = 10'000, usual = 30'000, lengthy = 60'000 };

// Enqueues one and gives the host's times; read_check() adds the card's, from a copy of its
// records. Under a tool the grid would always be late, and takes tens of milliseconds, so it is
// left out and nothing is seen.
OccupancyCheck enqueue_check(const Gpu& gpu, SampleRecord* records, Spin length);
void read_check(const SampleRecord* records, OccupancyCheck& check);

}  // namespace gpuprobe
