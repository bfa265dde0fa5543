// What does it cost when the threads of a warp take different paths?
// Each line is "%2d threads: %f Gops/s". By default it runs the workload of divergence.cu, which
// mixes divergence with lost coalescing.
#include <cstdio>
#include <gpuprobe/gpuprobe.hpp>

#include "example.hpp"

namespace {

constexpr const char* about =
    "Groups of 64 down to 1 threads each call one of 32 functions.\n"
    "  --workload=W      memory (the default), which also loses coalescing, or\n"
    "                    arithmetic, which isolates divergence\n"
    "  --elements=N      integers in the memory workload (several times L2)\n";

int divergence(const example::Options& options) {
  const std::string workload = options.text("--workload").value_or("memory");
  if (workload != "memory" && workload != "arithmetic") {
    example::refuse("--workload must be memory or arithmetic");
  }
  gpuprobe::DivergenceProbe probe;
  if (workload == "memory") probe.workload = gpuprobe::DivergenceWorkload::memory;
  probe.elements = options.count("--elements");

  gpuprobe::Session gpu = options.open();
  const gpuprobe::DivergenceResult result = probe.run(gpu);

  example::Conclusion conclusion;
  for (const gpuprobe::DivergencePoint& point : result.points) {
    std::printf("%2d threads: %f Gops/s\n", point.group_size, conclusion.value(point.throughput));
  }
  if (!result.slowdown) return conclusion.none(result.skipped);
  std::printf("# On the %s workload, one thread a path is %.1f times slower than a converged warp.",
              workload.c_str(), conclusion.value(*result.slowdown));
  return conclusion.end();
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, about, divergence);
}
