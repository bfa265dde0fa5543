#include "cuda/launch.cuh"
#include "kernels/chase.hpp"
#include "probes/async_copy/copies.cuh"
#include "probes/async_copy/tensor_map.hpp"
#include "support/require.hpp"

namespace gpuprobe::async_copy {
namespace {

// Isolates one copy's latency: each brings the address of the next, which the thread has to wait
// for and load. The first lap puts the chain in the near part of L2.
template <CopyInstruction instruction>
__global__ void latency_kernel(const __grid_constant__ CUtensorMap map, u64 base, u64 first_link,
                               u32 bytes, kernels::Hops hops, SampleRecord* record) {
  if constexpr (is_compiled<instruction>) {
    __shared__ u64 state;
    Barrier barrier(&state);
    if constexpr (instruction != CopyInstruction::cp_async) barrier.init(1);
    uint4* const tile = shared_tile(0, bytes);
    const auto hop = [&](u64 link) {
      if constexpr (instruction == CopyInstruction::cp_async) {
        cp_async(tile, reinterpret_cast<const void*>(link));
        wait_for_cp_async();
      } else {
        if constexpr (instruction == CopyInstruction::bulk) {
          bulk_copy(tile, reinterpret_cast<const void*>(link), bytes, barrier);
        } else {
          const auto offset = static_cast<u32>(link - base);
          tensor_copy(tile, map, offset % matrix_pitch, offset / matrix_pitch, bytes, barrier);
        }
        if (!barrier.wait()) return link;
      }
      return *reinterpret_cast<const u64*>(tile);
    };
    SampleTimer timer(record);
    record->proof = kernels::follow(first_link, hops, hop, timer, record);
    timer.finish();
  }
}

constexpr std::array latency_kernels = {latency_kernel<CopyInstruction::cp_async>,
                                        latency_kernel<CopyInstruction::bulk>,
                                        latency_kernel<CopyInstruction::tensor>};

Series sample(Gpu& gpu, const Plan& plan, const cuda::Buffer& buffer, CopyInstruction instruction,
              std::size_t bytes) {
  const kernels::Chain& chain = plan.chain;
  // Not whole laps, which would end where they began even if no copy was made.
  const kernels::Hops hops{chain.links(), chain.links() - kernels::Hops::unit};
  const auto base = reinterpret_cast<u64>(buffer.data());
  const CUtensorMap map = instruction == CopyInstruction::tensor
                              ? tensor_map(buffer.data(), buffer.size(), bytes)
                              : CUtensorMap{};
  KernelFigure figure{[&](SampleRecord* record) {
                        cuda::launch(gpu.stream(), {1, 1, bytes},
                                     latency_kernels.at(static_cast<std::size_t>(instruction)), map,
                                     base, base + chain.offset(0), bytes, hops, record);
                      },
                      [&](const SampleRecord& record) {
                        verify(record.proof == base + chain.offset(chain.advance(0, hops.total())),
                               "a chain's end");
                        return hops.cycles_each(record);
                      }};
  figure.warm_up = false;
  figure.ignores_copies = true;
  return sample_kernel(gpu, plan.sweep_sampling, figure);
}

}  // namespace

void load_latency() {
  for (const auto kernel : latency_kernels) cuda::load(kernel);
}

void collect_latency(Gpu& gpu, const Plan& plan, Samples& samples) {
  const cuda::Buffer buffer = gpu.allocate(plan.chain_bytes());
  gpu.zero(buffer.data(), buffer.size());
  kernels::build(gpu, buffer.data(), plan.chain);
  for (const CopyInstruction instruction : plan.instructions) {
    const std::vector<std::size_t> sizes =
        instruction == CopyInstruction::bulk
            ? plan.latency_sizes
            : std::vector{instruction == CopyInstruction::tensor ? tile_row_bytes
                                                                 : kernels::word_bytes};
    for (const std::size_t bytes : sizes) {
      samples.add(latency_name(instruction), bytes, sample(gpu, plan, buffer, instruction, bytes));
    }
  }
}

}  // namespace gpuprobe::async_copy
