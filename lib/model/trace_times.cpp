#include "model/trace_times.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "report/trace_rows.hpp"

namespace gpuprobe::model {
namespace {

// Below this the link's latency sets the time, and pinning gains nothing.
constexpr double least_timed_copy = 64 << 10;

void add_attainable_time(KernelResult& row, const CardPaces& card) {
  const std::string kind = word_in(row, "kind");
  if (!row.work || kind == "copy_elsewhere") return;
  const double took = microseconds_in(row);
  const double calls = number_in(row, "calls").value_or(1);
  const double passes = number_in(row, "passes").value_or(0);
  const auto bytes = static_cast<double>(row.work->bytes_read);
  if (kind == "copy_to_device" || kind == "copy_from_device") {
    if (bytes < least_timed_copy * calls) return;
    const std::optional<double> rate = card.host_link(kind == "copy_to_device");
    if (!rate) return;
    row.attainable_microseconds = bytes / *rate / 1e3;
  } else if (passes > 0) {
    const std::optional<Pace> pace =
        card.of(work_of_one_pass(row), number_in(row, "cached_share").value_or(0), took / passes);
    if (!pace) return;
    row.attainable_microseconds = pace->microseconds * passes;
    row.bound = pace->bound;
  } else {
    // It only helps its operator's other kernels, and cannot take less than any launch does.
    const std::optional<Pace> pace = card.kernel({.bytes_written = 4}, Cache::warm);
    if (!pace) return;
    row.attainable_microseconds = std::min(pace->microseconds * calls, took);
    row.bound = Bound::launch;
  }
  row.figures["recoverable_microseconds"] = std::max(took - *row.attainable_microseconds, 0.0);
}

}  // namespace

std::optional<Pace> CardPaces::of(const KernelWork& work, double cached_share, double took) const {
  const std::optional<Pace> steady = kernel(work, Cache::steady);
  const std::optional<Pace> warm = kernel(work, Cache::warm);
  const std::optional<Pace> cold = kernel(work, Cache::cold);
  if (!steady || !warm || !cold) return steady;
  const double cached = std::min(warm->microseconds, steady->microseconds);
  const double likely = std::lerp(steady->microseconds, cached, cached_share);
  const double least = std::min(cached, cold->microseconds);
  return Pace{std::max(least, std::min(likely, took)), (cached_share > 0.5 ? warm : steady)->bound};
}

KernelWork work_of_one_pass(const KernelResult& row) {
  KernelWork work = row.work.value_or(KernelWork());
  const double passes = number_in(row, "passes").value_or(0);
  if (passes <= 0) return {};
  for (std::size_t* bytes : {&work.bytes_read, &work.bytes_written, &work.scattered.bytes_read,
                             &work.scattered.bytes_written})
    *bytes = static_cast<std::size_t>(std::llround(static_cast<double>(*bytes) / passes));
  work.operations /= passes;
  return work;
}

void add_attainable_times(TraceResult& trace, const CardPaces& card) {
  // Rows whose gain is unknown come last, by their times.
  std::vector<double> gains;
  for (KernelResult& row : trace.rows) {
    add_attainable_time(row, card);
    gains.push_back(number_in(row, "recoverable_microseconds").value_or(-1));
  }
  std::vector<std::size_t> order(trace.rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) {
    return std::pair(gains[i], microseconds_in(trace.rows[i]));
  });
  std::vector<KernelResult> rows;
  std::vector<std::size_t> moved_to(order.size());
  for (const std::size_t i : order) {
    moved_to[i] = rows.size();
    rows.push_back(std::move(trace.rows[i]));
  }
  trace.rows = std::move(rows);
  for (TimelineSpan& span : trace.timeline) span.row = moved_to.at(span.row);
}

}  // namespace gpuprobe::model
