// How long does a load from global memory take, and which caches does that reveal?
// Each line is "%d, %f", indented: the footprint in bytes, and cycles.
#include <cstdio>
#include <gpuprobe/gpuprobe.hpp>

#include "example.hpp"

namespace {

constexpr const char* about =
    "One thread follows a random chain through more and more global memory.\n"
    "  --max-size=MIB    the largest footprint (several times L2)\n";

int global_latency(const example::Options& options) {
  gpuprobe::PointerChaseProbe probe;
  if (const auto mib = options.count("--max-size")) probe.max_bytes = *mib * (std::size_t{1} << 20);

  gpuprobe::Session gpu = options.open();
  const gpuprobe::PointerChaseResult result = probe.run(gpu);

  example::Conclusion conclusion;
  std::printf("bytes, latency (clocks)\n");
  for (const gpuprobe::ChasePoint& point : result.points) {
    std::printf("  %zu, %f\n", point.bytes, conclusion.value(point.cycles));
  }
  if (result.levels.empty()) return conclusion.none(result.skipped);
  std::printf("# Levels:");
  for (const gpuprobe::Level& level : result.levels) {
    std::printf(" %.0f cycles", level.cycles);
    if (!level.capacity) continue;
    std::printf(" up to %zu-%zu KiB, then", level.capacity->low >> 10, level.capacity->high >> 10);
  }
  std::printf(".");
  return conclusion.end();
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, about, global_latency);
}
