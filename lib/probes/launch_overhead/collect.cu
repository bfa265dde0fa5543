#include "cuda/launch.cuh"
#include "measure/sampler.hpp"
#include "measure/timers.cuh"
#include "probes/launch_overhead/plan.hpp"
#include "support/require.hpp"

namespace gpuprobe::launch_overhead {
namespace {

// Isolates the launch: one thread that only waits out its length. Most launches get no counter,
// since a kernel that writes takes longer to end than an empty one.
__global__ void spin_kernel(u32 cycles, u32* counter) {
  if (cycles != 0) {
    const u64 began = now_cycles();
    while (now_cycles() - began < cycles) {
    }
  }
  if (counter != nullptr) atomicAdd(counter, 1);
}

// The same, empty. It lets the next kernel start early, and still waits for the one before.
__global__ void dependent_kernel(u32 /*cycles*/, u32* counter) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  if (counter != nullptr) atomicAdd(counter, 1);
}

class Launcher {
 public:
  Launcher(Gpu& gpu, const Plan& plan)
      : gpu_(gpu), options_(plan.options), counter_(gpu.allocate(sizeof(u32))) {}

  Series in_stream(const cuda::Shape& shape) {
    return time(options_.sampling, options_.launches,
                [&] { return enqueue(shape, 0, options_.launches); });
  }

  // The break-even rests on the sweep's first point, and on those that the card paces, which are
  // steady. So all but the first can be brief.
  Series of_length(u32 cycles) {
    if (cycles == 0) return in_stream({});
    // Long kernels get fewer launches, so that budgets and cancelling still act soon.
    constexpr u32 most_cycles = 20'000'000;
    const int launches = std::min<u32>((options_.launches + 1) / 2, most_cycles / cycles);
    return time(content_with(no_finer_than(options_.sampling, 0.1), 3), launches,
                [&] { return enqueue({}, cycles, launches); });
  }

  Series round_trips() {
    const int trips = (options_.launches + 3) / 4;
    return time(options_.sampling, trips, [&] {
      for (int trip = 1; trip <= trips; ++trip) {
        cuda::launch(gpu_.stream(), {}, spin_kernel, 0, trip == trips ? counter() : nullptr);
        if (trip < trips) gpu_.wait();
      }
      return 1;
    });
  }

  Series in_graph(const cuda::Shape& shape) {
    gpu_.pacer().checkpoint();
    constexpr int replays = 4;  // hides the cost of starting the first
    int counted = 0;
    const cuda::GraphExec graph =
        cuda::capture(gpu_.stream(), [&] { counted = enqueue(shape, 0, options_.launches); });
    return time(options_.sampling, replays * options_.launches, [&] {
      for (int replay = 0; replay < replays; ++replay) {
        cuda::check(cudaGraphLaunch(graph.get(), gpu_.stream()), "launching a graph");
      }
      return replays * counted;
    });
  }

 private:
  [[nodiscard]] u32* counter() const { return counter_.data<u32>(); }

  // Gives how many of the launches count themselves.
  int enqueue(const cuda::Shape& shape, u32 cycles, int launches) const {
    constexpr int every = 64;
    const auto kernel = shape.overlaps_previous ? dependent_kernel : spin_kernel;
    int counted = 0;
    for (int left = launches - 1; left >= 0; --left) {
      const bool counts = left % every == 0;
      cuda::launch(gpu_.stream(), shape, kernel, cycles, counts ? counter() : nullptr);
      counted += counts ? 1 : 0;
    }
    return counted;
  }

  // Microseconds for each of the launches that `work` makes, until all have ended.
  template <class Work>
  Series time(const Sampling& sampling, int launches, Work work) {
    gpu_.zero(counter(), sizeof(u32));
    u32 expected = 0;
    Series series = sample_on_host(gpu_, sampling, [&] {
      return microseconds_for(gpu_, [&] { expected += work(); }) / launches;
    });
    u32 counted = 0;
    gpu_.download(&counted, counter(), sizeof counted);
    verify(counted == expected, "the count of launches");
    series.includes_launches = true;
    return series;
  }

  Gpu& gpu_;
  const LaunchOverheadProbe& options_;
  cuda::Buffer counter_;
};

}  // namespace

void load(const Gpu& /*gpu*/) {
  cuda::load(spin_kernel, dependent_kernel);
}

void collect(Gpu& gpu, const Plan& plan, Samples& samples) {
  if (!plan.pdl) {
    samples.skipped["launch.stream_pdl"] = reason::unsupported;
    samples.skipped["launch.graph_pdl"] = reason::unsupported;
  }
  if (!plan.cooperative) samples.skipped["launch.cooperative"] = reason::unsupported;
  Launcher launcher(gpu, plan);
  samples.add("launch.stream", launcher.in_stream({}));
  samples.add("launch.round_trip", launcher.round_trips());
  samples.add("launch.graph", launcher.in_graph({}));
  if (plan.pdl) {
    cuda::Shape overlapping;
    overlapping.overlaps_previous = true;
    samples.add("launch.graph_pdl", launcher.in_graph(overlapping));
    samples.add("launch.stream_pdl", launcher.in_stream(overlapping));
  }
  if (plan.cooperative) {
    cuda::Shape cooperative;
    cooperative.cooperative = true;
    samples.add("launch.cooperative", launcher.in_stream(cooperative));
  }
  if (!plan.options.sweep) return;

  while (const std::optional<int> cycles = next_length(plan, samples.sweep(sweep))) {
    samples.add(sweep, *cycles, launcher.of_length(*cycles));
    if (gpu.judge().last_figure_contended())
      break;  // each launch would wait for one of the other stream's
  }
}

}  // namespace gpuprobe::launch_overhead
