// Limits of memory and time, and wrong options.
#include <gpuprobe/gpuprobe.h>

#include <thread>

#include "gpu/gpu_test.hpp"
#include "gpu/memory.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

namespace {

// Every headline is there, or has one of these reasons.
void check_accounted_for(const Report& report, const std::string& why) {
  CHECK(report.errors == std::vector<std::string>{});
  for (const char* name : {"dram.read", "l2.read", "l1.latency", "dram.latency", "l2.capacity",
                           "launch.graph", "barrier.grid_sync", "compute.fp32", "shared.banks",
                           "divergence.slowdown", "l1.line_size", "host.to_device"}) {
    CAPTURE(name);
    if (report.metrics.contains(name)) continue;
    REQUIRE(report.skipped.contains(name));
    CHECK(report.skipped.at(name) == why);
  }
}

}  // namespace

TEST_CASE("a memory limit is never passed", "[limits]") {
  const std::size_t limit = GENERATE(6 * mib, 100 * mib, 512 * mib);
  CAPTURE(limit);
  static_cast<void>(profile(shared_session()));  // the driver's own first-use memory
  std::size_t least_free = SIZE_MAX;
  Session gpu({.memory_limit = limit, .progress = [&](const Progress&) {
                 least_free = std::min(least_free, free_memory());
               }});
  const std::size_t before = free_memory();
  const Report report = profile(gpu);
  static_cast<void>(BandwidthProbe::scan(gpu));
  CHECK(before - least_free <= limit);
  CHECK(report.metrics.contains("l1.latency"));
  CHECK(report.metrics.contains("dram.read") == (limit == 512 * mib));
  check_accounted_for(report, reason::out_of_memory);
  check_error(ErrorCode::out_of_memory, "free or allowed",
              [&] { return BandwidthProbe{.bytes = gib}.run(gpu); });
}

TEST_CASE("a workspace is all that is touched", "[limits]") {
  const std::size_t guard = mib + 8;
  const DeviceMemory memory(600 * mib + 2 * guard);
  auto* first = static_cast<char*>(memory.span().data);
  cudaMemset(first, 0x77, memory.span().bytes);
  static_cast<void>(profile(shared_session()));
  std::size_t least_free = SIZE_MAX;
  Session gpu(
      {.stream = nullptr,
       .workspace = DeviceSpan{first + guard, 600 * mib},
       .progress = [&](const Progress&) { least_free = std::min(least_free, free_memory()); }});
  const std::size_t before = free_memory();
  const Report report = profile(gpu);
  CHECK(report.skipped == std::map<std::string, std::string>{});
  CHECK(least_free >= before);
  CHECK(all_bytes_are({first, guard}, 0x77));
  CHECK(all_bytes_are({first + guard + 600 * mib, guard}, 0x77));
}

TEST_CASE("with nearly all memory taken a profile ends and says what it lacks", "[limits]") {
  Session& gpu = shared_session();
  const std::size_t left = GENERATE(8 * mib, 200 * mib);
  const std::size_t bytes = free_memory() - left;
  std::optional<DeviceMemory> taken(bytes);
  const Report report = profile(gpu);
  check_accounted_for(report, reason::out_of_memory);
  CHECK(report.metrics.contains("l1.latency") == (left == 200 * mib));
  CHECK(BandwidthProbe::scan(gpu).map.verdict == MemoryVerdict::inconclusive);
  // The driver wipes it at 400 GB/s or more, and the next test would rightly find the card busy.
  taken.reset();
  std::this_thread::sleep_for(std::chrono::nanoseconds{bytes / 400});
}

TEST_CASE("a profile that is cut short keeps what it has", "[limits]") {
  std::atomic<bool> cancel = false;
  std::vector<double> fractions;
  Session gpu({.cancel = &cancel, .progress = [&](const Progress& progress) {
                 fractions.push_back(progress.fraction);
                 if (progress.stage == "launch") cancel = true;
               }});
  const Report cancelled = profile(gpu);
  CHECK(cancelled.metrics.contains("dram.latency"));
  CHECK(cancelled.skipped.at("launch.stream") == reason::cancelled);
  check_accounted_for(cancelled, reason::cancelled);
  CHECK(std::is_sorted(fractions.begin(), fractions.end()));
  CHECK(fractions.back() == Approx(1));

  const Report late = profile(shared_session(), {Mode::full, std::chrono::milliseconds{20}});
  CHECK(late.skipped.at("compute.fp32") == reason::out_of_time);
  check_accounted_for(late, reason::out_of_time);
}

TEST_CASE("a probe that fails costs a profile only its own figures", "[limits]") {
  const DeviceMemory workspace(600 * mib);
  Session gpu({.workspace = workspace.span(), .progress = [&](const Progress& progress) {
                 // One of these comes after the pattern is written and before it is read.
                 if (progress.stage != "bandwidth") return;
                 cudaDeviceSynchronize();
                 cudaMemset(static_cast<char*>(workspace.span().data) + 100 * mib, 1, 64);
                 cudaDeviceSynchronize();
               }});
  const Report report = profile(gpu, {Mode::quick});
  REQUIRE(report.errors.size() == 1);
  CHECK(report.errors[0].find("checksum") != std::string::npos);
  CHECK(report.skipped.at("dram.read") == reason::failed);
  CHECK(report.metrics.contains("dram.latency"));
}

TEST_CASE("check_device passes on a callback's Error, also from its scan", "[limits]") {
  SessionOptions options{.memory_limit = 2 * gib};
  options.progress = [](const Progress& progress) {
    if (progress.fraction > 0.75) throw Error(ErrorCode::io, "the caller's own");
  };
  check_error(ErrorCode::io, "the caller's own", [&] { return check_device(options); });
}

TEST_CASE("a callback's exception leaves the session usable", "[limits]") {
  int calls = 0;
  Session gpu({.progress = [&](const Progress&) {
    if (++calls == 4) throw Error(ErrorCode::io, "the caller's own");
  }});
  const std::size_t before = free_memory();
  check_error(ErrorCode::io, "the caller's own", [&] { return profile(gpu, {Mode::quick}); });
  CHECK(free_memory() >= before);
  CHECK(profile(gpu, {Mode::quick}).metrics.contains("dram.read"));
}

TEST_CASE("wrong session options are named", "[limits]") {
  std::vector<char> host(4 * mib);
  check_error(ErrorCode::invalid_device, "no device 99", [] { return Session({.device = 99}); });
  check_error(ErrorCode::invalid_device, "GPU-none", [] { return find_device("GPU-none"); });
  check_error(ErrorCode::invalid_argument, "2 MiB", [] { return Session({.memory_limit = 0}); });
  check_error(ErrorCode::invalid_argument, "workspace", [&] {
    return Session({.workspace = DeviceSpan{host.data(), host.size()}});
  });
  CHECK(find_device(shared_session().device().uuid.substr(0, 12)) == 0);
}

TEST_CASE("the C interface profiles, cancels and reads", "[limits]") {
  gpuprobe_options options{};
  options.size = sizeof options;
  options.memory_limit = 512 * mib;
  gpuprobe_session* session = nullptr;
  REQUIRE(gpuprobe_open(&options, &session) == GPUPROBE_OK);
  gpuprobe_report* cancelled = nullptr;
  gpuprobe_report* report = nullptr;
  gpuprobe_cancel(session);
  REQUIRE(gpuprobe_profile(session, GPUPROBE_MODE_QUICK, &cancelled) == GPUPROBE_OK);
  REQUIRE(gpuprobe_profile(session, GPUPROBE_MODE_QUICK, &report) == GPUPROBE_OK);
  gpuprobe_close(session);

  gpuprobe_metric metric{};
  metric.size = sizeof metric;
  CHECK(gpuprobe_report_metric(cancelled, "dram.read", &metric) == GPUPROBE_NOT_FOUND);
  CHECK(std::string(gpuprobe_last_error()) == "dram.read was skipped: cancelled");
  REQUIRE(gpuprobe_report_metric(report, "dram.read", &metric) == GPUPROBE_OK);
  CHECK(std::string(metric.unit) == "GB/s");
  const char* json = nullptr;
  REQUIRE(gpuprobe_report_json(report, &json) == GPUPROBE_OK);
  CHECK(from_json(json).metrics.at("dram.read").value == Approx(metric.value));
  gpuprobe_report_free(cancelled);
  gpuprobe_report_free(report);
}
