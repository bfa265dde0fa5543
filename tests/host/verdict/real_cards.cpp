// The tolerances against reports of real, healthy cards.
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <gpuprobe/report_io.hpp>
#include <map>
#include <random>

#include "reports.hpp"
#include "stats/summary.hpp"
#include "support/catch.hpp"

namespace gpuprobe::test {
namespace {

std::map<std::string, std::vector<Report>> load_by_model() {
  std::vector<std::string> paths;
  for (const auto& file :
       std::filesystem::directory_iterator(GPUPROBE_SOURCE_DIR "/tests/data/reports")) {
    if (file.path().extension() == ".json") paths.push_back(file.path());
  }
  std::sort(paths.begin(), paths.end());
  std::map<std::string, std::vector<Report>> models;
  for (const std::string& path : paths) {
    Report report = load_report(path);
    if (report.mode == "default") models[report.device.name].push_back(std::move(report));
  }
  return models;
}

const std::map<std::string, std::vector<Report>>& real_reports() {
  static const auto models = load_by_model();
  REQUIRE_FALSE(models.empty());
  return models;
}

std::vector<std::string> strict_metrics(const Report& report) {
  std::vector<std::string> names;
  for (const auto& [name, figure] : report.metrics) {
    if (figure.metric_class == MetricClass::strict) names.push_back(name);
  }
  return names;
}

// How much each metric moves between runs on one card, as a fraction.
std::map<std::string, double> repeat_noise(const std::vector<Report>& reports) {
  std::map<std::string, std::map<std::string, std::vector<double>>> runs;  // by metric, then card
  for (const Report& report : reports) {
    for (const auto& [name, figure] : report.metrics) {
      runs[name][report.device.uuid].push_back(figure.value);
    }
  }
  std::map<std::string, double> noise;
  for (const auto& [name, cards] : runs) {
    for (const auto& card : cards) {
      const double spread = stats::robust_deviation(card.second) / stats::median(card.second);
      noise[name] = std::max(noise[name], spread);
    }
  }
  return noise;
}

TEST_CASE("every real run passes against every other of its model") {
  for (const auto& [model, reports] : real_reports()) {
    for (const Report& baseline : reports) {
      for (const Report& report : reports) {
        INFO(report.environment.time << " against " << baseline.environment.time);
        CHECK(reasons(compare(baseline, report).findings).empty());
      }
    }
  }
}

TEST_CASE("every real run passes against the recording, and fails when made 5% slower") {
  for (const auto& [model, reports] : real_reports()) {
    for (const Report& report : reports) {
      INFO(model << " at " << report.environment.time);
      const CheckResult check = check_report(report);
      CHECK(reasons(check.findings).empty());
      REQUIRE(check.basis == CheckBasis::recording);
      for (const std::string name : {"dram.read", "dram.copy", "l1.read", "compute.fp32"}) {
        CHECK(reasons(check_report(worsened(report, name, 0.05), {check.baseline}).findings) ==
              "worse:" + name);
      }
    }
  }
}

TEST_CASE("a recording is a median of several runs, and not at the bottom of their range") {
  for (const auto& [model, reports] : real_reports()) {
    const Report recording = check_report(reports.front()).baseline.value_or(Report());
    for (const std::string name : {"dram.read", "dram.write", "l2.read", "compute.fp32"}) {
      INFO(model << " " << name);
      const Metric& recorded = recording.metrics.at(name);
      CHECK(recorded.samples >= 5);
      CHECK(std::ranges::any_of(
          reports, [&](const Report& run) { return run.metrics.at(name).value < recorded.value; }));
    }
  }
}

TEST_CASE("a recording is only for cards of its model and memory clock") {
  Report report = real_reports().begin()->second.front();
  SECTION("memory clock") {
    report.device.memory_clock_mhz = 1000;
  }
  SECTION("SMs") {
    report.device.sm_count -= 2;
  }
  SECTION("MIG") {
    report.device.mig = true;
  }
  CHECK(check_report(report).basis == CheckBasis::own_limits);
}

// Each card is a real run drawn at random, with the noise of a repeat added once more.
TEST_CASE("among 1,000 cards derived from real runs, the ten that are 5% slow are found") {
  for (const auto& [model, reports] : real_reports()) {
    INFO(model);
    std::map<std::string, double> noise = repeat_noise(reports);
    std::vector<std::string> strict = strict_metrics(reports.front());
    // Healthy H200s differ by up to 5% in these.
    std::erase(strict, "dram.latency");
    std::erase(strict, "l2.far_latency");
    std::mt19937 random(1);
    std::normal_distribution<double> normal;
    Fleet fleet;
    for (std::size_t i = 0; i < 1000; ++i) {
      // A card that is over 2% better than the median can lose 5% and lie within the tolerance.
      const bool slow = i % 100 == 0;
      Report card = slow ? reports.front() : reports[random() % reports.size()];
      for (auto& [name, figure] : card.metrics)
        scale(figure, std::exp(noise[name] * normal(random)));
      if (slow)
        worsen(card.metrics.at(i < 500 ? "dram.read" : strict[random() % strict.size()]), 0.05);
      card.device.uuid = "GPU-" + std::to_string(i);
      fleet.add(card, slow ? "slow" : "healthy");
    }
    const FleetResult result = fleet.judge();
    int found = 0;
    int accused = 0;
    for (const FleetCard& card : result.groups.at(0).cards) {
      if (card.source == "slow" && card.verdict == Verdict::fail) ++found;
      if (card.source == "healthy" && card.verdict != Verdict::pass) ++accused;
    }
    CHECK(found == 10);
    CHECK(accused <= 1);
  }
}

}  // namespace
}  // namespace gpuprobe::test
