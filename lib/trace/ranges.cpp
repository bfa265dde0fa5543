#include "trace/ranges.hpp"

#include <atomic>
#include <map>
#include <mutex>
#include <tuple>
#include <utility>

#include "limits/kernel_work.hpp"

namespace gpuprobe {
namespace tracing {
namespace {

struct RangeTable {
  std::mutex mutex;
  std::atomic<unsigned> trace = 0;  // its number, or 0 between traces
  unsigned traces = 0;
  Index count = 1;
  bool full = false;
  std::map<decltype(identity_of({})), Index> known;
  std::vector<std::pair<Index, Range>> fresh;

  // The first of so many new ranges, or none.
  Index reserve(std::size_t wanted) {
    const bool fits = count + wanted <= most_entries;
    full = full || !fits;
    return fits ? std::exchange(count, count + static_cast<Index>(wanted)) : 0;
  }
};

// Never destroyed, since a traced program launches until its very end.
RangeTable& range_table() {
  static auto* const table = new RangeTable;
  return *table;
}

struct OpenRange {
  unsigned trace = 0;
  Index index = 0;
  bool holds = false;    // it has work, so those inside it do not count
  bool unknown = false;  // it awaits its description
  bool launched = false;
  const char* name = nullptr;  // in RangeTable::known
};

// Plain data, which the program's own exit handlers can still use. Deeper ranges do not count.
struct RangeStack {
  int depth = 0;
  int counting = 0;  // the depth of the innermost one that counts
  std::array<OpenRange, 64> open;
  std::array<int, 64> outer{};  // what `counting` was before each
};
thread_local RangeStack range_stack;

OpenRange* current_range() {
  if (range_stack.counting == 0) return nullptr;
  OpenRange& open = range_stack.open[range_stack.counting - 1];
  return open.trace == range_table().trace ? &open : nullptr;
}

template <class Make>
void open_range(Make make) {
  RangeTable& table = range_table();
  RangeStack& stack = range_stack;
  const OpenRange* const outer = current_range();
  if (table.trace != 0 && std::cmp_less(stack.depth, stack.open.size()) &&
      (outer == nullptr || !outer->holds)) {
    const std::scoped_lock lock(table.mutex);
    OpenRange& open = stack.open[stack.depth] = {table.trace};
    make(table, open, current_range());
    stack.outer[stack.depth] = std::exchange(stack.counting, stack.depth + 1);
  }
  ++stack.depth;
}

}  // namespace

void start_ranges() {
  RangeTable& table = range_table();
  const std::scoped_lock lock(table.mutex);
  if (table.trace == 0) table.trace = ++table.traces;
}

void stop_ranges() {
  RangeTable& table = range_table();
  const std::scoped_lock lock(table.mutex);
  table.trace = 0;
  table.count = 1;
  table.full = false;
  table.known.clear();
  table.fresh = {};
}

bool noting_ranges() {
  return range_table().trace != 0;
}

void push_range(Range range, std::vector<Range> captured) {
  open_range([&](RangeTable& table, OpenRange& open, const OpenRange* outer) {
    open.holds = range.work.has_value();
    if (range.source.empty() && outer != nullptr && outer->name != nullptr)
      range.source = outer->name;
    if (!captured.empty() || !range.reads.empty() || !range.writes.empty()) {
      open.index = table.reserve(1 + captured.size());
      if (open.index == 0) return;
      range.captured = static_cast<Index>(captured.size());
      Index index = open.index;
      table.fresh.emplace_back(index, std::move(range));
      for (Range& each : captured) table.fresh.emplace_back(++index, std::move(each));
      return;
    }
    auto identity = identity_of(range);
    auto found = table.known.find(identity);
    if (found == table.known.end()) {
      const Index index = table.reserve(1);
      if (index == 0) return;
      found = table.known.emplace(std::move(identity), index).first;
      table.fresh.emplace_back(index, std::move(range));
    }
    open.index = found->second;
    open.name = std::get<0>(found->first).c_str();
  });
}

void push_unknown_range() {
  open_range([](RangeTable& table, OpenRange& open, const OpenRange* /*outer*/) {
    open.index = table.reserve(1);
    open.unknown = open.index != 0;
  });
}

void pop_range(std::optional<Range> described) {
  RangeStack& stack = range_stack;
  if (stack.depth == 0) return;
  if (stack.counting == stack.depth) {
    RangeTable& table = range_table();
    if (described) {
      const std::scoped_lock lock(table.mutex);
      const OpenRange* const open = current_range();
      if (open != nullptr && open->unknown)
        table.fresh.emplace_back(open->index, std::move(*described));
    }
    stack.counting = stack.outer[stack.depth - 1];
  }
  --stack.depth;
}

int range_depth() {
  return range_stack.depth;
}

void place_call(HostCall& call) {
  OpenRange* const open = current_range();
  if (open == nullptr) return;
  call.range = open->index;
  if (call.does == HostCall::Does::launch) call.opens_range = !std::exchange(open->launched, true);
}

void take_ranges(Recording& recording) {
  RangeTable& table = range_table();
  std::unique_lock lock(table.mutex);
  auto fresh = std::exchange(table.fresh, {});
  const std::size_t count = std::max<std::size_t>(table.count, recording.ranges.size());
  recording.full = recording.full || table.full;
  lock.unlock();
  recording.ranges.resize(count);
  for (auto& [index, range] : fresh) recording.ranges[index] = std::move(range);
}

}  // namespace tracing

TraceRange::TraceRange(const RangeDescription& description) {
  if (description.work) validate(*description.work);
  tracing::push_range(tracing::noting_ranges() ? tracing::Range{description} : tracing::Range{});
}

TraceRange::~TraceRange() {
  tracing::pop_range();
}

}  // namespace gpuprobe
