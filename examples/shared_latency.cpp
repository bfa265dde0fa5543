// How long does a shared-memory load take?
// Each line is "%d, %f", indented: the stride in words, as in shared.cu, and cycles. It leaves out
// the index arithmetic, so its figure is lower than that program's.
#include <algorithm>
#include <cstdio>
#include <gpuprobe/gpuprobe.hpp>

#include "example.hpp"

namespace {

constexpr const char* about =
    "One thread follows a chain through 256 words of shared memory, at each stride.\n";

int shared_latency(const example::Options& options) {
  constexpr std::size_t word = 4;
  constexpr std::size_t words = 256;
  gpuprobe::PointerChaseProbe probe;
  probe.space = gpuprobe::Space::shared;
  probe.pattern = gpuprobe::ChainPattern::strided;
  probe.footprints = {words * word};
  for (std::size_t stride = 1; stride <= words; ++stride) probe.strides.push_back(stride * word);

  gpuprobe::Session gpu = options.open();
  const gpuprobe::PointerChaseResult result = probe.run(gpu);

  example::Conclusion conclusion;
  std::vector<double> latencies;
  std::printf("Shared memory latency for varying stride.\nstride (words), latency (clocks)\n");
  for (const gpuprobe::ChasePoint& point : result.points) {
    latencies.push_back(conclusion.value(point.cycles));
    std::printf("  %d, %f\n", static_cast<int>(point.stride / word), latencies.back());
  }
  if (latencies.empty()) return conclusion.none(result.skipped);
  std::sort(latencies.begin(), latencies.end());
  std::printf("# A shared-memory load takes %.1f cycles (%.1f to %.1f over the strides).",
              latencies[latencies.size() / 2], latencies.front(), latencies.back());
  return conclusion.end();
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, about, shared_latency);
}
