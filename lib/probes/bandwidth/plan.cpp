#include "probes/bandwidth/plan.hpp"

#include <algorithm>
#include <array>

#include "probes/analysis.hpp"
#include "probes/dram_footprint.hpp"
#include "support/require.hpp"

namespace gpuprobe {
namespace bandwidth {
namespace {

using Result = BandwidthResult;

constexpr MetricClass strict = MetricClass::strict;
constexpr MetricKind link{"Host link", "GB/s", Better::higher};
constexpr MetricKind link_time{"Host link", "us", Better::lower};

constexpr std::array<Field<Result>, 3> dram_fields = {{
    {&Result::dram_read,
     {"dram.read", "DRAM read", "All SMs reading a buffer many times L2", kind::bandwidth, strict}},
    {&Result::dram_write,
     {"dram.write", "DRAM write", "All SMs writing such a buffer", kind::bandwidth, strict}},
    {&Result::dram_copy,
     {"dram.copy", "DRAM copy", "A kernel's copy: bytes read plus bytes written", kind::bandwidth,
      strict}},
}};

constexpr std::array<Field<Result>, 4> cache_fields = {{
    {&Result::l2_read,
     {"l2.read", "L2 read", "All SMs reading what fits in L2, no two the same line",
      kind::bandwidth, strict}},
    {&Result::l2_write,
     {"l2.write", "L2 write", "All SMs writing what fits in L2", kind::bandwidth}},
    {&Result::l1_read,
     {"l1.read", "L1 read", "All SMs reading from their own L1", kind::bandwidth, strict}},
    {&Result::shared_read,
     {"shared.read", "Shared read", "All SMs reading their shared memory, without conflicts",
      kind::bandwidth, strict}},
}};

constexpr std::array<Field<Result>, 6> host_fields = {{
    {&Result::to_device,
     {"host.to_device", "Pinned to card", "cudaMemcpyAsync from pinned host memory", link,
      MetricClass::host_link}},
    {&Result::from_device,
     {"host.from_device", "Card to pinned", "cudaMemcpyAsync to pinned host memory", link,
      MetricClass::host_link}},
    {&Result::pageable_to_device,
     {"host.pageable_to_device", "Pageable to card", "A copy from ordinary host memory", link}},
    {&Result::pageable_from_device,
     {"host.pageable_from_device", "Card to pageable", "A copy to ordinary host memory", link}},
    {&Result::to_device_time,
     {"host.to_device_time", "Smallest copy to card",
      "A 16-byte copy from pinned memory, and the wait for it", link_time}},
    {&Result::from_device_time,
     {"host.from_device_time", "Smallest copy from card",
      "A 16-byte copy to pinned memory, and the wait for it", link_time}},
}};

constexpr std::array<Field<Result>, 1> extended_cache_fields = {{
    {&Result::l2_same_line_read,
     {"l2.same_line_read", "L2 read, the same lines",
      "All SMs reading the same lines of L2 at once, counting the bytes that arrive",
      kind::bandwidth}},
}};

constexpr std::array<Field<Result>, 7> extended_host_fields = {{
    {&Result::duplex_to_device,
     {"host.duplex_to_device", "Both ways: to card",
      "host.to_device while another copy runs the other way", link}},
    {&Result::duplex_from_device,
     {"host.duplex_from_device", "Both ways: from card",
      "host.from_device while another copy runs the other way", link}},
    {&Result::sm_to_device,
     {"host.sm_to_device", "By SMs, to card", "A kernel's copy from pinned host memory", link}},
    {&Result::sm_from_device,
     {"host.sm_from_device", "By SMs, from card", "A kernel's copy to pinned host memory", link}},
    {&Result::sm_duplex,
     {"host.sm_duplex", "By SMs, each of both ways",
      "Each direction of a kernel that copies to and from pinned host memory", link}},
    {&Result::far_to_device,
     {"host.far_to_device", "Far node to card",
      "host.to_device from the NUMA node farthest from the card", link}},
    {&Result::far_from_device,
     {"host.far_from_device", "Card to far node",
      "host.from_device to the NUMA node farthest from the card", link}},
}};

void plan_dram(Plan& plan, const Facts& facts) {
  if (const std::optional<std::size_t> bytes = plan.options.bytes) {
    require_bytes("the DRAM footprint", *bytes, mib, facts.device.memory_bytes);
    require_memory("the DRAM footprint", *bytes, facts.available_bytes, facts.device.memory_bytes);
  }
  const DramFootprint footprint = dram_footprint(facts, 64 * kib, plan.options.bytes);
  plan.dram_bytes = footprint.bytes;
  plan.window_bytes = footprint.window_bytes;
  plan.small_buffer = footprint.small;
  plan.dram_limit = facts.dram_limit();
}

void plan_l2(Plan& plan, const Facts& facts) {
  plan.blocks = facts.device.sm_count;
  plan.sm_bytes_per_cycle = facts.sm_bytes_per_cycle();
  // A split L2 holds a second copy of half of the lines, so a third of it is what surely fits.
  const std::size_t room = std::min(facts.device.l2_bytes / 3, facts.available_bytes) / plan.blocks;
  constexpr std::size_t row = Plan::l2_threads * std::size_t{16};
  plan.l2_loads = room >= 4 * row ? 2 : 1;
  plan.l2_tiles_per_block = room / (plan.l2_loads * row);
  if (plan.l2_tiles_per_block == 0) return;
  plan.l2_write_passes = std::max<std::size_t>(4, facts.dram_bytes_in(400) / plan.l2_bytes());
}

}  // namespace

Plan plan(const BandwidthProbe& options, const Facts& facts) {
  require(options.dram || options.caches || options.host,
          "dram, caches and host are all off, so there is nothing to measure");
  require_bytes("the transfer size", options.host_bytes, 4 * kib, 4 * gib);
  Plan plan;
  plan.options = options;
  if (options.dram) plan_dram(plan, facts);
  plan_l2(plan, facts);

  if (options.host && options.host_bytes != BandwidthProbe{}.host_bytes) {
    require_memory("the transfer size", options.host_bytes, facts.available_bytes,
                   facts.device.memory_bytes);
  }
  if (options.host_bytes <= facts.available_bytes) {
    plan.host_bytes = round_down(options.host_bytes, 16);
  }
  plan.room_for_duplex = 2 * round_up(options.host_bytes, kib) <= facts.available_bytes;
  plan.host_limit = facts.host_link_limit();
  return plan;
}

Result analyse(const Plan& plan, const Samples& samples) {
  Result result;
  if (plan.options.dram) {
    fill_fields(result, dram_fields, samples);
    result.dram_bytes = plan.dram_bytes;
    for (const Field<Result>& field : dram_fields) {
      std::optional<Measurement>& figure = result.*field.member;
      set_limit(figure, plan.dram_limit, samples);
      if (figure && plan.small_buffer) add_flag(figure->flags, flag::small_buffer);
    }
  }
  if (plan.options.caches) {
    fill_fields(result, cache_fields, samples);
    if (plan.options.extended) fill_fields(result, extended_cache_fields, samples);
    set_limit_per_cycle(result.l1_read, plan.blocks * plan.sm_bytes_per_cycle, samples);
    set_limit_per_cycle(result.shared_read, plan.blocks * plan.sm_bytes_per_cycle, samples);
  }
  if (plan.options.host) {
    fill_fields(result, host_fields, samples);
    for (auto* figure : {&result.to_device, &result.from_device, &result.pageable_to_device,
                         &result.pageable_from_device}) {
      set_limit(*figure, plan.host_limit, samples);
    }
  }
  if (plan.options.host && plan.options.extended) {
    fill_fields(result, extended_host_fields, samples);
    for (const Field<Result>& field : extended_host_fields) {
      set_limit(result.*field.member, plan.host_limit, samples);
    }
  }
  return result;
}

std::vector<MetricInfo> metrics() {
  return listed(dram_fields, cache_fields, extended_cache_fields, host_fields,
                extended_host_fields);
}

}  // namespace bandwidth

void add_result(Report& report, const BandwidthResult& result) {
  add_fields(report, result, bandwidth::dram_fields);
  add_fields(report, result, bandwidth::cache_fields);
  add_fields(report, result, bandwidth::host_fields);
  add_fields(report, result, bandwidth::extended_cache_fields);
  add_fields(report, result, bandwidth::extended_host_fields);
}

}  // namespace gpuprobe
