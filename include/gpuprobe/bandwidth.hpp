/// @file
/// How fast each level of memory streams, and whether all memory is equally fast.
#pragma once

#include <gpuprobe/export.h>

#include <cstddef>
#include <gpuprobe/measurement.hpp>
#include <gpuprobe/memory_map.hpp>
#include <gpuprobe/report.hpp>
#include <gpuprobe/session.hpp>
#include <optional>
#include <vector>

namespace gpuprobe {

/// Bandwidths in GB/s. Measurement::share_of_limit() relates each to the hardware's limit.
struct BandwidthResult {
  std::optional<Measurement> dram_read;             ///< Reading device memory.
  std::optional<Measurement> dram_write;            ///< Writing it.
  std::optional<Measurement> dram_copy;             ///< Copying it: bytes read plus bytes written.
  std::optional<Measurement> l2_read;               ///< Reading what fits in L2.
  std::optional<Measurement> l2_write;              ///< Writing what fits in L2.
  std::optional<Measurement> l1_read;               ///< All SMs reading their L1.
  std::optional<Measurement> shared_read;           ///< All SMs reading their shared memory.
  std::optional<Measurement> to_device;             ///< From pinned host memory.
  std::optional<Measurement> from_device;           ///< To pinned host memory.
  std::optional<Measurement> pageable_to_device;    ///< From ordinary host memory.
  std::optional<Measurement> pageable_from_device;  ///< To ordinary host memory.
  /// Microseconds for the smallest pinned copy to the card and the wait for it.
  std::optional<Measurement> to_device_time;
  std::optional<Measurement> from_device_time;  ///< The same from the card.
  std::size_t dram_bytes = 0;                   ///< The footprint of the DRAM figures.
  std::vector<Skip> skipped;                    ///< Why a figure is absent.

  // The rest need BandwidthProbe::extended.

  /// All SMs reading the same lines of L2 at once, counting the bytes that arrive.
  std::optional<Measurement> l2_same_line_read;
  /// `to_device` while another copy runs the other way.
  std::optional<Measurement> duplex_to_device;
  std::optional<Measurement> duplex_from_device;  ///< The same from the card.
  std::optional<Measurement> sm_to_device;        ///< A kernel's copy from pinned host memory.
  std::optional<Measurement> sm_from_device;      ///< A kernel's copy to it.
  std::optional<Measurement> sm_duplex;  ///< Each direction of a kernel that copies both ways.
  /// `to_device` from the NUMA node that is farthest from the card.
  std::optional<Measurement> far_to_device;
  std::optional<Measurement> far_from_device;  ///< The same from the card.
};

/// What BandwidthProbe::scan() covers.
struct ScanOptions {
  /// The size of a chunk. By default 512 MiB, and less where that would leave few chunks.
  std::optional<std::size_t> chunk_bytes;
  /// The most memory to scan. By default all that is free or allowed, less some headroom.
  std::optional<std::size_t> max_bytes;
  /// The caller's buffers, each of 1 MiB or more and aligned to 16 bytes, to scan in place of free
  /// memory. They are only read, so their contents are not verified.
  std::vector<DeviceSpan> buffers;
  /// A chunk is slow when it is this fraction slower than the good ones.
  double tolerance = 0.05;
};

/// A scan's map, and why any of it is missing.
struct ScanResult {
  MemoryMap map;              ///< The chunks, the segments and the verdict.
  std::vector<Skip> skipped;  ///< Why the verdict is inconclusive, under the name "memory_map".
};

/// Streams random data through each level of memory.
struct GPUPROBE_API BandwidthProbe {
  bool dram = true;    ///< Whether to measure device memory.
  bool caches = true;  ///< Whether to measure L2, L1 and shared memory.
  bool host = true;    ///< Whether to measure the link to the host.
  /// The DRAM footprint. By default many times L2, scaled down to the memory available.
  std::optional<std::size_t> bytes;
  std::size_t host_bytes = std::size_t{16} << 20;  ///< The size of one transfer.
  Sampling sampling = {7, 400, 0.005, std::chrono::milliseconds{250}};  ///< For each figure.
  /// Whether `caches` adds lines that SMs share, and `host` adds copies both ways at once, by
  /// kernels, and to the far NUMA node. A full profile has them.
  bool extended = false;

  /// Measures. @throws Error for a wrong option or a CUDA failure.
  [[nodiscard]] BandwidthResult run(Session& session) const;

  /// Times memory chunk by chunk, and says whether all of it is equally fast.
  /// @throws Error for a wrong option or a CUDA failure.
  [[nodiscard]] static ScanResult scan(Session& session, const ScanOptions& options = {});
};

/// Adds a scan's map to a report.
GPUPROBE_API void add_result(Report& report, const ScanResult& result);

/// Adds the result's metrics, skips and curves to a report.
GPUPROBE_API void add_result(Report& report, const BandwidthResult& result);

}  // namespace gpuprobe
