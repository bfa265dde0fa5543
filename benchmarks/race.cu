// Runs the library's own kernels in turn with the toolkit's best, and prints the ratios.
// Every entrant is timed alike: a batch of calls between two events, once in each round.
// Exit status: 0 when it ran, 3 for an error.
#include <cooperative_groups.h>

#include <algorithm>
#include <functional>
#include <gpuprobe/device/grid_barrier.cuh>
#include <string>

#include "bench.hpp"
#include "kernels/stream.hpp"
#include "support/require.hpp"
#include "toolkit.hpp"

namespace gpuprobe {
namespace {

struct Entrant {
  std::string name;
  std::function<void()> enqueue;
};

// Each entrant's median microseconds for one call. They take turns, so that drift hits all alike.
std::vector<double> race(cudaStream_t stream, const std::vector<Entrant>& entrants, int calls) {
  constexpr int rounds = 15;
  const cuda::Event start = cuda::make_event();
  const cuda::Event stop = cuda::make_event();
  std::vector<std::vector<double>> times(entrants.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < entrants.size(); ++i) {
      entrants[i].enqueue();  // leaves the cache as this entrant does, and the card busy
      cuda::check(cudaEventRecord(start.get(), stream), "recording an event");
      for (int call = 0; call < calls; ++call) entrants[i].enqueue();
      cuda::check(cudaEventRecord(stop.get(), stream), "recording an event");
      bench::wait(stream);
      float milliseconds = 0;
      cuda::check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "reading an event");
      times[i].push_back(milliseconds * 1e3 / calls);
    }
  }
  std::vector<double> medians(times.size());
  std::transform(times.begin(), times.end(), medians.begin(), stats::median);
  return medians;
}

// The first entrant is ours. `amount` turns microseconds into the figure to print.
void print(const std::string& event, const std::vector<Entrant>& entrants,
           const std::vector<double>& times, const char* unit,
           const std::function<double(double)>& amount) {
  for (std::size_t i = 1; i < entrants.size(); ++i) {
    std::printf("%-22s %-21s %9.2f %9.2f %-4s %6.3f\n", event.c_str(), entrants[i].name.c_str(),
                amount(times[i]), amount(times[0]), unit, times[i] / times[0]);
  }
}

void race_memory(Gpu& gpu, std::size_t bytes) {
  const bench::Memory first = bench::allocate(bytes);
  const bench::Memory second = bench::allocate(bytes);
  const bench::Memory scratch = bench::allocate(toolkit::scratch_bytes);
  const kernels::Region from{static_cast<std::byte*>(first.get()), bytes, 1};
  const kernels::Region to{static_cast<std::byte*>(second.get()), bytes, 1};
  const toolkit::Arrays arrays{static_cast<float*>(first.get()),
                               nullptr,
                               static_cast<float*>(second.get()),
                               bytes / sizeof(float),
                               scratch.get(),
                               gpu.stream()};
  const auto theirs = [&](const char* name, void (*algorithm)(const toolkit::Arrays&)) {
    return Entrant{name, [&arrays, algorithm] { algorithm(arrays); }};
  };
  const auto run = [&](const char* event, double traffic, const std::vector<Entrant>& entrants) {
    const int calls = static_cast<int>(std::max<std::size_t>(2, (std::size_t{4} << 30) / bytes));
    print(event + (", " + describe_bytes(bytes)), entrants, race(gpu.stream(), entrants, calls),
          "GB/s", [=](double microseconds) { return traffic * bytes / microseconds / 1e3; });
  };

  SampleRecord* const record = gpu.records();
  kernels::write_once(gpu, from, record);
  const kernels::ReadShape reading = kernels::fastest_read(gpu, from, bytes).choice;
  run("read", 1,
      {{"", [&] { kernels::read_with(gpu, reading, from, record); }},
       theirs("cub::DeviceReduce", toolkit::cub_sum)});
  run("write", 1,
      {{"", [&] { kernels::write_once(gpu, to, record); }},
       theirs("cudaMemsetAsync", toolkit::memset_async),
       theirs("thrust::fill", toolkit::thrust_fill)});

  const kernels::CopyShape shape = kernels::fastest_copy(gpu, from, to, bytes).choice;
  std::vector<Entrant> copiers = {
      {"", [&] { kernels::copy_with(gpu, shape, from, to.data, record); }},
      theirs("cudaMemcpyAsync", toolkit::memcpy_async)};
  if (toolkit::has_device_transform()) {
    copiers.push_back(theirs("cub::DeviceTransform", toolkit::cub_copy));
  }
  copiers.front().enqueue();
  verify(kernels::inspect(gpu, to).extra == 0, "the data that was copied");
  run("copy", 2, copiers);
}

__global__ void our_barriers(GridBarrier barrier, int rounds) {
  for (int round = 0; round < rounds; ++round) barrier.sync();
}

__global__ void their_barriers(int rounds) {
  for (int round = 0; round < rounds; ++round) cooperative_groups::this_grid().sync();
}

void race_barriers(const Gpu& gpu) {
  constexpr int threads = 128;
  constexpr int rounds = 1000;
  const cudaStream_t stream = gpu.stream();
  // A barrier's speed depends on which L2 slices hold its counters, so each call has other ones.
  constexpr int placements = 4;
  std::vector<GridBarrierState> states;
  for (int i = 0; i < placements; ++i) states.emplace_back(stream);
  int call = 0;

  const int most = std::min(max_co_resident_blocks(our_barriers, threads),
                            max_co_resident_blocks(their_barriers, threads));
  for (int wanted = gpu.device().sm_count; wanted < 2 * most; wanted *= 2) {
    const int blocks = std::min(wanted, most);
    const std::vector<Entrant> entrants = {
        {"",
         [&] {
           launch_co_resident(our_barriers, blocks, threads, 0, stream,
                              states[call++ % placements].barrier(), rounds);
         }},
        {"grid.sync()",
         [&] { launch_co_resident(their_barriers, blocks, threads, 0, stream, rounds); }}};
    print("barrier, " + std::to_string(blocks) + " blocks", entrants,
          race(stream, entrants, placements), "us",
          [](double microseconds) { return microseconds / rounds; });
  }
}

int race_all() {
  const Session session;
  Gpu& gpu = detail::SessionAccess::gpu(session);
  const Gpu::Call call(gpu);
  gpu.refresh_facts();
  std::printf("%s, CCCL %s. A ratio above 1 means that ours is faster.\n",
              gpu.device().name.c_str(), toolkit::version());
  std::printf("%-22s %-21s %9s %9s %11s\n", "event", "against", "theirs", "ours", "ratio");
  const std::size_t largest = bench::largest_array(std::size_t{4} << 30);
  for (const std::size_t bytes : {largest / 16, largest / 4, largest}) race_memory(gpu, bytes);
  race_barriers(gpu);
  return 0;
}

}  // namespace
}  // namespace gpuprobe

int main() {
  return gpuprobe::bench::run(gpuprobe::race_all);
}
