// How much work must a kernel do before its launch stops being the cost?
// Each line is "%d\t%.2f": cycles and microseconds. Unlike breakevenKernelAsync.cu, it goes on
// until it has passed the break-even point, which on a current card lies beyond 2,400 cycles.
#include <cstdio>
#include <gpuprobe/gpuprobe.hpp>

#include "example.hpp"

namespace {

constexpr const char* about =
    "Times launches of a kernel that spins for more and more cycles, and names the\n"
    "length from which the card sets the pace.\n"
    "  --step=N          cycles between points (100)\n";

int launch_breakeven(const example::Options& options) {
  gpuprobe::LaunchOverheadProbe probe;
  probe.sweep_step = options.count("--step").value_or(100);
  probe.sweep_cycles = std::max(2400, probe.sweep_step);  // It goes on until it is past the knee.

  gpuprobe::Session gpu = options.open();
  const gpuprobe::LaunchOverheadResult result = probe.run(gpu);

  example::Conclusion conclusion;
  std::printf("Cycles\tus\n");
  for (const gpuprobe::SweepPoint& point : result.sweep) {
    std::printf("%d\t%.2f\n", static_cast<int>(point.x), conclusion.value(point.y));
  }
  if (!result.break_even || !result.stream) return conclusion.none(result.skipped);
  std::printf("# A launch costs %.2f us; the break-even is at about %.0f cycles.",
              conclusion.value(*result.stream), conclusion.value(*result.break_even));
  return conclusion.end();
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, about, launch_breakeven);
}
