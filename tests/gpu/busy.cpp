// No figure may be silently wrong on a card that is shared.
#include <iostream>

#include "gpu/application.hpp"
#include "gpu/gpu_test.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

namespace {

// Gives how many strict metrics were right without a flag.
int check_right_or_flagged(const Report& busy, const Report& alone) {
  CHECK(busy.errors.empty());
  int right = 0;
  for (const auto& entry : alone.metrics) {
    const std::string& name = entry.first;
    const Metric& quiet = entry.second;
    const bool strict = quiet.metric_class == MetricClass::strict;
    if (!strict && quiet.metric_class != MetricClass::barrier) continue;
    CAPTURE(name);
    const auto found = busy.metrics.find(name);
    if (found == busy.metrics.end()) {
      CHECK(busy.skipped.at(name) == reason::busy);
      std::cout << "  " << name << ": skipped\n";
    } else if (found->second.flags.empty()) {
      CHECK(found->second.value == Approx(quiet.value).epsilon(0.05));
      right += strict ? 1 : 0;
    } else {
      std::cout << "  " << name << ": " << found->second.flags.front() << '\n';
    }
  }
  return right;
}

}  // namespace

TEST_CASE("beside another stream, figures are right or flagged", "[busy]") {
  const auto [load, kind] =
      GENERATE(table<Load, std::string>({{Load::memory, "memory"},
                                         {Load::arithmetic, "arithmetic"},
                                         {Load::short_memory, "short memory"},
                                         {Load::short_arithmetic, "short arithmetic"}}));
  const int pause_ms = GENERATE(0, 2, 30);
  INFO(kind << " kernels with pauses of " << pause_ms << " ms");
  std::cout << "beside a stream of " << kind << " kernels with pauses of " << pause_ms << " ms\n";
  std::optional<Workload> workload(std::in_place, load, std::chrono::milliseconds{pause_ms});
  const Report busy = profile(shared_session());
  CHECK(BandwidthProbe::scan(shared_session(), {.max_bytes = 4 * gib}).map.verdict !=
        MemoryVerdict::slow);
  workload.reset();
  // Afterwards, since using another stream can raise barrier.relaunch for good.
  const int right = check_right_or_flagged(busy, profile(shared_session()));
  if (pause_ms == 30) CHECK(right >= 4);
}

TEST_CASE("a burst that begins in the middle of a batch is seen", "[busy]") {
  BandwidthProbe caches{.dram = false, .host = false};
  caches.sampling.min_samples = 3;
  const auto run = [&] {
    Report report = make_report(shared_session());
    add_result(report, caches.run(shared_session()));
    return report;
  };
  const Report alone = run();
  const Workload workload(Load::arithmetic, std::chrono::milliseconds{GENERATE(1, 2)});
  for (int i = 0; i < 10; ++i) check_right_or_flagged(run(), alone);
}

TEST_CASE("beside a kernel now and then, L2's capacity and line are right or flagged", "[busy]") {
  const bool line = GENERATE(false, true);
  const auto size = [line] {
    return line ? CacheGeometryProbe{}.run(shared_session()).l2_line_size
                : PointerChaseProbe{}.run(shared_session()).l2_capacity;
  };
  const double alone = value_of(size());
  const Workload workload(Load::one_short_kernel, std::chrono::microseconds{GENERATE(400, 800)});
  for (int i = 0; i < 5; ++i) {
    const std::optional<Measurement> beside = size();
    if (beside && beside->flags.empty()) CHECK(beside->value == Approx(alone).epsilon(0.1));
  }
}

TEST_CASE("on a quiet card, ten profiles agree and raise no flag", "[quiet]") {
  std::map<std::string, std::vector<double>> values;
  for (int run = 0; run < 10; ++run) {
    for (const auto& entry : profile(shared_session()).metrics) {
      CAPTURE(entry.first);
      if (entry.second.metric_class == MetricClass::capacity)
        CHECK_FALSE(has_flag(entry.second, flag::contended));
      if (entry.second.metric_class != MetricClass::strict) continue;
      CHECK(entry.second.flags == std::vector<std::string>{});
      values[entry.first].push_back(entry.second.value);
    }
  }
  CHECK(values.size() >= 13);
  for (auto& entry : values) {
    CAPTURE(entry.first, entry.second);
    std::vector<double>& runs = entry.second;
    REQUIRE(runs.size() == 10);
    std::sort(runs.begin(), runs.end());
    CHECK(runs.front() >= 0.98 * runs[4]);
    CHECK(runs.back() <= 1.02 * runs[5]);
  }
}

TEST_CASE("a quick profile agrees with the default one", "[quiet]") {
  const Report usual = profile(shared_session());
  const Report quick = profile(shared_session(), {Mode::quick});
  CHECK(quick.metrics.contains("launch.stream"));
  for (const char* name : {"dram.read", "dram.write", "dram.copy", "shared.latency", "l1.latency",
                           "l2.latency", "l2.far_latency", "dram.latency"}) {
    CAPTURE(name);
    if (!usual.metrics.contains(name)) continue;
    REQUIRE(quick.metrics.contains(name));
    CHECK(quick.metrics.at(name).value == Approx(usual.metrics.at(name).value).epsilon(0.05));
  }
}
