#include "trace/recorder.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <gpuprobe/error.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "cuda/cupti.hpp"
#include "cuda/instruments.hpp"
#include "trace/ranges.hpp"

namespace gpuprobe::tracing {

// CUPTI's callbacks have no argument to find it by, and may come while the process ends. So there
// is one, and it is never destroyed.
struct Recorder::State {
  enum class GraphCapture : std::uint8_t { unchanged, begins, ends };

  // What a function of the driver does, and for a kernel's launch which parameter names the kernel.
  struct Function {
    HostCall::Does does = HostCall::Does::launch;
    int kernel_parameter = -1;
    bool starts_kernels = false;
    GraphCapture capture = GraphCapture::unchanged;
  };

  std::atomic<bool> taken = false;
  void* subscriber = nullptr;
  std::array<Function, 2048> functions;
  void (*before_launch)() = nullptr;
  std::atomic<bool> capturing = false;  // a graph, so that launches start nothing

  // The program's threads hold this one, briefly.
  std::mutex host_mutex;
  std::vector<HostCall> calls;
  std::unordered_set<void*> kernels;
  std::map<std::string, std::map<int, int>> local_bytes;  // by mangled name, and by registers

  std::mutex mutex;
  Use shorten;  // empty while nothing is recorded
  Recording recording;
  std::unordered_map<std::string, Index> launches;
};

namespace {

using cupti::Activity;
using RecorderState = Recorder::State;
using GraphCapture = RecorderState::GraphCapture;

constexpr std::array recorded_activities = {Activity::kernel, Activity::copy, Activity::peer_copy,
                                            Activity::fill};

RecorderState& recorder_state() {
  static auto* const state = new RecorderState;
  return *state;
}

std::optional<RecorderState::Function> classify(std::string_view name) {
  using enum HostCall::Does;
  const auto any = [&](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](auto start) { return name.starts_with(start); });
  };
  if (any({"cuLaunchCooperativeKernelMulti", "cuMemAllocAsync", "cuMemAllocFromPool",
           "cuMemFreeAsync"}))
    return std::nullopt;
  if (any({"cuLaunchKernelEx"})) return {{launch, 1, true}};
  if (any({"cuLaunchKernel", "cuLaunchCooperativeKernel"})) return {{launch, 0, true}};
  if (any({"cuGraphLaunch"})) return {{launch, -1, true}};
  if (any({"cuStreamBeginCapture"})) return {{.capture = GraphCapture::begins}};
  if (any({"cuStreamEndCapture"})) return {{.capture = GraphCapture::ends}};
  if (any({"cuMemcpy", "cuMemset"})) return {{launch}};
  if (any({"cuCtxSynchronize", "cuStreamSynchronize", "cuEventSynchronize", "cuMemFree"}))
    return {{wait}};
  if (any({"cuMemAlloc", "cuMemHostAlloc", "cuMemHostRegister", "cuMemCreate", "cuMemSetAccess",
           "cuModuleLoad", "cuLibraryLoad", "cuGraphInstantiate"}))
    return {{allocate}};
  return std::nullopt;
}

// A kernel's record has a field for this, which CUPTI leaves zero. The handle is a function's or a
// library kernel's.
void note_local_bytes(RecorderState& state, void* kernel, const char* name) {
  constexpr int local_size = 3;
  constexpr int register_count = 4;
  static const auto of_function =
      reinterpret_cast<int (*)(int*, int, void*)>(cupti::driver_function("cuFuncGetAttribute"));
  static const auto as_function =
      reinterpret_cast<int (*)(void**, void*)>(cupti::driver_function("cuKernelGetFunction"));
  int bytes = 0;
  int registers = 0;
  if (name == nullptr || of_function == nullptr || as_function == nullptr) return;
  if (of_function(&bytes, local_size, kernel) != 0 &&
      (as_function(&kernel, kernel) != 0 || of_function(&bytes, local_size, kernel) != 0))
    return;
  of_function(&registers, register_count, kernel);
  const std::scoped_lock lock(state.host_mutex);
  state.local_bytes[name][registers] = bytes;
}

// Nothing reads calls that lead to no record, such as a loop of waits, so the oldest have to go.
void keep_latest_calls(std::vector<HostCall>& calls) {
  if (calls.size() > 8 * window) calls.erase(calls.begin(), calls.end() - 4 * window);
}

// What it holds the launch up for is no time of the program's own.
void call_before_launch(RecorderState& state) {
  constexpr Time noticeable = 100'000;
  const Time began = now();
  state.before_launch();
  if (now() - began < noticeable) return;
  const std::scoped_lock lock(state.host_mutex);
  state.calls.push_back({began, now(), 0, 0, HostCall::Does::allocate});
}

void on_call(void* /*user*/, int domain, std::uint32_t id, const cupti::CallbackData* data) try {
  RecorderState& state = recorder_state();
  if (domain != cupti::driver_domain || id >= state.functions.size()) return;
  const auto [does, parameter, starts_kernels, capture] = state.functions[id];
  if (capture != GraphCapture::unchanged) {
    if (data->leaving != 0) state.capturing = capture == GraphCapture::begins && *data->result == 0;
    return;
  }
  if (data->leaving == 0) {
    if (starts_kernels && state.before_launch != nullptr && !state.capturing)
      call_before_launch(state);
    *data->kept = static_cast<std::uint64_t>(now());
    return;
  }
  HostCall call{static_cast<Time>(*data->kept), now(), data->correlation, 0, does};
  place_call(call);
  void* const kernel = parameter >= 0 && *data->result == 0 ? data->parameters[parameter] : nullptr;
  std::unique_lock lock(state.host_mutex);
  state.calls.push_back(call);
  keep_latest_calls(state.calls);
  if (kernel == nullptr || state.kernels.size() >= most_entries ||
      !state.kernels.insert(kernel).second)
    return;
  lock.unlock();
  note_local_bytes(state, kernel, data->symbol);
} catch (const std::bad_alloc&) {  // the call's kernels then have no range
}

std::string demangled(const char* name) {
  const std::unique_ptr<char, void (*)(void*)> plain(
      std::string_view(name).starts_with("_Z")
          ? abi::__cxa_demangle(name, nullptr, nullptr, nullptr)
          : nullptr,
      std::free);
  return plain ? plain.get() : name;
}

template <class... Fields>
std::string key_of(std::string_view name, const Fields&... fields) {
  std::string key(name);
  (key.append(reinterpret_cast<const char*>(&fields), sizeof fields), ...);
  return key;
}

template <class Make>
Index launch_index(RecorderState& state, std::string key, Make make) {
  if (const auto found = state.launches.find(key); found != state.launches.end())
    return found->second;
  std::vector<Launch>& launches = state.recording.launches;
  // A name can take kilobytes, so this table is the smallest.
  if (launches.size() < most_entries / 10) {
    state.launches.emplace(std::move(key), launches.size());
    launches.push_back(make());
  } else if (launches.size() == most_entries / 10) {
    launches.push_back({Kind::kernel, "(all further kernels, copies and fills)"});
    state.recording.full = true;
  }
  return static_cast<Index>(launches.size() - 1);
}

// The upper half of a node's identity names its graph, and changes when that is instantiated.
Index node_number(std::uint64_t node) {
  return node == 0 ? Span::none : static_cast<Index>(node);
}

Span kernel_span(RecorderState& state, const cupti::KernelRecord& record) {
  const char* name = record.name != nullptr ? record.name : "(unnamed)";
  const int shared = record.static_shared + record.dynamic_shared;
  const Index launch =
      launch_index(state, key_of(name, record.grid, record.block, record.registers, shared), [&] {
        Launch made{Kind::kernel,
                    demangled(name),
                    std::to_array(record.grid),
                    std::to_array(record.block),
                    record.registers,
                    shared};
        const std::scoped_lock lock(state.host_mutex);
        // Triton's variants of a kernel have one name. A record rounds the registers up.
        for (const auto& [registers, bytes] : state.local_bytes[name]) {
          if (registers <= record.registers) made.local_bytes = bytes;
        }
        return made;
      });
  return {static_cast<Time>(record.start),
          static_cast<Time>(record.end),
          launch,
          record.device,
          record.stream,
          record.correlation,
          node_number(record.graph_node)};
}

Launch memory_launch(const cupti::MemoryRecord& record) {
  Launch launch{.kind = Kind::fill, .name = "memset", .bytes = record.bytes};
  if (record.kind == Activity::fill) return launch;
  // By CUPTI's number for the route, in which an array counts as the device.
  constexpr std::string_view routes = "?tftfddddhp";
  const char route = routes[record.route < routes.size() ? record.route : 0];
  launch.kind = Kind::copy;
  launch.route = route == 't'   ? Route::to_device
                 : route == 'f' ? Route::from_device
                 : route == 'd' ? Route::on_device
                                : Route::elsewhere;
  launch.pageable =
      record.source == cupti::pageable_memory || record.destination == cupti::pageable_memory;
  launch.name = route == 't'   ? "memcpy host to device"
                : route == 'f' ? "memcpy device to host"
                : route == 'd' ? "memcpy device to device"
                : route == 'p' ? "memcpy peer to peer"
                               : "memcpy";
  if (launch.pageable) launch.name += " (pageable)";
  return launch;
}

template <class Record>
Span memory_span(RecorderState& state, const void* bytes) {
  const auto& record = *static_cast<const cupti::MemoryRecord*>(bytes);
  const auto& rest = *static_cast<const Record*>(bytes);
  const std::uint32_t route = record.kind == Activity::fill ? 0 : rest.first & 0xffffff;
  const Index launch = launch_index(state, key_of("", record.kind, route, record.bytes),
                                    [&] { return memory_launch(record); });
  return {static_cast<Time>(record.start),
          static_cast<Time>(record.end),
          launch,
          record.device,
          record.stream,
          rest.correlation,
          node_number(rest.graph_node)};
}

// With the state's mutex held.
void take_calls(RecorderState& state) {
  Recording& recording = state.recording;
  std::unique_lock lock(state.host_mutex);
  const std::vector<HostCall> calls = std::exchange(state.calls, {});
  lock.unlock();
  for (const HostCall& call : calls)
    (call.does == HostCall::Does::launch ? recording.calls : recording.pauses).push_back(call);
  keep_latest_calls(recording.calls);
  keep_latest_calls(recording.pauses);
  take_ranges(recording);
}

void lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  constexpr std::size_t bytes = std::size_t{1} << 20;
  *buffer = static_cast<std::uint8_t*>(std::malloc(bytes));
  *size = *buffer != nullptr ? bytes : 0;
  *most_records = 0;
}

void take_buffer(void* /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                 std::size_t /*size*/, std::size_t used) {
  const std::unique_ptr<void, void (*)(void*)> owner(buffer, std::free);
  RecorderState& state = recorder_state();
  const std::scoped_lock lock(state.mutex);
  if (!state.shorten) return;
  Recording& recording = state.recording;
  const auto next = reinterpret_cast<int (*)(std::uint8_t*, std::size_t, const void**)>(
      cupti::Library::get().find("cuptiActivityGetNextRecord"));
  try {
    for (const void* record = nullptr; next(buffer, used, &record) == 0;) {
      const Activity kind = *static_cast<const Activity*>(record);
      if (std::ranges::count(recorded_activities, kind) == 0) continue;
      const Span span = kind == Activity::kernel
                            ? kernel_span(state, *static_cast<const cupti::KernelRecord*>(record))
                        : kind == Activity::peer_copy
                            ? memory_span<cupti::PeerCopyRecord>(state, record)
                            : memory_span<cupti::CopyRecord>(state, record);
      if (span.start > 0 && span.end >= span.start) {
        recording.spans.push_back(span);
      } else {
        ++recording.dropped;
      }
    }
    if (recording.spans.size() < 2 * window) return;
    take_calls(state);
    state.shorten(recording);
  } catch (const std::bad_alloc&) {
    ++recording.dropped;
  }
}

void subscribe(RecorderState& state, bool detach_profiler) {
  const cupti::Library& library = cupti::Library::get();
  cupti::Status status = library.attempt("cuptiSubscribe", &state.subscriber, on_call, nullptr);
  if (status == cupti::another_subscriber && detach_profiler) {
    library.attempt("cuptiFinalize");
    status = library.attempt("cuptiSubscribe", &state.subscriber, on_call, nullptr);
  }
  if (status == cupti::another_subscriber) {
    throw Error(ErrorCode::no_tracing,
                "another profiler holds CUPTI, which serves one at a time; trace without it");
  }
  if (status != 0) library.call("cuptiSubscribe", &state.subscriber, on_call, nullptr);
}

void enable_records(RecorderState& state) {
  const cupti::Library& library = cupti::Library::get();
  for (std::uint32_t id = 1; id < state.functions.size(); ++id) {
    const char* name = nullptr;
    if (library.attempt("cuptiGetCallbackName", cupti::driver_domain, id, &name) != 0) continue;
    if (const auto function = classify(name != nullptr ? name : "")) {
      state.functions[id] = *function;
      library.attempt("cuptiEnableCallback", 1U, state.subscriber, cupti::driver_domain, id);
    }
  }
  // torch.profiler leaves a clock of its own behind.
  library.attempt("cuptiActivityRegisterTimestampCallback", now);
  library.call("cuptiActivityRegisterCallbacks", lend_buffer, take_buffer);
  for (const Activity kind : recorded_activities) library.call("cuptiActivityEnable", kind);
}

void detach(RecorderState& state) {
  const cupti::Library& library = cupti::Library::get();
  for (const Activity kind : recorded_activities) library.attempt("cuptiActivityDisable", kind);
  library.attempt("cuptiActivityFlushAll", 1U);
  library.attempt("cuptiUnsubscribe", state.subscriber);
  // Before CUDA 12.6, a graph that is launched after this can crash the process.
  if (library.version() >= 24) library.attempt("cuptiFinalize");
  stop_ranges();
  const std::scoped_lock lock(state.mutex, state.host_mutex);
  state.shorten = {};
  state.recording = {};
  state.launches = {};
  state.calls = {};
  state.kernels = {};
  state.local_bytes = {};
}

}  // namespace

Time now() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

Recorder::Recorder(Use shorten, bool detach_profiler, void (*before_launch)())
    : state_(recorder_state()) {
  if (cuda::instrumented()) {
    throw Error(ErrorCode::no_tracing,
                "Nsight or compute-sanitizer is attached, and only one tool can watch a process; "
                "trace without it");
  }
  if (state_.taken.exchange(true))
    throw Error(ErrorCode::no_tracing, "this process is being traced already");
  state_.before_launch = before_launch;
  state_.capturing = false;
  bool subscribed = false;
  try {
    subscribe(state_, detach_profiler);
    subscribed = true;
    start_ranges();
    {
      const std::scoped_lock lock(state_.mutex);
      state_.shorten = std::move(shorten);
    }
    enable_records(state_);
  } catch (...) {
    if (subscribed) detach(state_);
    state_.taken = false;
    throw;
  }
}

Recorder::~Recorder() {
  detach(state_);
  state_.taken = false;
}

void Recorder::read(bool all, const Use& use) {
  const cupti::Library& library = cupti::Library::get();
  library.attempt("cuptiActivityFlushAll", all ? 1U : 0U);
  std::size_t dropped = 0;
  library.attempt("cuptiActivityGetNumDroppedRecords", nullptr, 0U, &dropped);
  change([&](Recording& recording) {
    recording.dropped += dropped;
    use(recording);
  });
}

void Recorder::change(const Use& use) {
  const std::scoped_lock lock(state_.mutex);
  take_calls(state_);
  use(state_.recording);
}

void Recorder::stop() {
  for (const Activity kind : recorded_activities)
    cupti::Library::get().attempt("cuptiActivityDisable", kind);
}

}  // namespace gpuprobe::tracing
