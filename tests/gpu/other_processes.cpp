// No figure may be silently wrong beside another process. GPUPROBE_TEST_PROFILES says how many
// profiles to take beside each (2), and GPUPROBE_TEST_REPORTS names a file to add them to.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>

#include "gpu/gpu_test.hpp"
#include "gpu/neighbour.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

namespace {

const char* setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr ? value : otherwise;
}

// Each in a new session, which has never seen the card alone.
Report new_profile(const std::string& beside) {
  Session session;
  Report report = profile(session);
  report.environment.host = beside;
  std::ofstream(setting("GPUPROBE_TEST_REPORTS", "/dev/null"), std::ios::app)
      << to_json(report, JsonLayout::one_line);
  return report;
}

// The median of three profiles, for each figure that a verdict judges.
const std::map<std::string, Metric>& judged_alone() {
  static const std::map<std::string, Metric> medians = [] {
    shared_session();  // keeps the context
    const std::array reports = {new_profile("alone"), new_profile("alone"), new_profile("alone")};
    std::map<std::string, Metric> judged;
    for (const auto& [name, metric] : reports[0].metrics) {
      if (metric.metric_class == MetricClass::informative) continue;
      std::array runs = {metric, reports[1].metrics.at(name), reports[2].metrics.at(name)};
      std::ranges::sort(runs, {}, &Metric::value);
      judged.emplace(name, runs[1]);
    }
    return judged;
  }();
  return medians;
}

// A card's clock under tensor work wanders by itself, and a figure that rose with it is true.
// One that fell gets no such excuse, since a neighbour can hold the clock down.
void check_near(const Metric& busy, const Metric& alone) {
  const double clock_gain = alone.metric_class == MetricClass::tensor
                                ? busy.clock_mhz.value_or(1) / alone.clock_mhz.value_or(1)
                                : 1;
  CHECK(busy.value >= 0.95 * alone.value);
  CHECK(busy.value <= 1.05 * alone.value * std::clamp(clock_gain, 1.0, 1.05));
}

// Checks profiles beside this kind of neighbour, and counts how often each figure was in doubt.
std::map<std::string, int> doubts_beside(const std::string& kind, int& profiles) {
  const std::map<std::string, Metric>& alone = judged_alone();
  const NeighbourProcess neighbour(kind);
  std::map<std::string, int> doubts;
  profiles = std::stoi(setting("GPUPROBE_TEST_PROFILES", "2"));
  for (int run = 0; run < profiles; ++run) {
    const Report busy = new_profile(kind);
    CHECK(busy.errors.empty());
    CHECK(busy.environment.status.other_processes.value_or(1) == 1);
    for (const auto& entry : alone) {
      CAPTURE(kind, entry.first);
      const auto found = busy.metrics.find(entry.first);
      const bool trusted = found != busy.metrics.end() && found->second.flags.empty();
      if (found == busy.metrics.end()) CHECK(busy.skipped.at(entry.first) == reason::busy);
      if (trusted) check_near(found->second, entry.second);
      if (!trusted) ++doubts[entry.first];
    }
  }
  std::cout << "beside " << kind << ", in doubt in " << profiles << " profiles:";
  for (const auto& [name, count] : doubts) std::cout << ' ' << name << ' ' << count;
  std::cout << '\n';
  return doubts;
}

}  // namespace

TEST_CASE("beside a process that streams memory, only the figures that feel it are flagged",
          "[beside]") {
  int profiles = 0;
  std::map<std::string, int> doubts = doubts_beside("memory", profiles);
  for (const char* name : {"launch.stream", "barrier.relaunch", "host.to_device"})
    CHECK(doubts[name] == profiles);
  for (const auto& entry : judged_alone()) {
    CAPTURE(entry.first);
    if (entry.second.metric_class == MetricClass::strict)
      CHECK(doubts[entry.first] <= (profiles + 3) / 4);
  }
}

TEST_CASE("beside a process that computes, figures are right or flagged", "[arithmetic]") {
  int profiles = 0;
  const int doubts = doubts_beside("arithmetic", profiles)["launch.stream"];
  CHECK(doubts == profiles);
}

TEST_CASE("beside a process that only copies or frees, DRAM is flagged and the SMs are not",
          "[beside]") {
  int profiles = 0;
  std::map<std::string, int> doubts =
      doubts_beside(GENERATE("allocator", "large-allocator", "copies"), profiles);
  for (const char* name : {"dram.read", "l2.capacity", "launch.round_trip"})
    CHECK(doubts[name] == profiles);
  for (const char* name : {"shared.read", "l1.latency", "l2.latency", "compute.fp32"}) {
    CAPTURE(name);
    CHECK(doubts[name] <= profiles / 2);
  }
}

#ifdef GPUPROBE_HAS_CUBLAS
TEST_CASE("beside a process that holds the clock down, figures are right or flagged", "[beside]") {
  int profiles = 0;
  const int doubts = doubts_beside("matmuls", profiles)["launch.stream"];
  CHECK(doubts == profiles);
}

TEST_CASE("just after matrix products, DRAM's figures are not blamed on the power cap", "[after]") {
  const double alone = judged_alone().at("dram.read").value;
  {
    const NeighbourProcess neighbour("matmuls");
    usleep(1'000'000);
  }
  const BandwidthResult result =
      BandwidthProbe{.caches = false, .host = false}.run(shared_session());
  CHECK(value_of(result.dram_read) == Approx(alone).epsilon(0.02));
  CHECK_FALSE(has_flag(result.dram_read.value_or(Measurement{}), flag::throttled));
}
#endif

TEST_CASE("a scan beside another process finds no fault", "[scan]") {
  const NeighbourProcess neighbour(GENERATE("memory", "large-allocator"));
  Session session({.time_budget = std::chrono::seconds{2}});
  const auto began = std::chrono::steady_clock::now();
  const MemoryMap map = BandwidthProbe::scan(session).map;
  std::cout << "scanned " << map.scanned_bytes / gib << " GiB in "
            << std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count()
            << " s of 2\n";
  CHECK((map.verdict == MemoryVerdict::uniform || map.verdict == MemoryVerdict::inconclusive));
}

TEST_CASE("memory that the application has just freed spoils no figure silently", "[after]") {
  const double alone = judged_alone().at("dram.read").value;
  void* freed = nullptr;
  REQUIRE(cudaMalloc(&freed, std::min(8 * gib, shared_session().device().memory_bytes / 4)) ==
          cudaSuccess);
  REQUIRE(cudaFree(freed) == cudaSuccess);
  const BandwidthResult result =
      BandwidthProbe{.caches = false, .host = false}.run(shared_session());
  const double after = value_of(result.dram_read);
  std::cout << "just after a free: " << after / alone << " of DRAM's speed\n";
  CHECK((after > 0.98 * alone ||
         has_flag(result.dram_read.value_or(Measurement{}), flag::contended)));
}
