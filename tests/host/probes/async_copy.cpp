#include "host/probes/recorded.hpp"
#include "probes/async_copy/plan.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

namespace {

const std::string in_flight = "async_copy.bytes_in_flight";

// A peak of 3000 GB/s, and tiles of 8 and 32 KiB.
Samples two_tiles() {
  Samples samples;
  samples.add("async_copy.bulk_read", {{3000}});
  for (const auto& [stages, speed] :
       {std::pair{2, 2000.0}, {4, 2840.0}, {5, 2860.0}, {6, 2990.0}}) {
    samples.add(async_copy::sweep_name(8 * kib), stages, {{speed}});
  }
  samples.add(async_copy::sweep_name(32 * kib), 1, {{2700}});
  samples.add(async_copy::sweep_name(32 * kib), 2, {{3000}});
  return samples;
}

}  // namespace

TEST_CASE("on every card a pipeline fits in shared memory, and a sample in whole tiles") {
  for (const Facts& facts : all_cards()) {
    CAPTURE(facts.device.name);
    const async_copy::Plan plan = async_copy::plan({}, facts);
    CHECK(plan.sweep.empty() == (facts.kernel_architecture < 80));
    CHECK_FALSE(plan.candidates.empty());
    CHECK(plan.dram.bytes >= 12 * facts.device.l2_bytes);
    for (const async_copy::SweptPipeline& point : plan.sweep) {
      CHECK(point.pipeline.bytes() < facts.device.shared_bytes_per_block);
      CHECK(point.sample_bytes % async_copy::window_unit == 0);
      CHECK(point.sample_bytes <= plan.dram.window_bytes);
      CHECK(point.sample_bytes >= 4 * point.pipeline.bytes() * facts.device.sm_count);
    }
  }
}

TEST_CASE("kernels for an older card sweep with cp.async, and lack the rest") {
  Facts facts = h100();
  facts.kernel_architecture = 80;
  const async_copy::Plan plan = async_copy::plan({}, facts);
  CHECK(plan.swept == CopyInstruction::cp_async);
  CHECK(plan.unsupported.size() == 9);
  CHECK(async_copy::plan({.instruction = CopyInstruction::tensor}, facts).sweep.empty());
  CHECK(async_copy::plan({}, t4()).unsupported.size() + 1 == async_copy::metrics().size());
  CHECK(async_copy::plan({}, h100()).unsupported.empty());
}

TEST_CASE("wrong tiles and stages are refused by name") {
  const auto refused = [](const AsyncCopyProbe& probe, const char* words) {
    check_error(ErrorCode::invalid_argument, words,
                [&] { return async_copy::plan(probe, h100()); });
  };
  refused({.tile_bytes = {}}, "needs a tile size");
  refused({.tile_bytes = {64 * kib}}, "a tile is 64 KiB; it must be from 1 KiB to 32 KiB");
  refused({.tile_bytes = {12 * kib}}, "power of two");
  refused({.stages = {33}}, "stages is 33");
  refused({.tile_bytes = {32 * kib}, .stages = {8}}, "shared memory");
}

TEST_CASE("the stages needed are the fewest that reach 95% of the peak") {
  const AsyncCopyResult result = async_copy::analyse(async_copy::plan({}, h100()), two_tiles());
  REQUIRE(result.tiles.size() == 2);
  CHECK(result.tiles[0].stages_needed == 5);
  CHECK(result.tiles[1].stages_needed == 2);
  Report report;
  add_result(report, result);
  CHECK(report.metrics.at(in_flight).value == 40 * kib);
  CHECK(report.metrics.at(in_flight).note == "bulk: 5 x 8 KiB, 2 x 32 KiB");
  CHECK(report.curves.at("async_copy.stages_needed").points.size() == 2);
}

TEST_CASE("a sweep that stays under the peak, or is disturbed, names no stages") {
  const async_copy::Plan plan = async_copy::plan({}, h100());
  Samples samples = two_tiles();
  samples.add("async_copy.bulk_read", {{3300}});
  CHECK(skip_in_report(async_copy::analyse(plan, samples), in_flight) == reason::not_observed);
  samples = two_tiles();
  samples.add(async_copy::sweep_name(8 * kib), 4, {{1000}, 1980, {flag::contended}});
  const AsyncCopyResult result = async_copy::analyse(plan, samples);
  CHECK(skip_in_report(result, in_flight) == reason::busy);
  CHECK_FALSE(result.tiles.at(1).stages_needed);
}

TEST_CASE("recorded copies need about as much in flight at every tile size") {
  const AsyncCopyResult result =
      async_copy::analyse(async_copy::plan({}, h100()), recorded("h100", "async_copy"));
  CHECK(result.skipped.empty());
  CHECK(there(result.bulk_read).share_of_limit().value_or(0) == Approx(0.96).margin(0.01));
  REQUIRE(result.tiles.size() == 5);
  for (const TileSweep& tile : result.tiles) {
    CHECK(tile.stages_needed.value_or(0) * tile.tile_bytes >= 24 * kib);
    CHECK(tile.stages_needed.value_or(0) * tile.tile_bytes <= 64 * kib);
  }
}
