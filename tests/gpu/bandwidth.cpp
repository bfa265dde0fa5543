#include <cuda_runtime_api.h>

#include <algorithm>
#include <chrono>

#include "gpu/gpu_test.hpp"
#include "gpu/memory.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

namespace {

double share(const std::optional<Measurement>& figure) {
  const double limit = figure.value_or(Measurement{}).limit.value_or(0);
  REQUIRE(limit > 0);
  return value_of(figure) / limit;
}

double bytes_per_sm_and_cycle(const std::optional<Measurement>& figure) {
  const double clock_mhz = figure.value_or(Measurement{}).clock_mhz.value_or(0);
  return value_of(figure) * 1e3 / clock_mhz / shared_session().device().sm_count;
}

// The GB/s of plain copies between pinned memory and the card, by the host's clock.
double plain_copy_rate(cudaMemcpyKind direction) {
  constexpr std::size_t bytes = 64 * mib;
  constexpr int copies = 8;
  const MappedMemory host(bytes);
  const DeviceMemory card(bytes);
  const bool to_card = direction == cudaMemcpyHostToDevice;
  void* const to = to_card ? card.span().data : host.span().data;
  const void* const from = to_card ? host.span().data : card.span().data;
  const auto copy = [&] { REQUIRE(cudaMemcpy(to, from, bytes, direction) == cudaSuccess); };
  copy();
  const auto began = std::chrono::steady_clock::now();
  for (int i = 0; i < copies; ++i) copy();
  const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - began;
  return copies * bytes / taken.count();
}

}  // namespace

TEST_CASE("an odd, small footprint is verified and flagged", "[bandwidth]") {
  const BandwidthResult result =
      BandwidthProbe{.bytes = 3 * mib + 7, .host_bytes = mib + 3, .sampling = brief}.run(
          shared_session());
  CHECK(result.skipped.empty());
  CHECK(has_flag(result.dram_read.value_or(Measurement{}), flag::small_buffer));
  CHECK(result.dram_bytes == Approx(3 * mib).epsilon(0.05));
  CHECK(value_of(result.pageable_to_device) > 0);  // no more holds under a sanitizer
}

TEST_CASE("each level is faster than the next, and within its limit", "[bandwidth][figures]") {
  const BandwidthResult result = BandwidthProbe{}.run(shared_session());
  CHECK(value_of(result.shared_read) > value_of(result.l2_read));
  CHECK(value_of(result.l1_read) > value_of(result.l2_read));
  CHECK(value_of(result.l2_read) > value_of(result.dram_read));
  CHECK(value_of(result.dram_write) > value_of(result.to_device));
  CHECK(value_of(result.dram_copy) > value_of(result.from_device));
  CHECK(share(result.shared_read) > 0.9);
  if (!shared_session().device().integrated.value_or(false)) CHECK(share(result.dram_read) > 0.75);

  // A few percent around what an H100 and an H200 reach; see docs/results.
  if (!is_hopper()) return;
  CHECK(share(result.dram_read) == Approx(0.96).margin(0.025));
  CHECK(share(result.dram_write) == Approx(0.975).margin(0.025));
  CHECK(share(result.dram_copy) == Approx(0.9).margin(0.035));
  CHECK(share(result.l1_read) > 0.98);
  CHECK(share(result.shared_read) > 0.98);
  CHECK(bytes_per_sm_and_cycle(result.l2_read) == Approx(33.5).margin(4.5));
  CHECK(bytes_per_sm_and_cycle(result.l2_write) == Approx(17).margin(2.5));
  // Some hosts cannot fill half of the link, which plain copies show.
  for (const auto& [link, direction] : {std::pair(result.to_device, cudaMemcpyHostToDevice),
                                        std::pair(result.from_device, cudaMemcpyDeviceToHost)}) {
    if (link && link->limit)
      CHECK(link->value > std::min(0.5 * *link->limit, 0.8 * plain_copy_rate(direction)));
  }
}

TEST_CASE("a footprint past 4 GiB gives the same figures", "[bandwidth][figures]") {
  Session& gpu = shared_session();
  if (gpu.device().memory_bytes < 12 * gib) return;
  BandwidthProbe probe{.caches = false, .host = false};
  const BandwidthResult usual = probe.run(gpu);
  probe.bytes = 9 * gib;
  const BandwidthResult large = probe.run(gpu);
  CHECK(large.dram_bytes > 8 * gib);
  CHECK(value_of(large.dram_read) == Approx(value_of(usual.dram_read)).epsilon(0.03));
  CHECK(value_of(large.dram_copy) == Approx(value_of(usual.dram_copy)).epsilon(0.03));
}

TEST_CASE("the extended cases move the right data, at an odd size too", "[bandwidth]") {
  const BandwidthResult result = BandwidthProbe{.dram = false,
                                                .caches = false,
                                                .host_bytes = mib + 19,
                                                .sampling = brief,
                                                .extended = true}
                                     .run(shared_session());
  for (const Skip& skip : result.skipped) CHECK(skip.reason == reason::unsupported);
  CHECK(value_of(result.sm_to_device) > 0);
  CHECK(value_of(result.sm_from_device) > 0);
  CHECK(value_of(result.sm_duplex) > 0);
}

TEST_CASE("shared lines arrive faster, and opposing copies slower", "[bandwidth][figures]") {
  const BandwidthResult result =
      BandwidthProbe{.dram = false, .extended = true}.run(shared_session());
  CHECK(value_of(result.l2_same_line_read) < value_of(result.l1_read));
  if (!is_hopper()) return;
  CHECK(value_of(result.l2_same_line_read) > 1.3 * value_of(result.l2_read));
  // The host's memory has a part in these.
  CHECK(value_of(result.sm_to_device) == Approx(value_of(result.to_device)).epsilon(0.35));
  CHECK(value_of(result.duplex_to_device) < 1.15 * value_of(result.to_device));
  CHECK(value_of(result.duplex_to_device) > 0.3 * value_of(result.to_device));
}
