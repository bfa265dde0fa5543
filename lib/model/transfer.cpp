// A transfer costs the smallest copy, and then its bytes at the link's bandwidth.
#include <algorithm>
#include <cmath>

#include "model/constants.hpp"
#include "support/require.hpp"

namespace gpuprobe {

TransferPrediction CostModel::predict_transfer(const Transfer& transfer) const {
  const bool outward = transfer.direction == Direction::to_device;
  require(outward || transfer.direction == Direction::from_device, "the direction is unknown");
  const model::Figure pinned = outward ? &CostModel::to_device : &CostModel::from_device;
  const model::Figure pageable =
      outward ? &CostModel::pageable_to_device : &CostModel::pageable_from_device;

  model::Constants constants(*this);
  const double fixed =
      constants.value(outward ? &CostModel::to_device_time : &CostModel::from_device_time);
  const double rate = constants.bytes_per_microsecond(transfer.pinned ? pinned : pageable);

  TransferPrediction prediction;
  prediction.microseconds = model::known(fixed + static_cast<double>(transfer.bytes) / rate);
  if (const auto bytes = model::known(9 * fixed * rate)) {
    prediction.efficient_bytes = std::llround(std::min(*bytes, 0x1p62));
  }
  prediction.doubts = constants.doubts();
  return prediction;
}

}  // namespace gpuprobe
