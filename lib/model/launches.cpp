#include "model/launches.hpp"

#include <algorithm>

namespace gpuprobe::model {

double stream_gap(Constants& constants) {
  const double gap = constants.on_grid(&CostModel::relaunch_by_blocks, 1);
  return known(gap) ? gap : or_else(constants.value(&CostModel::launch_graph), 0);
}

double dispatch(Constants& constants, double blocks) {
  const Points curve = &CostModel::relaunch_by_blocks;
  return std::max(0.0, or_else(constants.on_grid(curve, blocks) - constants.on_grid(curve, 1), 0));
}

double l2_trip(Constants& constants) {
  if (!constants.lacks(&CostModel::l2_far_latency)) {
    const double far = constants.microseconds(&CostModel::l2_far_latency);
    if (known(far)) return far;
  }
  return or_else(constants.microseconds(&CostModel::l2_latency), 0);
}

}  // namespace gpuprobe::model
