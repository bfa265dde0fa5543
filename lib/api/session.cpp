#include <gpuprobe/session.hpp>

#include "kernels/chase.hpp"
#include "kernels/mix.hpp"
#include "kernels/product.hpp"
#include "kernels/shared_read.hpp"
#include "kernels/stream.hpp"
#include "measure/gpu.hpp"
#include "probes/entry.hpp"
#include "timing/plan.hpp"

namespace gpuprobe {

Session::Session() : Session(SessionOptions{}) {}

Session::Session(const SessionOptions& options) : gpu_(std::make_unique<Gpu>(options)) {
  const cuda::ContextGuard guard(gpu_->context());
  // Loading may synchronise the device, so all of it happens here.
  kernels::load_stream(*gpu_);
  kernels::load_chase(*gpu_);
  kernels::load_shared_read(*gpu_);
  kernels::load_mix();
  kernels::load_product(*gpu_);
  timing::load(*gpu_);
  for (const Entry& entry : entries()) entry.load(*gpu_);
}

Session::~Session() = default;
Session::Session(Session&& other) noexcept = default;
Session& Session::operator=(Session&& other) noexcept = default;

const DeviceInfo& Session::device() const {
  return detail::SessionAccess::gpu(*this).device();
}

DeviceStatus Session::status() const {
  return detail::SessionAccess::gpu(*this).status();
}

}  // namespace gpuprobe
