#include "trace/attribute.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <span>
#include <tuple>
#include <utility>

namespace gpuprobe::tracing {
namespace {

void sort_as_launched(std::vector<Span>& spans) {
  std::ranges::sort(spans, {}, [](const Span& span) {
    return std::tuple(span.correlation, span.node, span.start);
  });
}

// The range in which that node of a graph was captured, or else that of the graph's launch.
Index range_of_node(const std::vector<Range>& ranges, Index launch, Index node) {
  const auto captured = std::span(ranges).subspan(launch + 1, ranges[launch].captured);
  const auto found = std::ranges::upper_bound(captured, node, {}, &Range::end_node);
  if (found == captured.end() || node < found->first_node) return launch;
  return launch + 1 + static_cast<Index>(found - captured.begin());
}

// The spans of each launch in order, apart for each launch that comes just before it or not.
using Occurrences = std::map<std::pair<Index, Index>, std::vector<Span*>>;

Occurrences occurrences_of(std::vector<Span>& spans, int neighbour) {
  Occurrences found;
  for (std::size_t i = 0; i < spans.size(); ++i) {
    const std::size_t other = i + neighbour;
    found[{spans[i].launch, other < spans.size() ? spans[other].launch : Span::none}].push_back(
        &spans[i]);
  }
  return found;
}

Counts& counts_of(Recording& recording, Span& span) {
  if (span.counts == Span::none) {
    span.counts = static_cast<Index>(recording.counts.size());
    recording.counts.emplace_back().fill(std::nan(""));
  }
  return recording.counts[span.counts];
}

}  // namespace

void attach_calls(Recording& recording) {
  std::vector<HostCall>& calls = recording.calls;
  if (!std::ranges::is_sorted(calls, {}, &HostCall::correlation))
    std::ranges::sort(calls, {}, &HostCall::correlation);
  for (Span& span : recording.spans) {
    if (span.called != 0) continue;
    const auto call = std::ranges::lower_bound(calls, span.correlation, {}, &HostCall::correlation);
    if (call == calls.end() || call->correlation != span.correlation) continue;
    span.called = call->start;
    span.returned = call->end;
    span.range = range_of_node(recording.ranges, call->range, span.node);
    span.opens_range = std::exchange(call->opens_range, false);
  }
}

void attach_ranges(Recording& recording, std::vector<Span> spans, std::vector<HostCall> pauses) {
  sort_as_launched(spans);
  sort_as_launched(recording.spans);
  for (Span& span : recording.spans) span.range = Span::none;
  // A launch that both runs make equally often is matched by its count. Another may still be, among
  // those that have the same launch before them, or after them.
  for (const int neighbour : {0, -1, 1}) {
    const Occurrences described = occurrences_of(spans, neighbour);
    for (const auto& [key, own] : occurrences_of(recording.spans, neighbour)) {
      const auto found = described.find(key);
      if (found == described.end() || found->second.size() != own.size()) continue;
      for (std::size_t i = 0; i < own.size(); ++i) {
        Span& other = *found->second[i];
        if (own[i]->range != Span::none || other.range == Span::none) continue;
        own[i]->range = std::exchange(other.range, Span::none);
        own[i]->opens_range = other.opens_range;
      }
    }
  }
  // An operator's work cannot go to only some of its kernels.
  for (const Span& other : spans) {
    if (other.range != Span::none) recording.ranges[other.range].work.reset();
  }
  for (Span& span : recording.spans) {
    if (span.range == Span::none) span.range = 0;
  }

  const auto waits = [](const HostCall& call) { return call.does == HostCall::Does::wait; };
  std::erase_if(pauses, std::not_fn(waits));
  const bool alike = std::cmp_equal(std::ranges::count_if(recording.pauses, waits), pauses.size());
  std::size_t next = 0;
  for (HostCall& pause : recording.pauses)
    pause.range = alike && waits(pause) ? pauses[next++].range : 0;
}

bool attach_samples(Recording& recording, const std::vector<Sample>& samples, Index device) {
  // The two samples at a kernel's ends are shared with its neighbours.
  constexpr std::size_t least_samples = 7;
  const auto during = [&](const Span& span) {
    const auto first = std::ranges::upper_bound(samples, span.start, {}, &Sample::end);
    const auto last = std::ranges::lower_bound(first, samples.end(), span.end, {}, &Sample::start);
    return std::pair<std::size_t, std::size_t>(first - samples.begin(), last - samples.begin());
  };
  const auto overlap = [&](const Span& span, std::size_t i) {
    return static_cast<double>(std::min(span.end, samples[i].end) -
                               std::max(span.start, samples[i].start));
  };
  // Where one span ends and another starts within a sample, each claims of it by its own pace in
  // the sample next to that.
  const auto claim = [&](const Span& span, std::size_t first, std::size_t end, std::size_t i,
                         std::size_t k) {
    const std::size_t inside = end - first > 2 ? std::clamp(i, first + 1, end - 2) : i;
    return overlap(span, i) * (samples[inside].values[k] + 1e-9);
  };
  struct Claims {
    double time = 0;
    std::array<double, sampled_count> values{};
  };
  std::vector<Claims> claimed(samples.size());
  for (const Span& span : recording.spans) {
    if (span.device != device) continue;
    const auto [first, end] = during(span);
    for (std::size_t i = first; i < end; ++i) {
      claimed[i].time += overlap(span, i);
      for (std::size_t k = 0; k < sampled_count; ++k)
        claimed[i].values[k] += claim(span, first, end, i, k);
    }
  }

  bool whole = true;
  for (Span& span : recording.spans) {
    if (span.device != device) continue;
    whole = whole && !samples.empty() && span.end <= samples.back().end;
    const auto [first, end] = during(span);
    if (end - first <= least_samples) continue;
    std::array<double, sampled_count> sums{};
    const auto length = static_cast<double>(span.end - span.start);
    double covered = 0;
    double shared = 0;
    for (std::size_t i = first; i < end; ++i) {
      const auto interval = static_cast<double>(samples[i].end - samples[i].start);
      covered += overlap(span, i);
      shared += std::max(claimed[i].time - interval, 0.0);
      for (std::size_t k = 0; k < sampled_count && claimed[i].time > 0; ++k) {
        sums[k] += samples[i].values[k] * (is_share(k) ? interval / length : 1) *
                   claim(span, first, end, i, k) / claimed[i].values[k];
      }
    }
    if (covered > 0.999 * length && shared < 0.1 * length)
      std::ranges::copy(sums, counts_of(recording, span).begin());
  }
  return whole;
}

bool attach_counts(Recording& recording, const std::vector<Counts>& counts, Index device) {
  sort_as_launched(recording.spans);
  std::vector<Span*> kernels;
  for (Span& span : recording.spans) {
    if (span.device != device || recording.launches[span.launch].kind != Kind::kernel) continue;
    if (span.node != Span::none) return false;  // a graph's order is not ours to know
    kernels.push_back(&span);
  }
  if (kernels.size() != counts.size()) return false;
  for (std::size_t i = 0; i < counts.size(); ++i) counts_of(recording, *kernels[i]) = counts[i];
  return true;
}

}  // namespace gpuprobe::tracing
