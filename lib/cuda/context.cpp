#include "cuda/context.hpp"

#include "cuda/devices.hpp"
#include "support/require.hpp"

namespace gpuprobe::cuda {
namespace {

// The default streams are names for a stream of whichever context is current.
bool has_own_context(CUstream stream) {
  return stream != nullptr && stream != CU_STREAM_LEGACY && stream != CU_STREAM_PER_THREAD;
}

}  // namespace

Context::Context(const SessionOptions& options) : handle_(options.context) {
  if (options.device) require_device(driver_, *options.device);

  if (options.stream && has_own_context(*options.stream)) {
    CUcontext owner = nullptr;
    check(driver_.stream_context(*options.stream, &owner), "reading the stream's context");
    require(handle_ == nullptr || handle_ == owner, "the stream belongs to another context");
    handle_ = owner;
  }

  if (handle_ != nullptr) {
    ordinal_ = ordinal_of(handle_);
    require(options.device.value_or(ordinal_) == ordinal_, "the stream or context is on device " +
                                                               std::to_string(ordinal_) +
                                                               ", not on the device asked for");
    return;
  }

  CUcontext current = nullptr;
  check(driver_.current_context(&current), "reading the current context");
  const int current_ordinal = current == nullptr ? 0 : ordinal_of(current);
  ordinal_ = options.device.value_or(current_ordinal);
  if (current != nullptr && current_ordinal == ordinal_) {
    handle_ = current;
    return;
  }
  check(driver_.retain_primary(&handle_, ordinal_), "creating a context");
  retained_ = true;
}

Context::~Context() {
  if (retained_) driver_.release_primary(ordinal_);
}

int Context::ordinal_of(CUcontext context) const {
  const ContextGuard guard(driver_, context);
  CUdevice device = 0;
  check(driver_.context_device(&device), "reading the context's device");
  return device;
}

ContextGuard::ContextGuard(const Driver& driver, CUcontext context) : driver_(driver) {
  check(driver_.push_context(context), "entering the context");
  driver_.exchange_capture_mode(&mode_);
}

ContextGuard::~ContextGuard() {
  driver_.exchange_capture_mode(&mode_);
  CUcontext ours = nullptr;
  driver_.pop_context(&ours);
}

}  // namespace gpuprobe::cuda
