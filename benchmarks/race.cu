// Runs the library's own kernels in turn with the toolkit's best, and prints the ratios.
// Every entrant is timed alike: a batch of calls between two events, once in each round.
// Exit status: 0 when it ran, 3 for an error.
#include <algorithm>
#include <string>

#include "bench.hpp"
#include "kernels/stream.hpp"
#include "race.hpp"
#include "support/require.hpp"
#include "toolkit.hpp"

namespace gpuprobe {
namespace {

using bench::Entrant;
using bench::print;
using bench::race;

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
  bench::race_barriers(gpu.stream(), gpu.device().sm_count);
  return 0;
}

}  // namespace
}  // namespace gpuprobe

int main() {
  return gpuprobe::bench::run(gpuprobe::race_all);
}
