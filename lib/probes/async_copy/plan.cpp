#include "probes/async_copy/plan.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "support/require.hpp"

namespace gpuprobe::async_copy {
namespace {

// The barriers, and the alignment that the swizzle of a tensor copy needs.
constexpr std::size_t shared_overhead = 2 * kib;

std::string name_of(CopyInstruction instruction) {
  return instruction_names.at(static_cast<std::size_t>(instruction));
}

void check(const AsyncCopyProbe& options) {
  require(!options.tile_bytes.empty() && !options.stages.empty(),
          "the sweep needs a tile size and a count of stages");
  for (const std::size_t tile : options.tile_bytes) {
    require_bytes("a tile", tile, kib, largest_tile);
    require(std::has_single_bit(tile),
            "a tile is " + describe_bytes(tile) + "; it must be a power of two");
  }
  for (const int stages : options.stages) {
    require_between("a count of stages", stages, 1, most_stages);
  }
  require(static_cast<std::size_t>(options.instruction.value_or(CopyInstruction::bulk)) <
              instruction_names.size(),
          "the instruction is none of CopyInstruction's values");
}

// About 150 us, also where so little is in flight that each round trip is all that counts.
std::size_t sample_bytes(const Plan& plan, const Facts& facts, const Pipeline& pipeline) {
  constexpr std::size_t most_round_trips = 200;
  const std::size_t bytes = std::min(facts.dram_bytes_in(150),
                                     most_round_trips * pipeline.bytes() * facts.device.sm_count);
  return std::min(round_up(bytes, window_unit), plan.dram.window_bytes);
}

}  // namespace

bool Plan::has(CopyInstruction instruction) const {
  return std::find(instructions.begin(), instructions.end(), instruction) != instructions.end();
}

std::string latency_name(CopyInstruction instruction) {
  return "async_copy." + name_of(instruction) + "_latency";
}

std::string read_name(CopyInstruction instruction) {
  return "async_copy." + name_of(instruction) + "_read";
}

std::string sweep_name(std::size_t tile_bytes) {
  return "async_copy.read_tile_" + std::to_string(tile_bytes);
}

Plan plan(const AsyncCopyProbe& options, const Facts& facts) {
  using enum CopyInstruction;
  check(options);
  Plan plan;
  plan.sampling = options.sampling;
  plan.sweep_sampling = no_finer_than(options.sampling, 0.02);
  plan.sweep_sampling.min_samples = (options.sampling.min_samples + 1) / 2;
  if (facts.has_hopper_features()) {
    plan.instructions = {bulk, tensor, cp_async};
  } else if (facts.kernel_architecture >= 80) {
    plan.instructions = {cp_async};
  }
  for (const CopyInstruction instruction : {cp_async, bulk, tensor}) {
    if (plan.has(instruction)) continue;
    plan.unsupported.insert(plan.unsupported.end(),
                            {latency_name(instruction), read_name(instruction)});
  }
  if (!plan.has(bulk)) {
    plan.unsupported.insert(plan.unsupported.end(),
                            {bulk_write, bulk_l2_read, multicast_read, cluster_read, cluster_copy});
  }
  plan.swept = options.instruction.value_or(plan.has(bulk) ? bulk : cp_async);

  Facts beside_counters = facts;
  beside_counters.available_bytes -= std::min(facts.available_bytes, round_up(counter_bytes, mib));
  plan.dram = dram_footprint(beside_counters, window_unit);
  // A tool can take milliseconds over each access.
  if (facts.instrumented && plan.dram.bytes > 0)
    plan.dram = dram_footprint(facts, window_unit, window_unit);
  plan.dram_limit = facts.dram_limit();
  // A split L2 holds a second copy of half of the lines, so a third of it is what surely fits.
  plan.l2_bytes = round_down(std::min(facts.device.l2_bytes / 3, plan.dram.bytes), largest_tile);

  const std::size_t room = facts.device.shared_bytes_per_block - shared_overhead;
  const std::set<int> counts(options.stages.begin(), options.stages.end());
  const std::set<std::size_t> tiles(options.tile_bytes.begin(), options.tile_bytes.end());
  for (const std::size_t tile : tiles) {
    for (const int stages : counts) {
      const Pipeline pipeline{tile, stages};
      if (pipeline.bytes() > room || !plan.has(plan.swept)) continue;
      plan.sweep.push_back({pipeline, sample_bytes(plan, facts, pipeline)});
    }
  }
  require(!plan.sweep.empty() || !plan.has(plan.swept),
          "none of these tiles and stages fit in a block's " + describe_bytes(room) +
              " of shared memory");
  // Just enough in flight is best: twice as much loses 1% on an H100.
  for (const Pipeline& pipeline :
       {Pipeline{16 * kib, 3}, Pipeline{16 * kib, 4}, Pipeline{16 * kib, 5}, Pipeline{32 * kib, 3},
        Pipeline{32 * kib, 5}}) {
    if (pipeline.bytes() <= room) plan.candidates.push_back(pipeline);
  }

  constexpr std::size_t links = 256;
  constexpr std::size_t spacing = 33 * kernels::line_bytes;  // odd, to use all of L2's slices
  plan.chain = kernels::Chain::random(links * spacing, spacing, facts.seed);
  plan.latency_sizes = {16, kib, 4 * kib, 16 * kib, largest_tile};
  return plan;
}

}  // namespace gpuprobe::async_copy
