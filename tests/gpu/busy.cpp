// No figure may be silently wrong on a card that is shared.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <iostream>

#include "gpu/application.hpp"
#include "gpu/gpu_test.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

namespace {

class NeighbourProcess {
 public:
  explicit NeighbourProcess(Load load) {
    std::array<int, 2> input{};
    std::array<int, 2> output{};
    REQUIRE(pipe(input.data()) == 0);
    REQUIRE(pipe(output.data()) == 0);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
    posix_spawn_file_actions_addclose(&actions, input[1]);
    std::string program =
        std::filesystem::read_symlink("/proc/self/exe").replace_filename("test_neighbour");
    std::string argument = load == Load::memory ? "memory" : "arithmetic";
    const std::array<char*, 3> arguments = {program.data(), argument.data(), nullptr};
    REQUIRE(posix_spawn(&child_, program.c_str(), &actions, nullptr, arguments.data(), environ) ==
            0);
    posix_spawn_file_actions_destroy(&actions);
    close(input[0]);
    close(output[1]);
    input_ = input[1];
    std::array<char, 16> line{};
    REQUIRE(read(output[0], line.data(), line.size()) > 0);
    close(output[0]);
  }
  ~NeighbourProcess() {
    close(input_);
    waitpid(child_, nullptr, 0);
  }
  NeighbourProcess(const NeighbourProcess&) = delete;
  NeighbourProcess& operator=(const NeighbourProcess&) = delete;

 private:
  pid_t child_ = 0;
  int input_ = -1;
};

// Gives how many strict metrics were right without a flag.
int check_right_or_flagged(const Report& busy, const Report& alone) {
  CHECK(busy.errors.empty());
  int right = 0;
  for (const auto& entry : alone.metrics) {
    const std::string& name = entry.first;
    const Metric& quiet = entry.second;
    const bool strict = quiet.metric_class == MetricClass::strict;
    if (!strict && quiet.metric_class != MetricClass::barrier) continue;
    CAPTURE(name);
    const auto found = busy.metrics.find(name);
    if (found == busy.metrics.end()) {
      CHECK(busy.skipped.at(name) == reason::busy);
      std::cout << "  " << name << ": skipped\n";
    } else if (found->second.flags.empty()) {
      CHECK(found->second.value == Approx(quiet.value).epsilon(0.05));
      right += strict ? 1 : 0;
    } else {
      std::cout << "  " << name << ": " << found->second.flags.front() << '\n';
    }
  }
  return right;
}

}  // namespace

TEST_CASE("beside another process, figures are right or flagged", "[busy]") {
  const Load load = GENERATE(Load::memory, Load::arithmetic);
  const Report alone = profile(shared_session());
  const NeighbourProcess neighbour(load);
  std::cout << "beside a process of " << (load == Load::memory ? "memory" : "arithmetic") << '\n';
  const Report busy = profile(shared_session());
  CHECK(check_right_or_flagged(busy, alone) >= 8);
  CHECK(has_flag(busy.metrics.at("launch.stream"), flag::contended));
  CHECK(has_flag(busy.metrics.at("barrier.relaunch"), flag::contended));
  CHECK(has_flag(busy.metrics.at("host.to_device"), flag::contended));
  CHECK(busy.environment.status.other_processes.value_or(1) == 1);
  const MemoryVerdict verdict =
      BandwidthProbe::scan(shared_session(), {.max_bytes = 8 * gib}).map.verdict;
  CHECK((verdict == MemoryVerdict::uniform || verdict == MemoryVerdict::inconclusive));
}

TEST_CASE("beside another stream, figures are right or flagged", "[busy]") {
  const Load load = GENERATE(Load::memory, Load::arithmetic);
  const int pause_ms = GENERATE(0, 2, 30);
  CAPTURE(pause_ms);
  std::cout << "beside a stream of " << (load == Load::memory ? "memory" : "arithmetic")
            << " with pauses of " << pause_ms << " ms\n";
  std::optional<Workload> workload(std::in_place, load, std::chrono::milliseconds{pause_ms});
  const Report busy = profile(shared_session());
  CHECK(BandwidthProbe::scan(shared_session(), {.max_bytes = 4 * gib}).map.verdict !=
        MemoryVerdict::slow);
  workload.reset();
  // Afterwards, since using another stream can raise barrier.relaunch for good.
  const int right = check_right_or_flagged(busy, profile(shared_session()));
  if (pause_ms == 30) CHECK(right >= 4);
}

TEST_CASE("on a quiet card, ten profiles agree and raise no flag", "[quiet]") {
  std::map<std::string, std::vector<double>> values;
  for (int run = 0; run < 10; ++run) {
    for (const auto& entry : profile(shared_session()).metrics) {
      if (entry.second.metric_class != MetricClass::strict) continue;
      CAPTURE(entry.first);
      CHECK(entry.second.flags == std::vector<std::string>{});
      values[entry.first].push_back(entry.second.value);
    }
  }
  CHECK(values.size() >= 13);
  for (auto& entry : values) {
    CAPTURE(entry.first, entry.second);
    std::vector<double>& runs = entry.second;
    REQUIRE(runs.size() == 10);
    std::sort(runs.begin(), runs.end());
    CHECK(runs.front() >= 0.98 * runs[4]);
    CHECK(runs.back() <= 1.02 * runs[5]);
  }
}

TEST_CASE("a quick profile agrees with the default one", "[quiet]") {
  const Report usual = profile(shared_session());
  const Report quick = profile(shared_session(), {Mode::quick});
  CHECK(quick.metrics.contains("launch.stream"));
  for (const char* name : {"dram.read", "dram.write", "dram.copy", "shared.latency", "l1.latency",
                           "l2.latency", "l2.far_latency", "dram.latency"}) {
    CAPTURE(name);
    if (!usual.metrics.contains(name)) continue;
    REQUIRE(quick.metrics.contains(name));
    CHECK(quick.metrics.at(name).value == Approx(usual.metrics.at(name).value).epsilon(0.05));
  }
}
