// What a trace collects, as plain values. Times are nanoseconds on the host's clock.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <gpuprobe/trace_range.hpp>
#include <limits>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace gpuprobe::tracing {

using Time = std::int64_t;
using Index = std::uint32_t;

// No table of a recording grows past this.
inline constexpr std::size_t most_entries = 200'000;
// So many of the latest spans wait to be put in order, and twice as many at the most.
inline constexpr std::size_t window = 32'768;

enum class Kind { kernel, copy, fill };
enum class Route { on_device, to_device, from_device, elsewhere };

// One kernel at one shape, or one copy or fill of one size.
struct Launch {
  Kind kind = Kind::kernel;
  std::string name;
  std::array<int, 3> grid{};
  std::array<int, 3> block{};
  int registers = 0;
  int shared_bytes = 0;
  int local_bytes = -1;  // for each thread; unknown for a graph that was captured before
  std::uint64_t bytes = 0;
  Route route = Route::on_device;
  bool pageable = false;
};

// A part of one allocation, which its first address stands for.
struct Access {
  std::uint64_t buffer = 0;
  std::uint64_t bytes = 0;
};

// An operator, or one of the user's or NVTX's ranges.
struct Range : RangeDescription {
  std::string shape;
  std::vector<Access> reads;
  std::vector<Access> writes;
  // For a graph's launch: so many ranges after this one were captured in the graph.
  Index captured = 0;
  // For each of those: its nodes, numbered in the order of their making.
  Index first_node = 0;
  Index end_node = 0;
};

// Ranges that agree in this cannot be told apart: one operator at one line and shape, with the same
// work in all that its attainable time rests on.
inline auto identity_of(const Range& range) {
  const KernelWork work = range.work.value_or(KernelWork());
  const ScatteredAccess& apart = work.scattered;
  return std::tuple(range.name, range.source, range.shape, range.kind, range.work.has_value(),
                    work.bytes_read, work.bytes_written, work.footprint, work.operations,
                    work.arithmetic, work.clock_mhz, apart.bytes_read, apart.bytes_written,
                    apart.element_bytes, apart.stride, apart.span);
}

// What the counters give. The sampled ones come first.
enum Counter : std::size_t {
  dram_read,
  dram_written,
  tensor_share,
  issue_share,
  bank_conflicts,
  load_sectors,
  load_requests,
  first_unit,
  first_stall = first_unit + 4,
  counter_count = first_stall + 7,
};
inline constexpr std::size_t sampled_count = bank_conflicts;
inline constexpr std::array unit_names = {"sm", "l1", "l2", "dram"};
inline constexpr std::array stall_names = {
    "long_scoreboard", "short_scoreboard", "barrier", "math_pipe_throttle",
    "mio_throttle",    "lg_throttle",      "wait"};

// Otherwise it is a sum.
constexpr bool is_share(std::size_t counter) {
  return counter == tensor_share || counter == issue_share || counter >= first_unit;
}

// Not a number where unknown.
using Counts = std::array<double, counter_count>;

struct Sample {
  Time start = 0;
  Time end = 0;
  std::array<double, sampled_count> values{};
};

// One run of a Launch on the card.
struct Span {
  static constexpr Index none = std::numeric_limits<Index>::max();

  Time start = 0;
  Time end = 0;
  Index launch = 0;
  Index device = 0;
  Index stream = 0;
  Index correlation = 0;
  Index node = none;  // in its graph

  // From the host's call, by attach_calls().
  Time called = 0;
  Time returned = 0;
  Index range = 0;
  bool opens_range = false;  // it is the first of one pass through the range

  Index counts = none;  // in Recording::counts
};

// A call of the driver.
struct HostCall {
  enum class Does { launch, wait, allocate };

  Time start = 0;
  Time end = 0;
  Index correlation = 0;
  Index range = 0;
  Does does = Does::launch;
  bool opens_range = false;
};

struct Recording {
  std::vector<Launch> launches;
  std::vector<Range> ranges = {{}};  // the first is no range
  std::vector<Span> spans;
  std::vector<HostCall> calls;   // those that launch
  std::vector<HostCall> pauses;  // the others
  std::vector<Counts> counts;
  std::uint64_t dropped = 0;  // records that CUPTI lost, or that never ended
  bool full = false;          // a table is, so some launches or ranges are not told apart

  [[nodiscard]] bool has_only_kernels() const {
    return std::ranges::all_of(
        spans, [&](const Span& span) { return launches[span.launch].kind == Kind::kernel; });
  }
};

}  // namespace gpuprobe::tracing
