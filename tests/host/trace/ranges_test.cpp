#include "trace/ranges.hpp"

#include <thread>

#include "support/catch.hpp"
#include "trace/analyse.hpp"

using namespace gpuprobe;
using namespace gpuprobe::tracing;

namespace {

// "name@source" of the range that a launch would be in.
std::string range_of_a_launch(Recording& recording) {
  HostCall call;
  place_call(call);
  take_ranges(recording);
  return recording.ranges.at(call.range).name + "@" + recording.ranges.at(call.range).source;
}

}  // namespace

TEST_CASE("the innermost range of a thread counts, unless one around it has work") {
  Recording recording;
  const TraceRange before({"before the trace", KernelWork{1}});
  start_ranges();
  CHECK(range_of_a_launch(recording) == "@");
  for (int pass = 0; pass < 3; ++pass) {
    const TraceRange outer({"outer"});
    {
      const TraceRange inner({"inner", KernelWork{1}});
      const TraceRange hidden({"hidden"});
      CHECK(range_of_a_launch(recording) == "inner@outer");
      std::string elsewhere;
      std::thread([&] { elsewhere = range_of_a_launch(recording); }).join();
      CHECK(elsewhere == "@");
    }
    CHECK(range_of_a_launch(recording) == "outer@");
  }
  CHECK(recording.ranges.size() == 3);
  stop_ranges();
}

TEST_CASE("ranges that differ only in their work each keep their own") {
  const std::vector<KernelWork> works = {{.bytes_read = 64},
                                         {.bytes_read = 64, .footprint = 32},
                                         {.bytes_read = 64, .scattered = {8}},
                                         {.bytes_read = 64, .scattered = {16}},
                                         {.bytes_read = 64, .scattered = {16, 4}},
                                         {.bytes_read = 64, .scattered = {16, 4, 2}}};
  Recording recording{.launches = {{}}};
  start_ranges();
  for (const KernelWork& work : works) {
    const TraceRange range({"gather", work});
    HostCall call;
    place_call(call);
    const Time start = 100 * Time{call.range};
    recording.spans.push_back({.start = start, .end = start + 50, .range = call.range});
  }
  take_ranges(recording);
  stop_ranges();
  Tally tally;
  tally.take(recording, 0);
  const TraceResult trace = analyse(recording, tally.cards().at(0), DeviceInfo());
  REQUIRE(trace.rows.size() == works.size());
  for (std::size_t i = 0; i < works.size(); ++i) {
    const KernelWork& kept = trace.rows.at(trace.timeline.at(i).row).work.value();
    CHECK(kept.footprint == works[i].footprint);
    CHECK(kept.scattered.bytes_read == works[i].scattered.bytes_read);
    CHECK(kept.scattered.element_bytes == works[i].scattered.element_bytes);
  }
}

TEST_CASE("a range can be described as it ends") {
  Recording recording;
  start_ranges();
  push_unknown_range();
  HostCall first;
  HostCall second;
  place_call(first);
  place_call(second);
  pop_range(Range{{"late"}});
  pop_range();  // one too many
  take_ranges(recording);
  stop_ranges();
  CHECK(recording.ranges.at(second.range).name == "late");
  CHECK((first.opens_range && !second.opens_range));
  CHECK(range_depth() == 0);
}
