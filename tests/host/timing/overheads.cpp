// The readings here are an H200's.
#include "timing/overheads.hpp"

#include "support/catch.hpp"

namespace gpuprobe::timing {
namespace {

Overheads hopper_overheads() {
  return {.nothing_us = 0.64,
          .empty = {{2.10, 2.10, 2.10, 2.10}, {3.67, 3.51}, {3.45, 3.45, 3.45}, true},
          .closes_early = true,
          .early_us = 0.93,
          .graph_us = 2.14,
          .graph_fetch_us = 3.2};
}

TEST_CASE("a few trials tell how a call starts and where it works") {
  const auto kind = [](const Trials& trials) { return hopper_overheads().kind_of(trials); };
  CHECK(kind({{7.17, 7.16}, {8.54, 8.76}, {8.50, 8.91}, true}) == CallKind::plain);
  CHECK(kind({{19.7, 18.4}, {20.06, 21.1}, {21.45, 21.3}, true}) == CallKind::plain);  // writes
  CHECK(kind({{0.64}, {2.95}, {2.20}, false}) == CallKind::plain);                     // nothing
  CHECK(kind({{6.24}, {8.59}, {8.57}, true}) == CallKind::early);
  CHECK(kind({{5.99}, {8.53}, {8.66}, true}) == CallKind::early);  // and releases the next
  CHECK(kind({{3.54}, {4.85}, {4.67}, false}) == CallKind::no_kernels);
  CHECK(kind({{0.64}, {2.95}, {3.64}, true}) == CallKind::anywhere);   // an empty kernel aside
  CHECK(kind({{0.64}, {2.95}, {11.5}, false}) == CallKind::anywhere);  // a copy aside
  CHECK(kind({{7.38}, {8.7}, {10.63}, true}) == CallKind::anywhere);   // 5 us here and 7 aside
}

// These readings are an H200's, in a context with many streams.
TEST_CASE("an early start is judged by what one gains at the time") {
  Overheads overheads{.nothing_us = 1, .empty = {{2.44}, {4.16}, {3.68}, true}};
  const Trials early{{3.91, 3.94}, {6.24, 6.02}, {}, true};
  CHECK(overheads.kind_of(early) == CallKind::early);
  overheads.early_us = 0.65;
  CHECK(overheads.kind_of(early) == CallKind::early);
  CHECK(overheads.kind_of({{9.64, 9.53}, {11.3, 11.07}, {}, true}) == CallKind::plain);
  overheads.early_us = 0.9;
  CHECK(overheads.kind_of(early) == CallKind::plain);
}

TEST_CASE("a kernel has one time, however it was started") {
  const Overheads overheads = hopper_overheads();
  const double plain = overheads.time_of(CallKind::plain, 7.16);
  CHECK(plain == Approx(5.7));
  CHECK(overheads.time_of(CallKind::early, 6.24) == Approx(plain).margin(0.05));
  CHECK(overheads.time_of(CallKind::anywhere, 8.5) == Approx(plain).margin(0.05));
  CHECK(overheads.time_of(CallKind::no_kernels, 9.4, 0) == Approx(plain).margin(0.15));
  CHECK(overheads.time_of(CallKind::no_kernels, 11.16, 1) ==
        Approx(overheads.time_of(CallKind::plain, 7.93)).margin(0.15));
}

TEST_CASE("kept overheads follow a drift, outlast a stall, and end with a change of clock") {
  Overheads overheads = hopper_overheads();
  CHECK_FALSE(overheads.renew({2.25, 2.24, 2.25, 2.26, 2.25, 2.25}));
  CHECK_FALSE(overheads.renew({2.02, 2.02, 2.02, 2.02, 2.02, 2.02}));
  CHECK_FALSE(overheads.renew({}));
  CHECK(overheads.renew({2.14, 2.14, 3.05, 2.14, 2.14, 2.14}));
  CHECK(overheads.time_of(CallKind::plain, 7.16) == Approx(5.67).margin(0.005));
}

TEST_CASE("a small fill takes some time, and nothing takes none") {
  CHECK(hopper_overheads().time_of(CallKind::no_kernels, 3.47) == Approx(0.64));
  CHECK(hopper_overheads().time_of(CallKind::no_kernels, 0.7) < 0);
}

}  // namespace
}  // namespace gpuprobe::timing
