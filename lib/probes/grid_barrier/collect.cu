#include <algorithm>

#include "cuda/launch.cuh"
#include "measure/checks.hpp"
#include "measure/sampler.hpp"
#include "probes/grid_barrier/kernels.cuh"
#include "support/require.hpp"

namespace gpuprobe::grid_barrier {
namespace {

using BarrierKernel = void (*)(Arena, int, SampleRecord*);

// Does nothing but leave its time, with a store that it need not wait for.
__global__ void step(u64* time) {
  if (blockIdx.x == 0 && threadIdx.x == 0) *time = now_ns();
}

__global__ void read_steps(const u64* times, int steps, bool queued_late, SampleRecord* record) {
  if (queued_late) record->longest_gap_ns = ~u64{0};
  record->inverted_start_ns = ~times[0];
  record->end_ns = times[steps];
  for (int i = 0; i < steps; ++i) {
    record->longest_gap_ns = max(record->longest_gap_ns, times[i + 1] - times[i]);
    record->proof += times[i] != 0 && times[i] <= times[i + 1];
  }
}

BarrierKernel kernel_of(BarrierKind kind) {
  switch (kind) {
    case BarrierKind::grid_sync:
      return barrier_kernel<GridSync>;
    case BarrierKind::flags:
      return barrier_kernel<Flags>;
    case BarrierKind::cluster:
      return barrier_kernel<Cluster>;
    default:
      return barrier_kernel<Ours>;
  }
}

cuda::Shape shape_of(const Point& point) {
  cuda::Shape shape{static_cast<std::size_t>(point.grid_size), point.block_size};
  shape.cooperative = point.kind != BarrierKind::cluster && point.kind != BarrierKind::relaunch;
  if (point.kind != BarrierKind::cluster) return shape;

  constexpr int portable_cluster = 8;
  cudaLaunchConfig_t config = {};
  config.gridDim = dim3(portable_cluster);
  config.blockDim = dim3(point.block_size);
  int most = 0;  // a small MIG slice has less than the portable size
  cuda::check(cudaOccupancyMaxPotentialClusterSize(&most, kernel_of(point.kind), &config),
              "reading the largest cluster");
  shape.cluster_blocks = std::clamp(std::min(most, point.grid_size), 1, portable_cluster);
  shape.blocks = round_down(shape.blocks, shape.cluster_blocks);
  return shape;
}

double microseconds_each(const Point& point, const SampleRecord& record) {
  return record.nanoseconds() / 1e3 / point.rounds;
}

Series sample_barrier(Gpu& gpu, const Point& point) {
  const cuda::Shape shape = shape_of(point);
  const std::size_t counts_bytes = round_up(shape.blocks * sizeof(u32), 128);
  const std::size_t state_bytes = std::max(GridBarrier::state_bytes, counts_bytes);
  const std::size_t available = gpu.facts().available_bytes;
  if (counts_bytes + state_bytes > available) throw Stopped{reason::out_of_memory};
  // With little memory the placements are all the same one.
  const std::size_t stride = counts_bytes + placements * state_bytes <= available ? state_bytes : 0;
  const std::size_t bytes = counts_bytes + (placements - 1) * stride + state_bytes;
  const cuda::Buffer memory = gpu.allocate(bytes);
  const Arena arena{memory.data<u32>(), memory.data<u32>() + counts_bytes / sizeof(u32),
                    static_cast<u32>(stride / sizeof(u32))};

  KernelFigure figure{[&](SampleRecord* record) {
                        gpu.zero(memory.data(),
                                 bytes);  // a missed deadline leaves the state in mid-round
                        cuda::launch(gpu.stream(), shape, kernel_of(point.kind), arena,
                                     point.rounds / placements, record);
                      },
                      [&](const SampleRecord& record) {
                        verify(record.displaced != 0 || record.proof == shape.blocks * point.rounds,
                               "the barrier's count");
                        return microseconds_each(point, record);
                      }};
  // The kernel's first lap warms it up. But the flags are 2% quicker straight after a check.
  figure.warm_up = point.kind == BarrierKind::flags;
  figure.tolerated_gap_ns = static_cast<u64>(1e3 * point.tolerated_gap_us);
  figure.ignores_copies = point.kind == BarrierKind::cluster;
  Series series = sample_kernel(gpu, point.sampling, figure);
  // Its state is the driver's, at one address, and costs up to 6% more beside another process.
  series.feels_slices = point.kind == BarrierKind::grid_sync;
  return series;
}

Series sample_relaunch(Gpu& gpu, const Point& point) {
  constexpr u64 slowest_queueing_ns = 100'000;
  u64 queueing_ns = 7'000;  // for one launch; it grows on a host that needs longer
  const std::size_t bytes = (point.rounds + 1) * sizeof(u64);
  const cuda::Buffer times = gpu.allocate(bytes);
  Series series = sample_kernel(
      gpu, point.sampling,
      {[&](SampleRecord* record) {
         gpu.zero(times.data(), bytes);
         const u64 hold_ns = point.rounds * queueing_ns;
         const Clock::time_point began = Clock::now();
         hold_stream(gpu, hold_ns / 1e3);  // so that the steps run at the card's pace
         for (int i = 0; i <= point.rounds; ++i) {
           cuda::launch(gpu.stream(), shape_of(point), step, times.data<u64>() + i);
         }
         const bool late = Clock::now() - began > std::chrono::nanoseconds{hold_ns};
         if (late) queueing_ns = std::min(queueing_ns * 3 / 2, slowest_queueing_ns);
         cuda::launch(gpu.stream(), {}, read_steps, times.data<u64>(), point.rounds, late, record);
       },
       [&](const SampleRecord& record) {
         verify(record.proof == static_cast<u64>(point.rounds), "the count of launches");
         return microseconds_each(point, record);
       }});
  // Another process can widen the gap between kernels even within our time slices.
  series.includes_launches = series.feels_slices = true;
  return series;
}

// Why a cooperative grid should not be launched, or null.
const char* obstacle(Gpu& gpu, const Point& point) {
  const int fit =
      cuda::blocks_per_sm(kernel_of(point.kind), point.block_size) * gpu.device().sm_count;
  if (point.grid_size > fit) return reason::unsupported;
  return sms_are_held(gpu) ? reason::busy : nullptr;
}

}  // namespace

void load(const Gpu& /*gpu*/) {
  cuda::load(barrier_kernel<GridSync>, barrier_kernel<Flags>, barrier_kernel<Ours>,
             barrier_kernel<Cluster>, step, read_steps);
}

void collect(Gpu& gpu, const Plan& plan, Samples& samples) {
  for (const Point& point : plan.points) {
    const std::string name = sweep_name(point.kind, point.block_size);
    if (point.kind == BarrierKind::relaunch) {
      samples.add(name, point.grid_size, sample_relaunch(gpu, point));
    } else if (const char* why = shape_of(point).cooperative ? obstacle(gpu, point) : nullptr) {
      samples.skipped.emplace(name, why);
    } else {
      samples.add(name, point.grid_size, sample_barrier(gpu, point));
    }
  }
}

}  // namespace gpuprobe::grid_barrier
