#include "gpu/gpu_test.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

TEST_CASE("each copy instruction brings the right words, at odd stages too", "[async_copy]") {
  const CopyInstruction instruction =
      GENERATE(CopyInstruction::cp_async, CopyInstruction::bulk, CopyInstruction::tensor);
  const AsyncCopyResult result =
      AsyncCopyProbe{instruction, {kib, 32 * kib}, {1, 3, 31}, brief}.run(shared_session());
  if (!has_hopper_kernels()) {
    CHECK(reason_for(result, "async_copy.bulk_read") == reason::unsupported);
    CHECK(reason_for(result, "cluster.read") == reason::unsupported);
    return;
  }
  CHECK(value_of(result.cluster_copy) > 0);
  CHECK(value_of(result.bulk_write) > 0);
  CHECK(result.swept == instruction);
  REQUIRE(result.tiles.size() == 2);
  CHECK(result.tiles[0].by_stages.size() == 3);
  CHECK(result.tiles[1].by_stages.size() == 2);  // 31 of them do not fit
}

TEST_CASE("copies are slower than loads to start, and as fast once enough are in flight",
          "[async_copy][figures]") {
  if (!is_hopper() || !has_hopper_kernels()) return;
  const AsyncCopyResult result = AsyncCopyProbe{}.run(shared_session());
  CHECK(result.skipped.empty());
  CHECK(value_of(result.cp_async_latency) > 250);  // a load from L2
  CHECK(value_of(result.bulk_latency) > value_of(result.cp_async_latency));
  CHECK(result.bulk_latency_by_size.back().y.value > value_of(result.bulk_latency) + 200);
  for (const auto& dram :
       {result.cp_async_read, result.bulk_read, result.tensor_read, result.bulk_write}) {
    CHECK(value_of(dram) > 0.9 * dram.value_or(Measurement{}).limit.value_or(1e9));
  }
  CHECK(value_of(result.bulk_l2_read) > 1.3 * value_of(result.bulk_read));
  CHECK(value_of(result.multicast_read) > 1.3 * value_of(result.bulk_l2_read));
  CHECK(value_of(result.cluster_copy) > 0.9 * value_of(result.cluster_read));

  // Little's law: the bytes in flight are the bandwidth times at least DRAM's idle latency.
  const double per_sm = value_of(result.bulk_read) / shared_session().device().sm_count;
  const double nanoseconds = value_of(result.bytes_in_flight) / per_sm;
  CHECK(nanoseconds > 350);
  CHECK(nanoseconds < 2000);
}
