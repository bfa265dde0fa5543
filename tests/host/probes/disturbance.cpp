#include "measure/disturbance.hpp"

#include <vector>

#include "support/catch.hpp"

using namespace gpuprobe;

namespace {

constexpr OtherWork nobody = OtherWork::none;
constexpr OtherWork unsure = OtherWork::unsure;
constexpr OtherWork others = OtherWork::seen;

// Also checks that it takes just these further looks.
bool contended(Judge& judge, OtherWork around_batch, const std::vector<OtherWork>& looks = {}) {
  std::size_t taken = 0;
  const bool answer = judge.contended(around_batch, [&] { return looks.at(taken++); });
  CHECK(taken == looks.size());
  return answer;
}

// A check whose spin begins at `at_us` on both clocks and lasts 30 us.
OccupancyCheck check(int at_us, int grid_delay_us, int enqueuing_us) {
  const auto host = [](int us) { return Clock::time_point(std::chrono::microseconds(us)); };
  const auto card = [](int us) { return u64{1000} * us; };
  return {.spin_began_ns = card(at_us),
          .spin_ended_ns = card(at_us + 30),
          .grid_started_ns = card(at_us + 30 + grid_delay_us),
          .host_began = host(at_us),
          .host_enqueued = host(at_us + enqueuing_us)};
}

SampleRecord kernel(u64 start_ns, u64 end_ns, u64 gap_ns = 0) {
  return {~start_ns, end_ns, gap_ns};
}

std::vector<std::string> flags_of(Series series, const Conditions& conditions) {
  flag_conditions(conditions, series);
  return series.flags;
}

using Flags = std::vector<std::string>;

}  // namespace

TEST_CASE("a grid that starts late shows other work only if the host enqueued it in time") {
  CHECK(other_work({check(0, 3, 10), check(500, 3, 10)}) == nobody);
  CHECK(other_work({check(0, 3, 10), check(500, 80, 10)}) == others);
  CHECK(other_work({check(0, 80, 100)}) == unsure);
  OccupancyCheck queued_behind_the_batch = check(500, 80, 0);
  queued_behind_the_batch.host_began = Clock::time_point(std::chrono::microseconds(20));
  queued_behind_the_batch.host_enqueued = Clock::time_point(std::chrono::microseconds(120));
  CHECK(other_work({check(0, 3, 10), queued_behind_the_batch}) == others);
  OccupancyCheck short_of_slots = check(0, 3, 100);
  short_of_slots.grid_incomplete = true;
  CHECK(other_work({short_of_slots}) == others);
}

TEST_CASE("an emptied L1 shows another stream, unless another process had the card") {
  OccupancyCheck emptied = check(500, 3, 10);
  emptied.l1_emptied = true;
  CHECK(other_work({check(0, 3, 10), emptied}) == others);
  emptied.spin_interrupted = true;
  CHECK(other_work({check(0, 3, 10), emptied}) == nobody);
}

TEST_CASE("a gap in a kernel, or between two that run back to back, is an interruption") {
  CHECK_FALSE(interrupted(kernel(0, 900'000, 20'000)));
  CHECK(interrupted(kernel(0, 900'000, 300'000)));
  CHECK_FALSE(interrupted(kernel(0, 900'000, 300'000), 400'000));
  SampleRecord soon = kernel(103'000, 200'000);
  start_at_end_of(kernel(0, 100'000), soon);
  CHECK(soon.nanoseconds() == 100'000);
  CHECK_FALSE(interrupted(soon));
  SampleRecord late = kernel(150'000, 200'000);
  start_at_end_of(kernel(0, 100'000), late);
  CHECK(interrupted(late));
}

TEST_CASE("one lost time slice is the driver's, and a second is another process's") {
  const auto sliced = [](std::vector<u64> gaps) {
    std::size_t next = 0;
    return takes_turns([&] { return kernel(0, 1, gaps.at(next++)); });
  };
  CHECK_FALSE(sliced({32}));
  CHECK_FALSE(sliced({2'000'000, 32, 32}));
  CHECK(sliced({2'000'000, 32, 2'000'000}));
}

TEST_CASE("a power cap flags only the figures whose clock it lowered") {
  const Conditions capped{{throttle::power_cap}, 1980, 1980};
  CHECK(flags_of({{1}, 1975}, capped).empty());
  CHECK(flags_of({{1}, 1750}, capped) == Flags{flag::throttled});
}

TEST_CASE("blocking launches flag the figures that include them, and a tool flags all") {
  Series launches{{1}, 1980};
  launches.includes_launches = true;
  CHECK(flags_of(launches, {}).empty());
  CHECK(flags_of(launches, {.launches_block = true}) == Flags{flag::serialized});
  CHECK(flags_of({{1}, 1980}, {.launches_block = true}).empty());
  CHECK(flags_of({{1}, 1980}, {.instrumented = true}) == Flags{flag::instrumented});
}

TEST_CASE("a figure taken in a dip of the clock is flagged, unless its work lowers the clock") {
  const Conditions usual{.working_clock_mhz = 1980};
  CHECK(flags_of({{1}, 1950}, usual).empty());
  CHECK(flags_of({{1}, 1755}, usual) == Flags{flag::clock_moved});
  CHECK(flags_of({{1}, 1755, {}, true}, usual).empty());
  CHECK(flags_of({{1}}, usual).empty());
  CHECK(flags_of({{1}, 1755}, {}).empty());
}

TEST_CASE("clear occupancy checks need no further look") {
  Judge judge;
  CHECK_FALSE(contended(judge, nobody));
  CHECK_FALSE(contended(judge, nobody));
  CHECK(contended(judge, others));
  CHECK(contended(judge, others));
}

TEST_CASE("a stream that slips past one batch's occupancy checks is still seen") {
  const OtherWork slipped = GENERATE(nobody, unsure);
  Judge judge;
  CHECK(contended(judge, others));
  CHECK(contended(judge, slipped, {others, others}));
  CHECK(contended(judge, slipped, {unsure, others, others}));
  CHECK(contended(judge, slipped, {others, nobody, others}));
}

TEST_CASE("a late host does not hide a stream from a call's first batch") {
  Judge judge;
  CHECK(contended(judge, unsure, {others, others}));
}

TEST_CASE("a slow host alone is not contention") {
  Judge judge;
  CHECK_FALSE(contended(judge, unsure, {unsure, unsure}));
  CHECK_FALSE(contended(judge, nobody));
}

TEST_CASE("the doubt ends when the card stays clear, though one look is late by chance") {
  Judge judge;
  CHECK(contended(judge, others));
  CHECK_FALSE(contended(judge, nobody, {others, nobody, nobody}));
  CHECK_FALSE(contended(judge, nobody));
}

TEST_CASE("copies are seen in two checks that lose many lines, and never through a time slice") {
  const auto seen = [](std::vector<CopyCheck> checks) {
    std::size_t next = 0;
    return copies_run([&] { return checks.at(next++); });
  };
  const CopyCheck quiet{64, 8};
  const CopyCheck emptied{64, 21};
  const CopyCheck sliced{64, 64, true};
  CHECK_FALSE(seen({quiet}));
  CHECK_FALSE(seen({emptied, quiet}));
  CHECK_FALSE(seen(std::vector(6, sliced)));
  CHECK(seen({emptied, sliced, emptied}));
}

TEST_CASE("copies and time slices flag only the figures that feel them, in their own stage") {
  Samples samples;
  samples.add("inside an SM", {{1}, 1980});
  samples.add("dram", {.values = {1}, .feels_copies = true});
  samples.add("host", {.values = {1}, .feels_slices = true});
  const auto flagged = [](Judge& judge, Samples stage) {
    judge.end_stage({}, stage);
    std::vector<std::string> names;
    for (const auto& [name, sweep] : stage.sweeps) {
      if (disturbed(sweep.at(0).flags)) names.push_back(name);
    }
    return names;
  };
  Judge judge;
  judge.copies.found = true;
  CHECK(flagged(judge, samples) == Flags{"dram"});
  judge.slices.found = true;
  CHECK(flagged(judge, samples) == Flags{"host"});
  CHECK(flagged(judge, samples).empty());
}

TEST_CASE("a stage remembers a stream that keeps coming back, and the next starts afresh") {
  Judge judge;
  const auto remembers = [&](int visits) {
    for (int visit = 0; visit < visits; ++visit) {
      CHECK(contended(judge, others));
      CHECK_FALSE(contended(judge, nobody, {nobody, nobody}));
    }
    Samples samples;
    judge.end_stage({}, samples);
    return samples.other_stream;
  };
  CHECK_FALSE(remembers(2));
  CHECK_FALSE(remembers(2));
  CHECK(remembers(3));
  CHECK_FALSE(remembers(0));
}

TEST_CASE("only a fresh look that found no time slices stands for the next stage") {
  using namespace std::chrono_literals;
  const auto stands = [](Judge::Seen seen) {
    Judge judge;
    Samples samples;
    judge.slices = seen;
    judge.end_stage({}, samples);
    return judge.slices.looked_at.has_value();
  };
  const Clock::time_point fresh = Clock::now() + 1h;  // however slowly this test runs
  CHECK(stands({false, fresh}));
  CHECK_FALSE(stands({true, fresh}));
  CHECK_FALSE(stands({false, Clock::now() - 1ms}));
}

TEST_CASE("a clock that another process has held down from the start is a dip") {
  Conditions conditions{.peak_clock_mhz = 1980, .working_clock_mhz = 1750};
  const Series latency{{620}, 1750};
  CHECK(slices_matter(conditions, latency));
  CHECK_FALSE(slices_matter(conditions, {{680}, 1980}));
  CHECK(flags_of(latency, conditions).empty());  // as with a clock that the user has locked
  conditions.time_sliced = true;
  CHECK(flags_of(latency, conditions) == Flags{flag::clock_moved});
}

TEST_CASE("a throttle flags a figure only for what it did to it") {
  const auto dram = [](double mhz) {
    return Series{.values = {3200}, .clock_mhz = mhz, .paced_by_dram = true};
  };
  CHECK(flags_of(dram(1750), {{throttle::power_cap}, 1980, 1980}).empty());
  CHECK(flags_of(dram(990), {{throttle::power_brake}, 1980, 1980}) == Flags{flag::throttled});
  CHECK(flags_of(dram(1980), {{throttle::thermal}, 1980, 1980}) == Flags{flag::throttled});
  CHECK(flags_of({{32}, 1980}, {{throttle::thermal, throttle::hardware}, 1980, 1980}).empty());
}

TEST_CASE("waking waits for a card that rests at a middle clock, unless something holds it there") {
  using namespace std::chrono_literals;
  const auto free_to_rise = [] { return false; };
  const auto held = [] { return true; };
  CHECK_FALSE(keep_waking({1410, 1410, 1ms, 0ms}, free_to_rise));
  CHECK(keep_waking({1410, 1155, 300ms, 290ms}, free_to_rise));
  CHECK(keep_waking({1410, 1155, 20ms, 10ms}, held));
  CHECK_FALSE(keep_waking({1410, 1155, 60ms, 50ms}, held));
  CHECK_FALSE(keep_waking({1410, 1155, 2s, 2s}, free_to_rise));
}

TEST_CASE("tensor work is flagged when its stage shows that another process held the clock down") {
  const auto flags = [](double fp32_mhz, bool sliced) {
    Samples samples;
    samples.add("fp32", {{60}, fp32_mhz});
    samples.add("tensor", {.values = {800}, .clock_mhz = 1560, .lowers_clock = true});
    Judge judge;
    judge.slices.found = sliced;
    judge.end_stage({{}, 1980, 1980}, samples);
    return samples.sweep("tensor").at(0).flags;
  };
  CHECK(flags(1750, true) == Flags{flag::clock_moved});
  CHECK(flags(1980, true).empty());
  CHECK(flags(1750, false).empty());
}

TEST_CASE("no clock flags a count of the SM's own cycles") {
  const Series l1{.values = {32}, .clock_mhz = 1600, .in_own_cycles = true};
  CHECK(flags_of(l1, {{throttle::power_cap}, 1980, 1980}).empty());
}
