// The drawing of a card's SMs, by L2 partition and GPC.
#pragma once

#include <gpuprobe/report.hpp>
#include <string>

namespace gpuprobe::page {

// The curves that it is drawn from.
inline constexpr const char* gpc_by_sm = "topology.gpc_by_sm";
inline constexpr const char* l2_partition_by_sm = "topology.l2_partition_by_sm";

// A panel for each partition, or nothing if the report has neither curve.
std::string draw_topology(const Report& report);

}  // namespace gpuprobe::page
