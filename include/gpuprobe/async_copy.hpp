/// @file
/// What asynchronous copies cost, and how many stages of what size fill the memory system.
#pragma once

#include <gpuprobe/export.h>

#include <cstddef>
#include <gpuprobe/measurement.hpp>
#include <gpuprobe/report.hpp>
#include <gpuprobe/session.hpp>
#include <optional>
#include <vector>

namespace gpuprobe {

/// A way to copy from global to shared memory without passing through registers.
enum class CopyInstruction {
  cp_async,  ///< `cp.async`, 16 bytes a thread. From sm_80.
  bulk,      ///< `cp.async.bulk` (TMA), of contiguous bytes. From sm_90.
  tensor,    ///< `cp.async.bulk.tensor` (TMA), of swizzled 128-byte rows of a matrix. From sm_90.
};

/// Reading DRAM in tiles of one size, with one block on each SM.
struct TileSweep {
  std::size_t tile_bytes = 0;         ///< What one stage holds.
  std::vector<SweepPoint> by_stages;  ///< GB/s against the stages that each SM keeps in flight.
  /// The fewest of those stages that reach 95% of the instruction's peak. Absent if none does.
  /// A stage that a kernel computes on is not in flight, so such a kernel needs more.
  std::optional<int> stages_needed;
};

/// Latencies are in cycles, from issuing a small copy from L2 until a thread has loaded its first
/// word from shared memory. Bandwidths are in GB/s over the whole card.
struct AsyncCopyResult {
  std::optional<Measurement> cp_async_latency;  ///< CopyInstruction::cp_async.
  std::optional<Measurement> bulk_latency;      ///< CopyInstruction::bulk.
  std::optional<Measurement> tensor_latency;    ///< CopyInstruction::tensor.
  std::optional<Measurement> cp_async_read;     ///< From DRAM to shared memory, at the best shape.
  std::optional<Measurement> bulk_read;         ///< The same with bulk copies.
  std::optional<Measurement> tensor_read;       ///< The same with tensor copies.
  std::optional<Measurement> bulk_write;        ///< From shared memory to DRAM.
  std::optional<Measurement> bulk_l2_read;      ///< From L2 to shared memory.
  /// From L2 to both blocks of clusters of 2, counting the bytes that arrive.
  std::optional<Measurement> multicast_read;
  /// Loads from the other block's shared memory, in clusters of 2.
  std::optional<Measurement> cluster_read;
  std::optional<Measurement> cluster_copy;  ///< Bulk copies to the other block's shared memory.
  /// The least of TileSweep::stages_needed times the tile: what each SM must have in flight.
  std::optional<Measurement> bytes_in_flight;
  std::vector<SweepPoint> bulk_latency_by_size;   ///< Against the bytes of the copy.
  CopyInstruction swept = CopyInstruction::bulk;  ///< What `tiles` was measured with.
  std::vector<TileSweep> tiles;                   ///< In rising size.
  std::vector<Skip> skipped;                      ///< Why a figure is absent.
};

/// Times `cp.async`, bulk and tensor copies, and traffic between the blocks of a cluster.
struct GPUPROBE_API AsyncCopyProbe {
  /// What to sweep tiles and stages with. By default bulk copies, or `cp.async` on a card without.
  std::optional<CopyInstruction> instruction;
  /// The tiles of the sweep: powers of two from 1 to 32 KiB.
  std::vector<std::size_t> tile_bytes = {2048, 4096, 8192, 16384, 32768};
  /// Its stages, from 1 to 32. Those that do not fit in shared memory are left out.
  std::vector<int> stages = {1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 32};
  Sampling sampling = {5, 100, 0.005, std::chrono::milliseconds{100}};  ///< For each figure.

  /// Measures. @throws Error for a wrong option or a CUDA failure.
  [[nodiscard]] AsyncCopyResult run(Session& session) const;
};

/// Adds the result's metrics, skips and curves to a report.
GPUPROBE_API void add_result(Report& report, const AsyncCopyResult& result);

}  // namespace gpuprobe
