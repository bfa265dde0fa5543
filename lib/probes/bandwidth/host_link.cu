#include <algorithm>
#include <memory>

#include "cuda/devices.hpp"
#include "cuda/launch.cuh"
#include "cuda/pinned.hpp"
#include "kernels/stream.hpp"
#include "probes/bandwidth/numa.hpp"
#include "probes/bandwidth/plan.hpp"
#include "support/require.hpp"

namespace gpuprobe::bandwidth {
namespace {

using kernels::Region;

struct Copy {
  uint4* to;
  const uint4* from;

  Copy(void* destination, const void* source)
      : to(static_cast<uint4*>(destination)), from(static_cast<const uint4*>(source)) {}
};

// Isolates an SM's path over the link. With two `ways`, neighbouring warps go opposite ways, and
// since blocks start in order neither direction gets ahead and finishes alone. It may go over its
// buffers again, so it keeps the host's memory out of L2.
__global__ void link_kernel(Copy one, Copy other, u32 ways, u64 words, u64 buffer_words) {
  const u64 warp = (u64{blockIdx.x} * blockDim.x + threadIdx.x) / 32;
  const u64 i = (ways == 1 ? warp : warp / 2) * 32 + threadIdx.x % 32;
  const Copy copy = warp % 2 == 0 ? one : other;
  if (i < words) __stwt(copy.to + i % buffer_words, __ldcv(copy.from + i % buffer_words));
}

void enqueue_copy(cudaStream_t stream, void* to, const void* from, std::size_t bytes) {
  cuda::check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream),
              "copying over the host link");
}

void record(const cuda::Event& event, cudaStream_t stream) {
  cuda::check(cudaEventRecord(event.get(), stream), "recording an event");
}

double nanoseconds_between(const cuda::Event& start, const cuda::Event& stop) {
  float milliseconds = 0;
  cuda::check(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "reading an event");
  return milliseconds * 1e6;
}

// Times a copy between events, and behind another, so that the link is busy from first to last.
struct LinkTimer {
  cuda::Event start = cuda::make_event();
  cuda::Event stop = cuda::make_event();

  template <class Enqueue>
  double rate(const Gpu& gpu, std::size_t bytes, Enqueue enqueue) const {
    enqueue(std::min(bytes, 2 * mib));
    record(start, gpu.stream());
    enqueue(bytes);
    record(stop, gpu.stream());
    gpu.wait();
    return static_cast<double>(bytes) / std::max(nanoseconds_between(start, stop), 1.0);
  }
};

template <class Enqueue>
Series sample_link(Gpu& gpu, const Sampling& sampling, std::size_t bytes, Enqueue enqueue) {
  const LinkTimer timer;
  return sample_on_host(gpu, sampling, [&] { return timer.rate(gpu, bytes, enqueue); });
}

Series sample_pinned(Gpu& gpu, const Sampling& sampling, void* to, const void* from,
                     std::size_t bytes) {
  return sample_link(gpu, sampling, bytes,
                     [&](std::size_t part) { enqueue_copy(gpu.stream(), to, from, part); });
}

// A kernel's start and end cost 1% of one pass over 16 MiB, so it makes up to four.
Series sample_kernel_copy(Gpu& gpu, const Sampling& sampling, const Copy& one,
                          const std::optional<Copy>& other, std::size_t bytes) {
  constexpr int threads = 1024;
  const u32 ways = other ? 2 : 1;
  const std::size_t passes = std::clamp<std::size_t>(64 * mib / bytes, 1, gpu.facts().repeats(4));
  return sample_link(gpu, sampling, passes * bytes, [&](std::size_t part) {
    const std::size_t words = part / kernels::word_bytes;
    cuda::launch(gpu.stream(), {round_up(ways * round_up(words, 32), threads) / threads, threads},
                 link_kernel, one, other.value_or(one), ways, words, bytes / kernels::word_bytes);
  });
}

Series sample_by_sms(Gpu& gpu, const Sampling& sampling, void* to, const void* from,
                     std::size_t bytes) {
  return sample_kernel_copy(gpu, sampling, {to, from}, std::nullopt, bytes);
}

// As sample_pinned(), while a second stream copies the other way. A sample counts only if those
// copies outlasted it, so it is taken again with more of them until they do.
Series sample_duplex(Gpu& gpu, const Sampling& sampling, const Copy& timed, const Copy& opposing,
                     std::size_t bytes) {
  constexpr int most_copies = 64;
  const LinkTimer timer;
  const cuda::Event opposed_until = cuda::make_event();
  const cuda::Stream second = cuda::make_stream();
  int copies = 2;
  bool unopposed = false;
  Series series = sample_on_host(gpu, sampling, [&] {
    // The buffers must not be returned while the second stream uses them, even after an error.
    const cuda::Owned<cudaStream_t, cudaStreamSynchronize> drained(second.get());
    for (;; copies *= 2) {
      for (int n = 0; n < copies; ++n)
        enqueue_copy(second.get(), opposing.to, opposing.from, bytes);
      record(opposed_until, second.get());
      const double rate = timer.rate(gpu, bytes, [&](std::size_t part) {
        enqueue_copy(gpu.stream(), timed.to, timed.from, part);
      });
      cuda::check(cudaStreamSynchronize(second.get()), "copying over the host link");
      if (nanoseconds_between(timer.stop, opposed_until) >= 0) return rate;
      if (copies == most_copies || gpu.facts().instrumented ||
          gpu.pacer().stop_reason() != nullptr) {
        unopposed = true;
        return rate;
      }
    }
  });
  if (unopposed) add_flag(series.flags, flag::unstable);
  return series;
}

// On the host's clock, since the processor's own copy into the driver's buffer is part of it.
Series sample_pageable(Gpu& gpu, const Sampling& sampling, void* to, const void* from,
                       std::size_t bytes) {
  return sample_on_host(gpu, sampling, [&] {
    return bytes / microseconds_for(gpu, [&] { enqueue_copy(gpu.stream(), to, from, bytes); }) /
           1e3;
  });
}

Series sample_smallest(Gpu& gpu, const Sampling& sampling, void* to, const void* from) {
  constexpr int copies = 8;
  return sample_on_host(gpu, sampling, [&] {
    double microseconds = 0;
    for (int copy = 0; copy < copies; ++copy) {
      microseconds +=
          microseconds_for(gpu, [&] { enqueue_copy(gpu.stream(), to, from, kernels::word_bytes); });
    }
    return microseconds / copies;
  });
}

void add_take(Samples& samples, const std::string& name, Series take) {
  const Sweep& earlier = samples.sweep(name);
  samples.add(name, earlier.empty() ? std::move(take) : merge_takes(earlier.at(0), take));
}

using SampleCopy = std::function<Series(Gpu&, const Sampling&, void*, const void*, std::size_t)>;

void verify_crossing(const Gpu& gpu, const Region& region) {
  verify(kernels::inspect(gpu, region).extra == 0, "the data that crossed the host link");
}

// Sends the pattern out, wipes it on the card and brings it back, which proves both directions.
void out_and_back(Gpu& gpu, const Sampling& sampling, const SampleCopy& sample,
                  const Region& device, std::byte* host, const std::string& prefix,
                  Samples& samples) {
  Series out = sample(gpu, sampling, host, device.data, device.bytes);
  gpu.zero(device.data, device.bytes);
  Series back = sample(gpu, sampling, device.data, host, device.bytes);
  verify_crossing(gpu, device);
  add_take(samples, prefix + "from_device", std::move(out));
  add_take(samples, prefix + "to_device", std::move(back));
}

// `device` holds the pattern, and `host` is pinned.
void collect_duplex(Gpu& gpu, const Sampling& sampling, const Region& device, std::byte* host,
                    Samples& samples) {
  const std::size_t bytes = device.bytes;
  const cuda::Buffer second_device = gpu.allocate(bytes);
  const cuda::PinnedBuffer second_host(bytes, gpu.device().ordinal, gpu.stream());
  const Copy second_in(second_device.data(), second_host.data());
  const Copy second_out(second_host.data(), second_device.data());
  gpu.zero(second_device.data(), bytes);
  gpu.zero(second_host.data(), bytes);

  enqueue_copy(gpu.stream(), host, device.data, bytes);
  Series by_sms = sample_kernel_copy(gpu, sampling, {second_device.data(), host},
                                     Copy(second_host.data(), device.data), bytes);
  verify_crossing(gpu, {second_device.data(), bytes, device.salt});
  verify_crossing(gpu, {second_host.data(), bytes, device.salt});
  samples.add("host.sm_duplex", std::move(by_sms));

  if (cuda::attribute(cudaDevAttrAsyncEngineCount, gpu.device().ordinal) < 2) {
    samples.skipped["host.duplex_to_device"] = reason::unsupported;
    samples.skipped["host.duplex_from_device"] = reason::unsupported;
    return;
  }
  gpu.zero(host, bytes);
  const auto opposed = [&](Gpu&, const Sampling&, void* to, const void* from, std::size_t) {
    return sample_duplex(gpu, sampling, {to, from}, to == host ? second_in : second_out, bytes);
  };
  out_and_back(gpu, sampling, opposed, device, host, "host.duplex_", samples);
}

void collect_far_node(Gpu& gpu, const Sampling& sampling, const Region& device, Samples& samples) {
  const int ordinal = gpu.device().ordinal;
  const std::optional<int> near = cuda::nearest_numa_node(ordinal);
  if (const std::optional<int> far = near ? farthest_node(*near) : std::nullopt) {
    const cuda::PinnedBuffer pinned(device.bytes, ordinal, gpu.stream(), far);
    if (pinned.data() != nullptr) {
      out_and_back(gpu, sampling, sample_pinned, device, pinned.data(), "host.far_", samples);
      return;
    }
  }
  samples.skipped["host.far_to_device"] = reason::unsupported;
  samples.skipped["host.far_from_device"] = reason::unsupported;
}

}  // namespace

void load_host_link() {
  cuda::load(link_kernel);
}

void collect_host_link(Gpu& gpu, const Plan& plan, std::byte* pageable, Samples& samples) {
  // The host's memory and processor are shared with other work, so these are never as steady.
  Sampling steady = no_finer_than(plan.options.sampling, 0.03);
  steady.budget = std::max(steady.budget / 4, std::chrono::milliseconds{1});
  const Sampling rough = content_with(no_finer_than(steady, 0.1), 3);

  const cuda::Buffer buffer = gpu.allocate(plan.host_bytes);
  const Region device = kernels::fill(gpu, buffer);
  std::optional<cuda::PinnedBuffer> pinning(std::in_place, device.bytes, gpu.device().ordinal,
                                            gpu.stream());
  std::byte* const pinned = pinning->data();
  // The figures that the host's processor paces are each taken twice, some time apart.
  const auto smallest = [&] {
    add_take(samples, "host.from_device_time", sample_smallest(gpu, rough, pinned, device.data));
    add_take(samples, "host.to_device_time", sample_smallest(gpu, rough, device.data, pinned));
  };
  // The first copies in each direction are slower, until the processor's caches have settled.
  const auto take_pageable = [&](void* to, const void* from, int untimed) {
    for (int copy = 0; copy < untimed; ++copy) {
      gpu.pacer().checkpoint();
      enqueue_copy(gpu.stream(), to, from, device.bytes);
    }
    return sample_pageable(gpu, content_with(rough, 2), to, from, device.bytes);
  };

  const Series first_out = take_pageable(pageable, device.data, 1);
  out_and_back(gpu, steady, sample_pinned, device, pinned, "host.", samples);
  smallest();
  Series out = merge_takes(first_out, take_pageable(pageable, device.data, 0));
  gpu.zero(device.data, device.bytes);
  Series back = take_pageable(device.data, pageable, 3);
  verify_crossing(gpu, device);
  samples.add("host.pageable_from_device", std::move(out));
  samples.add("host.pageable_to_device", std::move(back));
  smallest();
  if (plan.options.extended) {
    gpu.zero(pinned, device.bytes);
    out_and_back(gpu, steady, sample_by_sms, device, pinned, "host.sm_", samples);
    if (plan.room_for_duplex) collect_duplex(gpu, steady, device, pinned, samples);
    collect_far_node(gpu, steady, device, samples);
  }
  pinning.reset();
  add_take(samples, "host.pageable_to_device",
           take_pageable(device.data, pageable, plan.options.extended ? 3 : 0));
}

}  // namespace gpuprobe::bandwidth
