// Times each call on an open session, and shows how well ten default profiles repeat.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <gpuprobe/gpuprobe.hpp>

using namespace gpuprobe;

namespace {

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

template <class Call>
void time_call(const char* name, int runs, Call call) {
  std::vector<double> milliseconds;
  for (int run = 0; run < runs; ++run) {
    const auto began = std::chrono::steady_clock::now();
    static_cast<void>(call());
    const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - began;
    milliseconds.push_back(took.count());
  }
  std::printf("%-28s %8.1f ms, at most %.1f\n", name, median(milliseconds),
              *std::max_element(milliseconds.begin(), milliseconds.end()));
}

template <class Probe>
void time_probe(const char* name, Session& gpu) {
  time_call(name, 1, [&] { return Probe{}.run(gpu); });
}

void print_repeatability(const std::vector<Report>& reports) {
  std::printf("\n%-28s %10s %s\n", "metric", "median", "furthest from it, flagged runs");
  for (const auto& [name, first] : reports.front().metrics) {
    std::vector<double> values;
    int flagged = 0;
    for (const Report& report : reports) {
      const auto found = report.metrics.find(name);
      if (found == report.metrics.end()) continue;
      values.push_back(found->second.value);
      flagged += found->second.flags.empty() ? 0 : 1;
    }
    const double middle = median(values);
    double furthest = 0;
    for (const double value : values) furthest = std::max(furthest, std::abs(value - middle));
    std::printf("%-28s %10.4g %5.1f%% %d\n", name.c_str(), middle,
                middle > 0 ? 100 * furthest / middle : 0, flagged);
  }
}

}  // namespace

int main() try {
  std::optional<Session> first;
  time_call("first Session", 1, [&] { return first.emplace().device().ordinal; });
  time_call("another Session", 5, [] { return Session(); });
  Session& gpu = first.value();
  std::printf("%s\n", gpu.device().name.c_str());

  time_call("profile, quick", 10, [&] { return profile(gpu, {Mode::quick}); });
  time_call("BandwidthProbe::scan", 1, [&] { return BandwidthProbe::scan(gpu); });
  time_probe<BandwidthProbe>("BandwidthProbe", gpu);
  time_probe<PointerChaseProbe>("PointerChaseProbe", gpu);
  time_probe<LaunchOverheadProbe>("LaunchOverheadProbe", gpu);
  time_probe<GridBarrierProbe>("GridBarrierProbe", gpu);
  time_probe<DivergenceProbe>("DivergenceProbe", gpu);
  time_probe<CacheGeometryProbe>("CacheGeometryProbe", gpu);
  time_probe<BankConflictProbe>("BankConflictProbe", gpu);
  time_probe<LoadPathProbe>("LoadPathProbe", gpu);
  time_probe<TlbProbe>("TlbProbe", gpu);
  time_probe<SmLatencyProbe>("SmLatencyProbe", gpu);
  time_probe<LoadedLatencyProbe>("LoadedLatencyProbe", gpu);
  time_probe<AccessPatternProbe>("AccessPatternProbe", gpu);
  time_probe<AtomicProbe>("AtomicProbe", gpu);
  time_probe<ComputeProbe>("ComputeProbe", gpu);
  time_probe<InstructionProbe>("InstructionProbe", gpu);
  time_probe<AsyncCopyProbe>("AsyncCopyProbe", gpu);
  time_probe<TopologyProbe>("TopologyProbe", gpu);

  std::vector<Report> reports;
  time_call("profile, default", 10, [&] { return reports.emplace_back(profile(gpu)).mode; });
  print_repeatability(reports);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
