/// @file
/// The handle through which every probe reaches a card.
#pragma once

#include <gpuprobe/export.h>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <gpuprobe/device.hpp>
#include <gpuprobe/measurement.hpp>
#include <memory>
#include <optional>
#include <string>

struct CUctx_st;     // What a `CUcontext` points to.
struct CUstream_st;  // What a `cudaStream_t` or `CUstream` points to.

namespace gpuprobe {

/// @cond INTERNAL
namespace detail {
class Gpu;
struct SessionAccess;
}  // namespace detail
/// @endcond

/// How far a call has come.
struct Progress {
  std::string stage;    ///< The probe that is running, such as "bandwidth".
  double fraction = 0;  ///< From 0 to 1 over the whole call; it never goes back.
};

/// Where a session works, and within what limits.
struct SessionOptions {
  /// CUDA's number for the card. By default the card of `context`, else of `stream`, else of the
  /// calling thread's current context, else card 0.
  std::optional<int> device;

  /// The context to work in, which must outlive the session. By default the stream's, else the
  /// current one if it is on the chosen card, else that card's primary context.
  CUctx_st* context = nullptr;

  /// The caller's stream, which must outlive the session: every call runs after the work already
  /// in it. An explicit `nullptr` is the default stream. Unset, the session waits for nothing.
  std::optional<CUstream_st*> stream;

  /// Device memory to use in place of allocating any. Every call overwrites it.
  std::optional<DeviceSpan> workspace;

  /// The most device memory that the session's buffers ever hold, in bytes. Probes scale down to
  /// fit. The context and the kernels' code are not counted. Not with `workspace`.
  std::optional<std::size_t> memory_limit;

  /// Time for each call (a probe's `run`, or a whole profile). When it ends, the call returns
  /// what it has and skips the rest as `out_of_time`.
  std::optional<std::chrono::milliseconds> time_budget;

  /// A flag that must outlive the session. While it is true, calls return what they have and skip
  /// the rest as `cancelled`. Any thread or a signal handler may set it.
  const std::atomic<bool>* cancel = nullptr;

  /// Called between samples, on the calling thread and in its own context. It must not use this
  /// session. If it throws, the call cleans up and passes the exception on.
  std::function<void(const Progress&)> progress;

  /// Seeds the random data and chains.
  std::uint64_t seed = 1;
};

/// One card, opened for measuring.
///
/// Opening loads the kernels, which may synchronise the device. Later calls do so only where
/// docs/embedding.md says. Each call blocks until its own work is done, returns its device buffers,
/// and leaves the thread's current context and capture mode as they were. Use a session from one
/// thread at a time.
class GPUPROBE_API Session {
 public:
  /// Opens the current device.
  /// @throws Error when there is no usable card.
  Session();

  /// Opens the card that the options name.
  /// @throws Error when there is no usable card, or an option is wrong.
  explicit Session(const SessionOptions& options);

  /// Returns everything that the session holds. Never resets the device.
  ~Session();

  /// Takes over another session, which may then only be assigned to or destroyed.
  Session(Session&& other) noexcept;

  /// Closes this session and takes over another.
  Session& operator=(Session&& other) noexcept;

  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// The card's identity and limits.
  [[nodiscard]] const DeviceInfo& device() const;

  /// The card's state now.
  [[nodiscard]] DeviceStatus status() const;

 private:
  /// @cond INTERNAL
  friend struct detail::SessionAccess;
  /// @endcond
  std::unique_ptr<detail::Gpu> gpu_;
};

}  // namespace gpuprobe
