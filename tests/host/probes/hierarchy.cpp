// The probes that take the memory system apart.
#include "host/probes/recorded.hpp"
#include "probes/bank_conflict/plan.hpp"
#include "probes/cache_geometry/plan.hpp"
#include "probes/load_path/plan.hpp"
#include "probes/loaded_latency/plan.hpp"
#include "probes/sm_latency/plan.hpp"
#include "probes/tlb/plan.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

namespace {

template <class Curve>
TlbResult tlb_over(Curve cycles_at) {
  const tlb::Plan plan = tlb::plan({}, h100());
  Samples samples;
  for (const kernels::Chain& chain : plan.chains) {
    samples.add(tlb::latency, static_cast<double>(chain.bytes()),
                {{cycles_at(chain.bytes())}, 1980, {}});
  }
  return tlb::analyse(plan, samples);
}

}  // namespace

TEST_CASE("recorded hits and misses give 128-byte lines of 32-byte sectors") {
  const std::string card = GENERATE("h100", "h200");
  const cache_geometry::Plan plan = cache_geometry::plan({}, card_named(card));
  Samples samples = recorded(card, "cache_geometry");
  const CacheGeometryResult result = cache_geometry::analyse(plan, samples);
  CHECK(there(result.l1_line_size).value == 128);
  CHECK(there(result.l1_sector_size).value == 32);
  CHECK(there(result.l2_line_size).value == 128);
  CHECK(there(result.l2_sector_size).value == 32);
  CHECK(there(result.l2_fetch_size).value == 64);
  REQUIRE(result.l1_capacity_by_shared.size() == plan.shared_sizes.size());
  for (const SweepPoint& point : result.l1_capacity_by_shared) {
    CHECK(point.x + point.y.low == Approx(240 * kib).epsilon(0.1));
  }

  samples.other_stream = true;
  CHECK(disturbed(there(cache_geometry::analyse(plan, samples).l2_line_size).flags));
  samples.sweeps[cache_geometry::l2_by_spacing][256].flags = {flag::interrupted};
  CHECK(skip_in_report(cache_geometry::analyse(plan, samples), "l2.line_size") == reason::busy);
}

TEST_CASE("the number of banks is where conflicts stop growing") {
  CHECK(there(bank_conflict::analyse({}, recorded("h100", "bank_conflict")).banks).value == 32);
  Samples sixteen;
  for (const int stride : {1, 2, 4, 8, 16, 32, 64}) {
    sixteen.add(bank_conflict::latency, stride, {{20.0 + 4 * std::min(stride, 16)}, 1500, {}});
  }
  CHECK(there(bank_conflict::analyse({}, sixteen).banks).value == 16);
  sixteen.sweeps[bank_conflict::latency].erase(32);
  CHECK(skip_in_report(bank_conflict::analyse({}, sixteen), "shared.banks") ==
        reason::not_observed);
  check_error(ErrorCode::invalid_argument, "a stride is 129",
              [] { return bank_conflict::plan({.strides = {129}}, h100()); });
}

TEST_CASE("a TLB's step is bracketed, and no step is reported as none") {
  const TlbResult stepped =
      tlb_over([](std::size_t span) { return span <= 8 * gib ? 200.0 : 320.0; });
  CHECK(there(stepped.reach).low == 8.0 * gib);
  CHECK(there(stepped.reach).high == 12.0 * gib);
  CHECK(there(stepped.miss_cost).value == 120);

  const TlbResult spike = tlb_over([](std::size_t span) { return span == gib ? 400.0 : 200.0; });
  CHECK(skip_in_report(spike, "tlb.reach") == reason::not_observed);
  CHECK(spike.max_bytes == h100().available_bytes);

  const TlbResult real = tlb::analyse({}, recorded("h100", "tlb"));
  CHECK(there(real.reach).low >= 96.0 * mib);
  CHECK(there(real.reach).high <= 768.0 * mib);
  CHECK(there(real.miss_cost).value == Approx(10).margin(3));
  CHECK(skip_in_report(stepped, "tlb.outer_reach") == reason::not_observed);

  const TlbResult larger = tlb::analyse({}, recorded("h200", "tlb"));
  CHECK(there(larger.miss_cost).value == Approx(10).margin(3));
  CHECK(there(larger.outer_reach).low == 64.0 * gib);
  CHECK(there(larger.outer_miss_cost).value == Approx(50).margin(10));
}

TEST_CASE("latency under load is drawn against the load that was reached") {
  const LoadedLatencyResult result =
      loaded_latency::analyse(loaded_latency::plan({}, h100()), recorded("h100", "loaded_latency"));
  CHECK(result.latency.front().x == 0);
  CHECK(result.latency.back().x == Approx(3200).epsilon(0.04));
  CHECK(there(result.saturated).value > 1.3 * result.latency.front().y.value);
}

TEST_CASE("the nearest and farthest SM are named only from a whole sweep") {
  Samples samples;
  for (int sm = 0; sm < 3; ++sm)
    samples.add(sm_latency::latency, sm, {{300.0 - 10 * sm}, 1980, {}});
  CHECK(there(sm_latency::analyse({}, samples).fastest).value == 280);
  CHECK(there(sm_latency::analyse({}, samples).slowest).value == 300);
  samples.stopped = reason::out_of_time;
  CHECK(skip_in_report(sm_latency::analyse({}, samples), "l2.slowest_sm_latency") ==
        reason::out_of_time);
}

TEST_CASE("the hierarchy's plans fit every card") {
  for (Facts facts : all_cards()) {
    CAPTURE(facts.device.name);
    const cache_geometry::Plan shape = cache_geometry::plan({}, facts);
    CHECK(shape.bytes >= 4 * facts.device.l2_bytes);
    CHECK(shape.shared_sizes.back() < facts.device.shared_bytes_per_block);
    CHECK(shape.l1_overflow_bytes < facts.device.l2_bytes / 4);
    const kernels::Chain widest = tlb::plan({}, facts).chains.back();
    CHECK(widest.bytes() <= facts.available_bytes);
    CHECK(widest.links() * kernels::line_bytes <= facts.device.l2_bytes / 3);
    const loaded_latency::Plan loaded = loaded_latency::plan({}, facts);
    CHECK(loaded.stream_bytes >= 16 * facts.device.l2_bytes);
    CHECK(loaded.stream_bytes + loaded.chain.bytes() <= facts.available_bytes);
    CHECK(load_path::plan({}, facts).clusters == (facts.device.compute_capability >= 90));
    facts.kernel_architecture = 75;  // old kernels on any card
    CHECK_FALSE(load_path::plan({}, facts).clusters);
  }
}
