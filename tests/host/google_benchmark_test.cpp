// What Google Benchmark makes of a timed call's record. CMakeLists.txt has what it must print.
#include <benchmark/benchmark.h>

#include <gpuprobe/google_benchmark.hpp>

namespace {

void recorded(benchmark::State& state) {
  gpuprobe::KernelResult call{.skipped = {{"kernel.time", gpuprobe::reason::out_of_memory}}};
  if (state.range(0) > 0) {
    call.time = gpuprobe::Measurement{.value = 12.5, .flags = {"unstable", "contended"}};
    call.bandwidth = 640;
  }
  if (state.range(0) == 2) call.figures["wrong"] = "row 7 differs";
  gpuprobe::set_benchmark_result(state, call);
}

GPUPROBE_BENCHMARK(recorded)->Arg(1)->Arg(0)->Arg(2);

}  // namespace

BENCHMARK_MAIN();
