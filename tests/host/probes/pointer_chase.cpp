#include <set>

#include "host/probes/recorded.hpp"
#include "probes/pointer_chase/plan.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;
namespace chase = gpuprobe::pointer_chase;

namespace {

const char* const lines = "stride 128";

// Runs the plan's own refinement over a curve that is given as a function of the footprint.
template <class Curve>
Samples sweep_over(const chase::Plan& plan, Curve cycles_at) {
  Samples samples;
  for (auto next = plan.footprints; !next.empty();
       next = chase::refinements(plan, samples.sweep(lines))) {
    for (const std::size_t bytes : next) {
      const auto x = static_cast<double>(bytes);
      samples.add(lines, x, {{cycles_at(x)}, 1500, {}});
    }
  }
  return samples;
}

// From 0 to 1 between two sizes.
double ramp(double bytes, double from, double to) {
  return std::clamp((bytes - from) / (to - from), 0.0, 1.0);
}

}  // namespace

TEST_CASE("recorded sweeps give Hopper's four levels") {
  const std::string card = GENERATE("h100", "h200");
  const Facts facts = card_named(card);
  const PointerChaseResult result =
      chase::analyse(chase::plan({}, facts), recorded(card, "pointer_chase"));
  CHECK(result.levels.size() == 4);
  CHECK(there(result.l1_latency).value == Approx(32).margin(1));
  CHECK(there(result.l2_latency).value == Approx(280).epsilon(0.04));
  CHECK(there(result.l2_far_latency).value == Approx(524).epsilon(0.04));
  CHECK(there(result.dram_latency).value == Approx(684).epsilon(0.04));
  CHECK(there(result.l1_capacity).low < 256 * kib);
  CHECK(there(result.l1_capacity).high > 256 * kib);
  CHECK(there(result.l2_near_capacity).value == Approx(facts.device.l2_bytes / 2).epsilon(0.15));
  CHECK(there(result.l2_capacity).value == Approx(facts.device.l2_bytes).epsilon(0.15));
  CHECK(result.skipped.empty());
}

TEST_CASE("a capacity is within one step of its knee, however little the next point has risen") {
  const chase::Plan plan = chase::plan({}, card_named("h100"));
  for (double start = 44e6; start < 56e6; start += 0.1e6) {
    CAPTURE(start);
    const double end = 1.1 * start;
    const Samples samples = sweep_over(plan, [&](double bytes) {
      return 32 + 250 * ramp(bytes, 240e3, 320e3) + 245 * ramp(bytes, 24e6, 30e6) +
             160 * ramp(bytes, start, end);
    });
    const Measurement capacity = there(chase::analyse(plan, samples).l2_capacity);
    CHECK(capacity.value > start / 1.05);
    CHECK(capacity.high < end * 1.05);
  }
}

TEST_CASE("the sweep brackets each knee of every card, split L2 or not") {
  const bool split = GENERATE(false, true);
  for (const Facts& facts : all_cards()) {
    CAPTURE(facts.device.name, split);
    const auto l1 = static_cast<double>(facts.device.shared_bytes_per_sm);
    const auto l2 = static_cast<double>(facts.device.l2_bytes);
    const chase::Plan plan = chase::plan({}, facts);
    const Samples samples = sweep_over(plan, [&](double bytes) {
      return 30 + 170 * ramp(bytes, l1, 1.3 * l1) +
             (split ? 200 * ramp(bytes, l2 / 2, 0.58 * l2) : 0) +
             (split ? 150 : 350) * ramp(bytes, 0.97 * l2, 1.1 * l2);
    });
    CHECK(plan.reaches_dram);
    CHECK(plan.l2_footprint > 2 * facts.l1_upper_bound());
    CHECK(samples.sweep(lines).size() < 60);
    CHECK(std::set(plan.sms.begin(), plan.sms.end()).size() == plan.sms.size());
    CHECK(plan.sms.back() < facts.device.sm_count);

    const PointerChaseResult result = chase::analyse(plan, samples);
    CHECK(there(result.l1_capacity).low == Approx(l1).epsilon(0.1));
    CHECK(there(result.l2_capacity).value == Approx(l2).epsilon(0.1));
    CHECK(result.l2_near_capacity.has_value() == split);
    const auto far = chase::far_l2_footprint(plan, samples.sweep(lines));
    REQUIRE(far.has_value() == split);
    if (far) CHECK(static_cast<double>(*far) == Approx(0.75 * l2).epsilon(0.1));
  }
}

TEST_CASE("outliers that made some SMs take more samples stay out of a named latency") {
  Samples samples = recorded("h100", "pointer_chase");
  samples.sweeps["l2.far_latency"] = {{0, {{524, 525, 526}}},
                                      {1, {{1900, 590, 525, 524, 526, 525, 525}}},
                                      {2, {{2100, 580, 526, 525, 525, 524, 525}}}};
  const Measurement far = there(chase::analyse(chase::plan({}, h100()), samples).l2_far_latency);
  CHECK(far.value == 525);
  CHECK(far.high <= 526);
}

TEST_CASE("a sweep that ends inside L2 does not call its last plateau DRAM") {
  Facts facts = h100();
  facts.available_bytes = 44 * mib;
  const chase::Plan plan = chase::plan({}, facts);
  Samples samples = recorded("h100", "pointer_chase");
  samples.sweeps.erase("dram.latency");
  Sweep& sweep = samples.sweeps[lines];
  sweep.erase(sweep.upper_bound(46.0 * mib), sweep.end());
  const PointerChaseResult result = chase::analyse(plan, samples);
  CHECK_FALSE(plan.reaches_dram);
  CHECK(skip_in_report(result, "dram.latency") == reason::out_of_memory);
  CHECK(skip_in_report(result, "l2.capacity") == reason::out_of_memory);
}

TEST_CASE("interrupted points do not become a level") {
  Samples samples = recorded("h100", "pointer_chase");
  for (auto& [bytes, series] : samples.sweeps[lines]) {
    if (bytes >= 2.0 * mib && bytes <= 8.0 * mib) series = {{1879}, 1980, {flag::interrupted}};
  }
  CHECK(chase::analyse(chase::plan({}, h100()), samples).levels.size() == 4);
}

TEST_CASE("a sweep that was mostly interrupted gives no levels and no far L2") {
  Samples samples = recorded("h100", "pointer_chase");
  samples.sweeps.erase("l2.far_latency");
  for (auto& [bytes, series] : samples.sweeps[lines]) {
    if (bytes >= 2.0 * mib) series = {{3 * series.values[0]}, 1980, {flag::interrupted}};
  }
  const chase::Plan plan = chase::plan({}, h100());
  CHECK_FALSE(chase::far_l2_footprint(plan, samples.sweep(lines)));
  const PointerChaseResult result = chase::analyse(plan, samples);
  CHECK(result.levels.empty());
  CHECK(skip_in_report(result, "l2.far_latency") == reason::busy);
  CHECK(skip_in_report(result, "l2.capacity") == reason::busy);
}

TEST_CASE("wrong chains are refused by name") {
  const auto refused = [](const PointerChaseProbe& probe, const char* words) {
    check_error(ErrorCode::invalid_argument, words, [&] { return chase::plan(probe, h100()); });
  };
  refused({.strides = {0}}, "a stride is 0");
  refused({.strides = {12}}, "multiple of 8");
  refused({.footprints = {1024 * gib}}, "a footprint is");
  refused({.strides = {4096}, .footprints = {1024}}, "larger than every footprint");
  refused({.space = Space::shared, .footprints = {mib}}, "a footprint is 1 MiB");
  refused({.strides = {8}, .footprints = {16 * gib}}, "2^30 links");
  Facts crowded = h100();
  crowded.available_bytes = gib;
  check_error(ErrorCode::out_of_memory, "only 1 GiB",
              [&] { return chase::plan({.max_bytes = 2 * gib}, crowded); });
}

TEST_CASE("a capacity is a size that still fits") {
  const std::string card = GENERATE("h100", "h200");
  const Facts facts = card_named(card);
  Samples samples = recorded(card, "pointer_chase");
  const PointerChaseResult result = chase::analyse(chase::plan({}, facts), samples);
  CHECK(there(result.l1_capacity).value <= 256 * kib);
  CHECK(there(result.l2_near_capacity).value <= static_cast<double>(facts.device.l2_bytes) / 2);
  CHECK(there(result.l2_capacity).value <= static_cast<double>(facts.device.l2_bytes));

  samples.time_sliced = true;
  const PointerChaseResult shared = chase::analyse(chase::plan({}, facts), samples);
  CHECK(disturbed(there(shared.l2_capacity).flags));
  CHECK_FALSE(disturbed(there(shared.l1_capacity).flags));
}

TEST_CASE("a stream that came and went flags the capacities, and leaves the latencies") {
  Samples samples = recorded("h200", "pointer_chase");
  samples.other_stream = true;
  const PointerChaseResult result = chase::analyse(chase::plan({}, card_named("h200")), samples);
  for (const auto& capacity : {result.l1_capacity, result.l2_near_capacity, result.l2_capacity})
    CHECK(disturbed(there(capacity).flags));
  CHECK_FALSE(disturbed(there(result.l2_far_latency).flags));
}

TEST_CASE("beside time slices, the near capacity is right or flagged if its plateau is lifted") {
  const std::string card = GENERATE("h100", "h200");
  const double lift = GENERATE(1.0, 1.02, 1.04, 1.055, 1.08, 1.12);
  CAPTURE(card, lift);
  const chase::Plan plan = chase::plan({}, card_named(card));
  Samples samples = recorded(card, "pointer_chase");
  samples.time_sliced = true;
  const double alone = there(chase::analyse(plan, samples).l2_near_capacity).value;
  for (auto& [bytes, series] : samples.sweeps[lines]) {
    if (bytes < 0.9 * alone || bytes > alone) continue;
    for (double& cycles : series.values) cycles *= lift;
  }
  const Measurement beside = there(chase::analyse(plan, samples).l2_near_capacity);
  CHECK(disturbed(beside.flags) == (beside.value != Approx(alone).epsilon(0.05)));
}

TEST_CASE("a stride beyond the sweep is refused, and an idle card is never called busy") {
  check_error(ErrorCode::invalid_argument, "1 GiB is beyond the sweep",
              [] { return chase::plan({.strides = {gib}}, h100()); });
  CHECK(skip_in_report(chase::analyse(chase::plan({}, h100()), {}), "latency.global") !=
        reason::busy);
}

TEST_CASE("the far latency is in doubt if the curve that placed it ran at a lowered clock") {
  Samples samples = recorded("h100", "pointer_chase");
  const auto far = [&] {
    return there(chase::analyse(chase::plan({}, h100()), samples).l2_far_latency).flags;
  };
  CHECK(far().empty());
  samples.sweeps[chase::sweep_name(128)].at(32.0 * mib).flags = {flag::throttled};
  CHECK(far() == std::vector<std::string>{flag::throttled});
}
