// What a loop or a chain of calls really takes: the wall time, uneven calls and the steady state.
#include <chrono>

#include "gpu/timing.cuh"

namespace gpuprobe::test {
namespace {

using HostClock = std::chrono::steady_clock;

KernelCall with_slow_host(int host_us, double card_us) {
  return [=](cudaStream_t stream) {
    const HostClock::time_point until = HostClock::now() + std::chrono::microseconds{host_us};
    wait_for<<<1, 1, 0, stream>>>(card_us);
    while (HostClock::now() < until) {
    }
  };
}

double plain_loop_us(const KernelCall& call, int calls) {
  const auto stream = side_stream();
  call(stream.get(), 0);
  cudaStreamSynchronize(stream.get());
  const HostClock::time_point began = HostClock::now();
  for (int number = 0; number < calls; ++number) call(stream.get(), number);
  cudaStreamSynchronize(stream.get());
  return std::chrono::duration<double, std::micro>(HostClock::now() - began).count() / calls;
}

TEST_CASE("the wall time is that of a plain loop, and counts once the host is far behind",
          "[kernel][figures]") {
  const int host_us = GENERATE(20, 300, 3000);
  const double card_us = GENERATE(5.0, 250.0, 1000.0);
  const KernelCall call = with_slow_host(host_us, card_us);
  const KernelResult result = KernelProbe{}.run(shared_session(), call);
  CHECK(value_of(result.time) == Approx(card_us + 1).margin(1).epsilon(0.01));
  CHECK(result.wall_time.value_or(Measurement{}).value ==
        Approx(plain_loop_us(call, 30'000 / std::max<int>(host_us, card_us))).epsilon(0.1));
  CHECK(result.clock == (host_us > card_us + 100 ? ClockKind::wall : ClockKind::card));
}

TEST_CASE("a race goes by the card until a host is far behind", "[kernel][figures]") {
  const Entrant quick{"quick", with_slow_host(60, 5)};
  const Entrant slow{"slow", with_slow_host(10, 8)};
  const Entrant behind{"behind", with_slow_host(400, 2)};
  KernelProbe probe;
  const auto outcome = [&](const std::vector<Entrant>& entrants) {
    const RaceResult race = probe.race(shared_session(), entrants);
    return race.fastest.value_or("nobody") + (race.clock == ClockKind::wall ? " by wall" : "");
  };
  CHECK(outcome({quick, slow}) == "quick");
  CHECK(outcome({behind, slow}) == "slow by wall");
  CHECK(outcome({behind, slow, quick}) == "quick by wall");
  CHECK(outcome({behind, {"long", waiting(600)}}) == "behind by wall");
  probe.clock = ClockKind::card;
  CHECK(outcome({behind, slow, quick}) == "behind");
  probe.clock = ClockKind::wall;
  CHECK(outcome({behind, slow, quick}) == "slow by wall");
}

TEST_CASE("a host that has fallen far behind fails a comparison", "[kernel][figures]") {
  const auto report_of = [](int host_us) {
    Report report = make_report(shared_session());
    add_result(report, KernelProbe{}.run(shared_session(), with_slow_host(host_us, 20)));
    return report;
  };
  const Report baseline = report_of(31);
  CHECK(compare(baseline, report_of(60)).verdict == Verdict::pass);
  CHECK(compare(baseline, report_of(336)).verdict == Verdict::fail);
}

TEST_CASE("calls that put their work off are timed by their mean", "[kernel][figures]") {
  const KernelProbe probe = in(GENERATE(Cache::cold, Cache::warm));
  const std::size_t period = GENERATE(2, 15);
  const KernelCall putting_off = [=](cudaStream_t stream, std::size_t number) {
    wait_for<<<1, 1, 0, stream>>>(number % period == 0 ? 95.0 * period + 5 : 5);
  };
  const Measurement time = time_of(putting_off, probe);
  CHECK(time.value == Approx(101).margin(7));
  CHECK(has_flag(time, flag::uneven));
  CHECK(probe.race(shared_session(), {{"late", putting_off}, {"even", waiting(60)}}).fastest ==
        "even");
}

TEST_CASE("the steady time is that of a kernel in a chain on other buffers", "[kernel][figures]") {
  const std::size_t bytes = shared_session().device().l2_bytes / GENERATE(2, 1) / mib * mib;
  std::vector<HalfCopy> links;
  for (int i = 0; i < 8; ++i) links.emplace_back(bytes);
  constexpr int length = 64;
  const KernelCall chain = as_graph([&](cudaStream_t stream) {
    for (int i = 0; i < length; ++i) links[i % links.size()](stream);
  });
  const double in_chain = time_of(chain, in(Cache::warm)).value / length;
  CHECK(time_of(links.front(), in(Cache::steady)).value == Approx(in_chain).epsilon(0.03));
  CHECK(time_of(links.front()).value < 0.97 * in_chain);
}

}  // namespace
}  // namespace gpuprobe::test
