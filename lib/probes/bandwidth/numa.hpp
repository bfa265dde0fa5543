// The host's NUMA nodes, as Linux lists them.
#pragma once

#include <optional>
#include <string>

namespace gpuprobe::bandwidth {

// The node that is farthest from `near`, of those that have processors: a card's own memory can be
// a node too. Absent if there is no other.
std::optional<int> farthest_node(int near, const std::string& nodes = "/sys/devices/system/node");

}  // namespace gpuprobe::bandwidth
