#include "choice.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

namespace gpuprobe::tiling {
namespace {

struct Figures {
  const Report& report;

  [[nodiscard]] const Metric& metric(const std::string& name) const {
    const auto found = report.metrics.find(name);
    if (found == report.metrics.end()) {
      throw std::runtime_error("the report has no " + name + "; make one with gpuprobe --full");
    }
    return found->second;
  }
  [[nodiscard]] double value(const std::string& name) const { return metric(name).value; }
  [[nodiscard]] double nanoseconds(const std::string& name) const {
    return metric(name).nanoseconds().value_or(NAN);
  }
  [[nodiscard]] double sms() const { return report.device.sm_count; }
};

// What one stage costs an SM: the longer of multiplying it and taking it in.
double step_nanoseconds(const Figures& figures, const Tile& tile) {
  const double instructions = tile.rows / 64.0 * (tile.columns / 256.0) * (Tile::depth / 16.0);
  const double bytes_per_nanosecond = figures.value("l2.same_line_read") / figures.sms();
  return std::max(instructions * figures.nanoseconds("instruction.wgmma_latency"),
                  static_cast<double>(tile.stage_bytes()) / bytes_per_nanosecond);
}

// A layer lasts as long as its busiest SM needs.
double layer_nanoseconds(const Figures& figures, const Layers& layers, const Tile& tile) {
  const double waves = std::ceil(tile.blocks(layers) / figures.sms());
  return waves * layers.width / Tile::depth * step_nanoseconds(figures, tile);
}

Tile choose_tile(const Figures& figures, const Layers& layers) {
  const std::vector<Tile> tiles = tiles_for(layers);
  return *std::min_element(tiles.begin(), tiles.end(), [&](const Tile& one, const Tile& other) {
    return layer_nanoseconds(figures, layers, one) < layer_nanoseconds(figures, layers, other);
  });
}

int choose_stages(const Figures& figures, const Layers& layers, const Tile& tile) {
  constexpr int being_multiplied = 2;
  const double to_hide_l2 =
      figures.nanoseconds("async_copy.tensor_latency") / step_nanoseconds(figures, tile);
  // Only the weights come from DRAM, and blocks above one another wait for the same ones.
  const double columns_at_once =
      std::min<double>(layers.width, figures.sms() * tile.rows / layers.rows * tile.columns);
  const double to_fill_dram = figures.sms() * figures.value("async_copy.bytes_in_flight") /
                              (columns_at_once * Tile::depth * Tile::element_bytes);
  const auto stages_for = [](double in_flight) {
    return static_cast<int>(std::ceil(in_flight)) + being_multiplied;
  };
  // A short loop ends before a deep pipeline has paid for its filling.
  const int steps = layers.width / Tile::depth;
  const int wanted =
      std::max(stages_for(to_hide_l2), std::min(stages_for(to_fill_dram), steps / 4));
  return std::min({wanted, steps, most_stages(tile, figures.report.device)});
}

// Dependent launch always shortens the gaps. A graph takes about one launch longer to start, and is
// worth that only if the host would fall further behind.
Strategy choose_strategy(const Figures& figures, const Layers& layers, const Tile& tile) {
  constexpr int trips_to_dram = 3;  // for the tensor map, the first stage and the last store
  const double nanoseconds = layer_nanoseconds(figures, layers, tile) +
                             trips_to_dram * figures.nanoseconds("dram.latency");
  const double on_card = figures.value("launch.graph_pdl") + nanoseconds / 1e3;
  const double on_host = figures.value("launch.stream_pdl");
  return layers.count * (on_host - on_card) > on_host ? Strategy::graph_pdl : Strategy::stream_pdl;
}

}  // namespace

std::vector<Tile> tiles_for(const Layers& layers) {
  std::vector<Tile> tiles;
  for (const int rows : {64, 128}) {
    for (const int columns : {16, 32, 64, 128, 256}) {
      if (layers.rows % rows == 0 && layers.width % columns == 0) tiles.push_back({rows, columns});
    }
  }
  return tiles;
}

int most_stages(const Tile& tile, const DeviceInfo& device) {
  constexpr std::size_t barriers_and_alignment = 1024;
  return static_cast<int>((device.shared_bytes_per_block - barriers_and_alignment) /
                          tile.stage_bytes());
}

Choice choose(const Report& report, const Layers& layers) {
  const Figures figures{report};
  const Tile tile = choose_tile(figures, layers);
  return {tile, choose_stages(figures, layers, tile), choose_strategy(figures, layers, tile)};
}

}  // namespace gpuprobe::tiling
