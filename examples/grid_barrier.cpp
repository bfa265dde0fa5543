// What does a barrier across all blocks cost?
// Each line is "%d iterations, %f total elapsed millis, %f avg elapsed millis". Unlike CUB's test,
// it gives the median of short samples as its average, and refuses a grid that would hang.
#include <algorithm>
#include <cstdio>
#include <gpuprobe/gpuprobe.hpp>

#include "example.hpp"

namespace {

constexpr const char* about =
    "Times the classic flag barrier, and compares it with the others.\n"
    "  --i=N             iterations (10000)\n"
    "  --block-size=N    threads in a block (128)\n"
    "  --grid-size=N     blocks (1024 threads' worth on each SM)\n";

int grid_barrier(const example::Options& options) {
  using gpuprobe::BarrierKind;
  const int iterations = options.count("--i").value_or(10000);
  const int block_size = options.count("--block-size").value_or(128);
  const std::optional<int> chosen_grid = options.count("--grid-size");

  gpuprobe::Session gpu = options.open();
  const gpuprobe::DeviceInfo& card = gpu.device();
  const int blocks_per_sm =
      std::clamp(card.max_threads_per_block / block_size, 1, card.max_blocks_per_sm);
  const int grid_size = chosen_grid.value_or(blocks_per_sm * card.sm_count);

  gpuprobe::GridBarrierProbe probe;
  probe.kinds = {BarrierKind::flags, BarrierKind::grid_sync, BarrierKind::gpuprobe};
  probe.block_sizes = {block_size};
  probe.grid_sizes = {grid_size};
  probe.iterations = iterations;
  const gpuprobe::GridBarrierResult result = probe.run(gpu);  // Throws if the grid cannot fit.

  example::Conclusion conclusion;
  std::printf("Initializing software global barrier for Kernel<<<%d,%d>>> with %d occupancy\n",
              grid_size, block_size, grid_size / card.sm_count);
  if (!result.flag_barrier) return conclusion.none(result.skipped);
  const double microseconds = conclusion.value(*result.flag_barrier);
  std::printf("%d iterations, %f total elapsed millis, %f avg elapsed millis\n", iterations,
              microseconds * iterations / 1000, microseconds / 1000);
  if (!result.grid_sync || !result.gpuprobe) return conclusion.none(result.skipped);
  std::printf("# The flag barrier takes %.2f us, grid.sync() %.2f us and gpuprobe's %.2f us.",
              microseconds, conclusion.value(*result.grid_sync),
              conclusion.value(*result.gpuprobe));
  return conclusion.end();
}

}  // namespace

int main(int argc, char** argv) {
  return example::run(argc, argv, about, grid_barrier);
}
