#include <algorithm>
#include <array>

#include "probes/analysis.hpp"
#include "probes/async_copy/plan.hpp"
#include "support/require.hpp"

namespace gpuprobe {
namespace async_copy {
namespace {

using Result = AsyncCopyResult;

constexpr const char* group = "Asynchronous copies";
constexpr MetricKind latency{group, "cycles", Better::lower};
constexpr MetricKind bandwidth{group, "GB/s", Better::higher};

constexpr std::array<Field<Result>, 3> latency_fields = {{
    {&Result::cp_async_latency,
     {"async_copy.cp_async_latency", "cp.async from L2",
      "A 16-byte cp.async from L2, the wait for it and a load of its first word", latency}},
    {&Result::bulk_latency,
     {"async_copy.bulk_latency", "Bulk copy from L2",
      "A 16-byte bulk (TMA) copy from L2, the wait for it and a load of its first word", latency}},
    {&Result::tensor_latency,
     {"async_copy.tensor_latency", "Tensor copy from L2",
      "A 128-byte tensor (TMA) copy from L2, the wait for it and a load of its first word",
      latency}},
}};

constexpr std::array<Field<Result>, 4> dram_fields = {{
    {&Result::cp_async_read,
     {"async_copy.cp_async_read", "cp.async from DRAM",
      "All SMs copying from DRAM to shared memory with cp.async", bandwidth}},
    {&Result::bulk_read,
     {"async_copy.bulk_read", "Bulk copies from DRAM",
      "All SMs copying contiguous tiles from DRAM to shared memory with TMA", bandwidth}},
    {&Result::tensor_read,
     {"async_copy.tensor_read", "Tensor copies from DRAM",
      "All SMs copying swizzled tiles of a matrix from DRAM to shared memory with TMA", bandwidth}},
    {&Result::bulk_write,
     {bulk_write, "Bulk copies to DRAM", "All SMs copying from shared memory to DRAM with TMA",
      bandwidth}},
}};

constexpr std::array<Field<Result>, 4> on_chip_fields = {{
    {&Result::bulk_l2_read,
     {bulk_l2_read, "Bulk copies from L2", "All SMs copying what fits in L2 to shared memory",
      bandwidth}},
    {&Result::multicast_read,
     {multicast_read, "Multicast from L2",
      "The same to both blocks of clusters of 2, counting the bytes that arrive", bandwidth}},
    {&Result::cluster_read,
     {cluster_read, "Loads within a cluster",
      "All SMs loading from the other block's shared memory, in clusters of 2", bandwidth}},
    {&Result::cluster_copy,
     {cluster_copy, "Copies within a cluster",
      "All SMs copying to the other block's shared memory with TMA, in clusters of 2", bandwidth}},
}};

constexpr MetricSpec in_flight{
    "async_copy.bytes_in_flight",
    "In flight on each SM for 95%",
    "The least stages times tile size that reaches 95% of the copies' peak from DRAM",
    {group, "bytes", Better::lower}};
constexpr CurveSpec latency_curve{"async_copy.bulk_latency_by_size",
                                  "A bulk copy from L2",
                                  {"size", "bytes"},
                                  {"latency", "cycles"}};
constexpr CurveSpec needed_curve{"async_copy.stages_needed",
                                 "Stages in flight for 95% of the peak",
                                 {"tile", "bytes"},
                                 {"stages", "count"}};

std::vector<TileSweep> sweeps_of(const Plan& plan, const Samples& samples) {
  std::vector<TileSweep> tiles;
  for (const SweptPipeline& point : plan.sweep) {
    const std::size_t tile = point.pipeline.tile_bytes;
    if (!tiles.empty() && tiles.back().tile_bytes == tile) continue;
    std::vector<SweepPoint> points = curve(samples, sweep_name(tile));
    for (SweepPoint& each : points) {
      if (plan.dram.small) add_flag(each.y.flags, flag::small_buffer);
    }
    if (!points.empty()) tiles.push_back({tile, std::move(points)});
  }
  return tiles;
}

// The peak is a figure of its own, since a sweep that the caller chose may not reach it.
void find_needed_stages(const Plan& plan, const Samples& samples, Result& result) {
  std::optional<std::string> unsound = why_unsound(samples, read_name(plan.swept));
  for (const TileSweep& tile : result.tiles) {
    if (!unsound) unsound = why_unsound(samples, sweep_name(tile.tile_bytes));
  }
  if (!unsound) {
    const double enough = 0.95 * curve(samples, read_name(plan.swept)).front().y.value;
    for (TileSweep& tile : result.tiles) {
      const auto first = std::find_if(tile.by_stages.begin(), tile.by_stages.end(),
                                      [&](const SweepPoint& at) { return at.y.value >= enough; });
      if (first == tile.by_stages.end()) continue;
      tile.stages_needed = static_cast<int>(first->x);
      const double bytes = first->x * static_cast<double>(tile.tile_bytes);
      if (!result.bytes_in_flight || bytes < result.bytes_in_flight->value) {
        result.bytes_in_flight = inferred(bytes, {*first}, samples);
      }
    }
  }
  if (!result.bytes_in_flight) {
    result.skipped.push_back({in_flight.name, unsound.value_or(reason::not_observed)});
  }
}

}  // namespace

Result analyse(const Plan& plan, const Samples& samples) {
  Result result;
  fill_fields(result, latency_fields, samples);
  fill_fields(result, dram_fields, samples);
  fill_fields(result, on_chip_fields, samples);
  for (const Field<Result>& field : dram_fields) {
    std::optional<Measurement>& figure = result.*field.member;
    set_limit(figure, plan.dram_limit, samples);
    if (figure && plan.dram.small) add_flag(figure->flags, flag::small_buffer);
  }
  result.bulk_latency_by_size = curve(samples, latency_name(CopyInstruction::bulk));
  result.swept = plan.swept;
  result.tiles = sweeps_of(plan, samples);
  find_needed_stages(plan, samples, result);
  return result;
}

std::vector<MetricInfo> metrics() {
  return listed(latency_fields, dram_fields, on_chip_fields, in_flight);
}

}  // namespace async_copy

void add_result(Report& report, const AsyncCopyResult& result) {
  using namespace async_copy;
  add_fields(report, result, latency_fields);
  add_fields(report, result, dram_fields);
  add_fields(report, result, on_chip_fields);
  add_curve(report, latency_curve, result.bulk_latency_by_size);

  std::string note = instruction_names.at(static_cast<std::size_t>(result.swept));
  std::vector<SweepPoint> needed;
  for (const TileSweep& tile : result.tiles) {
    const std::string name = sweep_name(tile.tile_bytes);
    const std::string size = describe_bytes(tile.tile_bytes);
    const std::string label = "Tiles of " + size;
    add_curve(report,
              {name.c_str(), label.c_str(), {"stages in flight", "count"}, {"bandwidth", "GB/s"}},
              tile.by_stages);
    if (!tile.stages_needed) continue;
    note += (needed.empty() ? ": " : ", ") + std::to_string(*tile.stages_needed) + " x " + size;
    needed.push_back({static_cast<double>(tile.tile_bytes), exactly(*tile.stages_needed)});
  }
  add_curve(report, needed_curve, needed);
  add_metric(report, in_flight, result.bytes_in_flight, note);
}

}  // namespace gpuprobe
