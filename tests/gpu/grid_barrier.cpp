#include "gpu/gpu_test.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

TEST_CASE("the headline figures are for a grid that fills the card", "[barrier][figures]") {
  const GridBarrierResult result = GridBarrierProbe{}.run(shared_session());
  CHECK(result.grid_size == result.max_grid_size);
  CHECK(result.block_size == 128);
  for (const auto& figure :
       {result.grid_sync, result.flag_barrier, result.gpuprobe, result.relaunch}) {
    CHECK(value_of(figure) > 0);
  }
  CHECK(result.fastest.has_value());
}

TEST_CASE("every barrier counts its rounds on odd grids and blocks", "[barrier]") {
  GridBarrierProbe probe;
  probe.block_sizes = {33, 1, 1024};
  probe.grid_sizes = {1, 3, 10};
  probe.iterations = 1;
  probe.sampling = brief;
  const GridBarrierResult result = probe.run(shared_session());
  CHECK(result.block_size == 33);
  CHECK(result.points.size() == (result.cluster ? 5 : 4) * 9);
  CHECK(value_of(result.gpuprobe) > 0);
}

TEST_CASE("the probe refuses a grid that cannot be co-resident", "[barrier]") {
  GridBarrierProbe probe;
  probe.grid_sizes = {1'000'000};
  check_error(ErrorCode::invalid_argument, "the largest that fits",
              [&] { return probe.run(shared_session()); });
}
