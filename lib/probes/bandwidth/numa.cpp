#include "probes/bandwidth/numa.hpp"

#include <filesystem>
#include <fstream>

namespace gpuprobe::bandwidth {

std::optional<int> farthest_node(int near, const std::string& nodes) {
  constexpr int most_nodes = 1024;  // Linux's limit
  const auto folder = [&nodes](int node) { return nodes + "/node" + std::to_string(node); };
  // One for each node that exists, whose numbers may have gaps.
  std::ifstream distances(folder(near) + "/distance");
  std::optional<int> farthest;
  int greatest = 0;
  int distance = 0;
  for (int node = 0; node < most_nodes && distances >> distance; ++node) {
    std::error_code unreadable;
    while (node < most_nodes && !std::filesystem::exists(folder(node), unreadable)) ++node;
    int first_processor = 0;
    std::ifstream processors(folder(node) + "/cpulist");
    if (node != near && distance > greatest && processors >> first_processor) {
      farthest = node;
      greatest = distance;
    }
  }
  return farthest;
}

}  // namespace gpuprobe::bandwidth
