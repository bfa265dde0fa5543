#include <gpuprobe/session.hpp>

#include "cuda/gpu.hpp"
#include "kernels/stream.hpp"
#include "probes/divergence/plan.hpp"

namespace gpuprobe {

Session::Session() : Session(SessionOptions{}) {}

Session::Session(const SessionOptions& options) : gpu_(std::make_unique<Gpu>(options)) {
  const cuda::ContextGuard guard(gpu_->context());
  // Loading may synchronise the device, so all of it happens here.
  kernels::load_stream(*gpu_);
  divergence::load(*gpu_);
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
