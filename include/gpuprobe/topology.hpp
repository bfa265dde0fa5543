/// @file
/// Which SMs share a GPC and a partition of L2, and how many SMs clusters can use.
#pragma once

#include <gpuprobe/export.h>

#include <gpuprobe/measurement.hpp>
#include <gpuprobe/report.hpp>
#include <gpuprobe/session.hpp>
#include <optional>
#include <vector>

namespace gpuprobe {

/// Where one SM lies. GPCs and partitions are numbered from 0 in the order of their first SMs.
struct SmPlace {
  int sm = 0;  ///< Its `%smid`.
  /// The SMs with which it can form a cluster have the same number. Absent on a card without
  /// clusters, and for an SM that the card keeps out of clusters of more than 2.
  std::optional<int> gpc;
  /// The part of a split L2 that it is attached to. Absent if L2 shows no split.
  std::optional<int> l2_partition;
};

/// The layout of this card, which differs between cards of one model.
struct TopologyResult {
  std::vector<SmPlace> sms;  ///< In rising `%smid`. Empty if nothing is known of any.
  /// The SMs that run at once at one block an SM, against the blocks in a cluster, from 1 to 16. A
  /// size that the card refuses is left out.
  std::vector<SweepPoint> sms_by_cluster_size;
  std::optional<Measurement> cluster4_sms;   ///< That curve at 4.
  std::optional<Measurement> cluster8_sms;   ///< At 8, the largest portable size.
  std::optional<Measurement> cluster16_sms;  ///< At 16.
  std::optional<Measurement> gpcs;           ///< How many GPCs the SMs are in.
  std::optional<Measurement> l2_partitions;  ///< How many partitions they are attached to.
  /// The cycles that an atomic takes longer when its line belongs to another partition.
  std::optional<Measurement> far_partition_cost;
  std::vector<Skip> skipped;  ///< Why a figure is absent.
};

/// Watches where clusters run, and times atomics from every SM.
struct GPUPROBE_API TopologyProbe {
  Sampling sampling = {3, 30, 0.005, std::chrono::milliseconds{50}};  ///< For each cluster size.

  /// Measures. @throws Error for a wrong option or a CUDA failure.
  [[nodiscard]] TopologyResult run(Session& session) const;
};

/// Adds the result's metrics, skips and curves to a report.
GPUPROBE_API void add_result(Report& report, const TopologyResult& result);

}  // namespace gpuprobe
