#include <gpuprobe/error.hpp>
#include <gpuprobe/report_io.hpp>
#include <limits>

#include "reports.hpp"
#include "support/catch.hpp"

namespace gpuprobe::test {
namespace {

MetricChange row(const Comparison& comparison, const std::string& name) {
  for (const MetricChange& change : comparison.changes) {
    if (change.metric == name) return change;
  }
  FAIL("no row for " << name);
  return {};
}

TEST_CASE("a strict metric 5% worse fails in its own direction, and 5% better passes") {
  const std::string name = GENERATE("dram.read", "l1.latency", "dram.latency", "compute.fp64");
  const Comparison worse = compare(healthy(), worsened(healthy(1), name, 0.05));
  CHECK(worse.verdict == Verdict::fail);
  CHECK(reasons(worse.findings) == "worse:" + name);
  CHECK(row(worse, name).change.value_or(0) == Approx(-0.05));
  CHECK(row(worse, name).outcome == Outcome::worse);

  const Comparison better = compare(healthy(), worsened(healthy(1), name, -0.05));
  CHECK(better.verdict == Verdict::pass);
  CHECK(row(better, name).outcome == Outcome::better);
  CHECK(compare(healthy(), worsened(healthy(1), name, 0.025)).verdict == Verdict::pass);
}

TEST_CASE("DRAM latency may differ as much as it does between two healthy H200s") {
  const double measured = 347.6 / 333.5 - 1;
  const Report other = worsened(healthy(1), "dram.latency", measured);
  CHECK(compare(healthy(), other).verdict == Verdict::pass);
  CHECK(compare(healthy(), other, {.dram_latency = 0.03}).verdict == Verdict::fail);
  CHECK(compare(healthy(), worsened(healthy(1), "dram.latency", 0.08), {.strict = 0.1}).verdict ==
        Verdict::pass);
}

TEST_CASE("a loss of exactly the tolerance fails, however it was rounded for storing") {
  for (int i = 1; i < 30; ++i) {
    const Report base = worsened(healthy(), "dram.read", 0.0213579 * i);
    const Report slow = from_json(to_json(worsened(base, "dram.read", 0.05)));
    CHECK(compare(from_json(to_json(base)), slow, {.strict = 0.05}).verdict == Verdict::fail);
    CHECK(compare(base, slow, {.strict = 0.051}).verdict == Verdict::pass);
  }
}

TEST_CASE("a slow clock shows in L2 and DRAM latency, though the cycles are the same") {
  Report slow = healthy();
  for (auto& entry : slow.metrics) entry.second.clock_mhz = 1600;
  const Comparison comparison = compare(healthy(), slow);
  CHECK(reasons(comparison.findings) == "worse:dram.latency worse:l2.latency");
  const Finding& found = comparison.findings.front();
  CHECK(found.unit == "ns");
  CHECK(found.value == 187.5);
  CHECK(found.expected == 150);
  CHECK(holds(found.message, "1600 MHz"));

  slow.metrics["dram.latency"].clock_mhz.reset();
  CHECK(row(compare(healthy(), slow), "dram.latency").unit == "cycles");
}

TEST_CASE("other classes have their own tolerances, and informative figures have none") {
  CHECK(compare(healthy(), worsened(healthy(), "launch.stream", 1.7)).verdict == Verdict::pass);
  CHECK(compare(healthy(), worsened(healthy(), "launch.stream", 9)).verdict == Verdict::fail);
  CHECK(compare(healthy(), worsened(healthy(), "launch.stream", 0.2), {.launch = 0.1}).verdict ==
        Verdict::fail);
  CHECK(compare(healthy(), worsened(healthy(), "l2.write", 0.9)).verdict == Verdict::pass);
}

TEST_CASE("capacities are judged by the gap between their ranges") {
  CHECK(compare(healthy(), worsened(healthy(), "l2.capacity", 0.25)).verdict == Verdict::pass);
  CHECK(compare(healthy(), worsened(healthy(), "l2.capacity", 0.5)).verdict == Verdict::fail);
}

TEST_CASE("what cannot be judged is inconclusive, unless something else fails") {
  Report odd = healthy();
  std::string why;
  SECTION("missing") {
    odd.metrics.erase("l2.read");
    why = "missing:l2.read";
  }
  SECTION("flagged") {
    odd.metrics["l2.read"].flags = {flag::unstable};
    worsen(odd.metrics["l2.read"], 0.5);
    why = "flagged:l2.read";
  }
  SECTION("another method") {
    odd.metrics["l2.read"].method = 2;
    worsen(odd.metrics["l2.read"], 0.5);
    why = "other_method:l2.read";
  }
  SECTION("another unit") {
    odd.metrics["l2.read"].unit = "MB/s";
    why = "other_method:l2.read";
  }
  SECTION("another mode") {
    odd.mode = "quick";
    why = "other_mode";
  }
  SECTION("noisy") {
    odd.metrics["l2.read"].low = 5000;
    why = "noisy:l2.read";
  }
  SECTION("a latency of nothing") {
    odd.metrics["l1.latency"].value = 0;
    why = "flagged:l1.latency";
  }
  CHECK(reasons(compare(healthy(), odd).findings) == why);
  CHECK(compare(healthy(), odd).verdict == Verdict::inconclusive);
  CHECK(compare(odd, healthy()).verdict == Verdict::inconclusive);
  CHECK(compare(healthy(), worsened(odd, "l1.read", 0.05)).verdict == Verdict::fail);
}

TEST_CASE("a metric that is not strict may be missing or flagged") {
  Report odd = worsened(healthy(), "launch.stream", 20);
  odd.metrics["launch.stream"].flags = {flag::unstable};
  odd.metrics.erase("l2.capacity");
  CHECK(compare(healthy(), odd).verdict == Verdict::pass);
}

TEST_CASE("two reports do not pass by lacking the same figures") {
  Report cut = healthy();
  cut.metrics.erase("dram.read");
  cut.skipped["dram.read"] = reason::cancelled;
  CHECK(reasons(compare(cut, cut).findings) == "missing:dram.read");
  cut.skipped["dram.read"] = reason::unsupported;
  CHECK(compare(cut, cut).verdict == Verdict::pass);
  CHECK(compare({}, {}).verdict == Verdict::inconclusive);
}

TEST_CASE("different models are shown side by side and not judged") {
  Report other = worsened(healthy(), "dram.read", 0.3);
  SECTION("by name") {
    other.device.name = "Another card";
  }
  SECTION("by SMs") {
    other.device.sm_count = 7;
  }
  SECTION("by MIG") {
    other.device.mig = true;
  }
  const Comparison comparison = compare(healthy(), other);
  CHECK(comparison.verdict == Verdict::inconclusive);
  CHECK(reasons(comparison.findings) == "other_model");
  CHECK(row(comparison, "dram.read").change.value_or(0) == Approx(-0.3));
}

TEST_CASE("a lower power limit is remarked on, and excuses nothing") {
  Report capped = healthy();
  capped.device.power_limit_watts = 350;
  CHECK(compare(healthy(), capped).verdict == Verdict::pass);
  const Comparison comparison = compare(healthy(), worsened(capped, "compute.fp32", 0.2));
  CHECK(comparison.verdict == Verdict::fail);
  CHECK(comparison.findings.back().reason == finding::other_setting);
}

TEST_CASE("a small memory limit is not mistaken for slow DRAM") {
  Report cramped = healthy();
  cramped.environment.memory_limit = 400'000'000;
  const Report slower = worsened(cramped, "dram.read", 0.045);
  CHECK(reasons(compare(healthy(), slower).findings) == "other_setting:dram.read");
  CHECK(compare(healthy(), slower).verdict == Verdict::inconclusive);
  CHECK(compare(cramped, slower).verdict == Verdict::fail);
  CHECK(compare(healthy(), worsened(cramped, "dram.read", 0.1)).verdict == Verdict::fail);
}

TEST_CASE("a tolerance must be finite and positive") {
  const double wrong = GENERATE(0.0, -0.1, std::numeric_limits<double>::quiet_NaN());
  CHECK_THROWS_AS(compare(healthy(), healthy(), {.tensor = wrong}), Error);
  CHECK_THROWS_AS(check_report(healthy(), {.tolerances = {.strict = wrong}}), Error);
  CHECK_THROWS_AS(Fleet({.strict = wrong}), Error);
}

}  // namespace
}  // namespace gpuprobe::test
