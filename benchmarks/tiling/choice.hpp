// The steps of docs/choosing-tiles.md: from a card's figures to the shape of a matrix product.
#pragma once

#include <cstddef>
#include <gpuprobe/cost_model.hpp>
#include <gpuprobe/report.hpp>
#include <vector>

namespace gpuprobe::tiling {

// Each layer multiplies the `rows` x `width` output of the one before by `width` x `width` weights
// of its own, in FP16.
struct Layers {
  int rows;
  int width;
  int count;
};

// One block's part of the output. A stage holds `depth` columns of both of its inputs.
struct Tile {
  static constexpr int depth = 64;
  static constexpr int element_bytes = 2;

  int rows;
  int columns;

  [[nodiscard]] std::size_t stage_bytes() const {
    return static_cast<std::size_t>(rows + columns) * depth * element_bytes;
  }
  [[nodiscard]] int blocks(const Layers& layers) const {
    return layers.rows / rows * (layers.width / columns);
  }
};

struct Choice {
  Tile tile;
  int stages;
  Strategy strategy;
};

// Those that the kernel has and that divide the output.
std::vector<Tile> tiles_for(const Layers& layers);

int most_stages(const Tile& tile, const DeviceInfo& device);

// Throws if the report lacks a figure that the guide uses.
Choice choose(const Report& report, const Layers& layers);

}  // namespace gpuprobe::tiling
