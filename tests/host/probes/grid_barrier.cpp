#include "host/probes/recorded.hpp"
#include "probes/grid_barrier/plan.hpp"
#include "support/errors.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

namespace {

std::vector<int> grids_of(const grid_barrier::Plan& plan, BarrierKind kind) {
  std::vector<int> grids;
  for (const grid_barrier::Point& point : plan.points) {
    if (point.kind == kind) grids.push_back(point.grid_size);
  }
  return grids;
}

Report report_of(const GridBarrierProbe& probe, const Facts& facts, const Samples& samples) {
  Report report;
  add_result(report, grid_barrier::analyse(grid_barrier::plan(probe, facts), samples));
  return report;
}

}  // namespace

TEST_CASE("barrier grids double from one block an SM, and the full card comes first") {
  CHECK(grids_of(grid_barrier::plan({}, h100()), BarrierKind::flags) ==
        std::vector{2112, 1056, 528, 264, 132});
  CHECK(grids_of(grid_barrier::plan({}, t4()), BarrierKind::flags) ==
        std::vector{320, 160, 80, 40});
  CHECK(grids_of(grid_barrier::plan({}, t4()), BarrierKind::cluster).empty());
}

TEST_CASE("every barrier point fits its card and gets its iterations in short samples") {
  GridBarrierProbe probe;
  probe.block_sizes = {1, 100, 1024};
  probe.iterations = 10'000;
  for (const Facts& facts : all_cards()) {
    CAPTURE(facts.device.name);
    for (const grid_barrier::Point& point : grid_barrier::plan(probe, facts).points) {
      CHECK(point.grid_size <= facts.resident_blocks(point.block_size));
      CHECK(point.rounds % grid_barrier::placements == 0);
      CHECK(point.rounds * point.grid_size <= 300'000);  // 0.6 ms, at 2 ns a block
      CHECK(point.tolerated_gap_us <= 1000);
      CHECK(point.rounds * point.sampling.min_samples >= probe.iterations);
      CHECK(point.sampling.max_samples > point.sampling.min_samples);
    }
  }
}

TEST_CASE("a sample of the flag barrier is shorter where few threads gather many flags") {
  const auto rounds = [](int block_size) {
    const GridBarrierProbe probe{{BarrierKind::flags}, {block_size}, {1056}};
    return grid_barrier::plan(probe, h100()).points.front().rounds;
  };
  CHECK(rounds(256) == 64);
  CHECK(rounds(8) == grid_barrier::placements);
}

TEST_CASE("the cluster barrier, whose samples scatter, takes more of them") {
  const auto samples = [](BarrierKind kind) {
    return grid_barrier::plan({{kind}}, h100()).points.front().sampling.min_samples;
  };
  CHECK(samples(BarrierKind::grid_sync) == 5);
  CHECK(samples(BarrierKind::cluster) == 31);
}

TEST_CASE("wrong barrier options are refused by name") {
  const auto refused = [](const GridBarrierProbe& probe, const char* words) {
    check_error(ErrorCode::invalid_argument, words,
                [&] { return grid_barrier::plan(probe, h100()); });
  };
  refused({.grid_sizes = {2113}}, "the largest that fits has 2112 blocks");
  refused({.block_sizes = {128, 1024}, .grid_sizes = {265}}, "fits has 264 blocks");
  refused({.grid_sizes = {0}}, "a grid size is 0");
  refused({.block_sizes = {1025}}, "a block size is 1025");
  refused({.block_sizes = std::vector<int>()}, "block_sizes is empty");
  refused({.iterations = 0}, "iterations is 0");
  refused({.kinds = {static_cast<BarrierKind>(7)}}, "unknown barrier");
}

TEST_CASE("the fastest barrier is one that joins the whole of the largest grid") {
  Samples samples;
  samples.add("barrier.grid_sync", 2112, {{4.3}});
  samples.add("barrier.grid_sync", 132, {{1.1}});
  samples.add("barrier.gpuprobe", 2112, {{1.7}});
  samples.add("barrier.cluster", 2112, {{0.6}});
  const GridBarrierResult result = grid_barrier::analyse(grid_barrier::plan({}, h100()), samples);
  CHECK(result.fastest == BarrierKind::gpuprobe);
  CHECK(result.grid_sync.value_or(Measurement{}).value == 4.3);
  REQUIRE(result.points.size() == 4);
  CHECK(result.points.front().grid_size == 132);
}

TEST_CASE("a smaller grid never stands in for a barrier's missing figure") {
  Samples samples;
  samples.add("barrier.grid_sync", 40, {{1.1}});
  samples.add("barrier.flags_block_256", 160, {{3}});
  samples.skipped["barrier.grid_sync"] = reason::busy;
  samples.stopped = reason::out_of_time;
  const Report report = report_of({.block_sizes = {128, 256}}, t4(), samples);
  CHECK(report.metrics.empty());
  CHECK(report.skipped.at("barrier.grid_sync") == reason::busy);
  CHECK(report.skipped.at("barrier.flags") == reason::out_of_time);
  CHECK(report.skipped.at("barrier.cluster") == reason::unsupported);
  CHECK(report.curves.contains("barrier.grid_sync"));
  CHECK(report.curves.contains("barrier.flags_block_256"));
}

TEST_CASE("recorded barriers name ours the fastest on a full card") {
  const std::string card = GENERATE("h100", "h200");
  const GridBarrierResult result = grid_barrier::analyse(grid_barrier::plan({}, card_named(card)),
                                                         recorded(card, "grid_barrier"));
  CHECK(result.grid_size == 2112);
  CHECK(result.fastest == BarrierKind::gpuprobe);
  CHECK(result.points.size() == 25);
  CHECK(result.skipped.empty());
}
