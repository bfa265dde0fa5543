#include "trace/tally.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "trace/attribute.hpp"

namespace gpuprobe::tracing {
namespace {

void note_wait(CardTally& card, Time length, Index range) {
  if (length <= card.lead) return;
  card.lead = length;
  card.wait_range = range;
}

void note_pause(CardTally& card, const HostCall& pause) {
  if (pause.does == HostCall::Does::wait) {
    note_wait(card, pause.end - pause.start, pause.range);
  } else {
    card.allocating += std::max<Time>(pause.end - std::max(pause.start, card.last), 0);
  }
}

// The gap before a span is the host's until the launch has returned, and then the card's. If the
// card was waiting for the host, the launch's own way to the card is the host's doing too.
void note_gap(CardTally& card, const Span& span) {
  constexpr Time way_to_the_card = 10'000;
  const Time gap = span.start - card.last;
  // A graph's later nodes can start before its launch returns.
  const bool late =
      span.returned > card.last && (span.node == Span::none || span.called > card.last);
  Time host = late ? std::min(gap, span.returned + way_to_the_card - card.last) : 0;
  card.card.add(gap - host);
  const Time allocating = std::min(host, card.allocating);
  card.allocation.add(allocating);
  host -= allocating;
  if (const Time waited = std::min(host, card.lead); waited > 0) {
    card.synchronise[card.wait_range].add(waited);
    card.lead -= waited;
    host -= waited;
  }
  (host > longest_launch ? card.host : card.launch).add(host);
}

Index note_call(CardTally& card, Recording& recording, const Span& span) {
  Cell call{span.range,
            span.launch,
            1,
            span.opens_range ? 1U : 0U,
            span.node != Span::none ? 1U : 0U,
            span.end - span.start};
  if (span.counts != Span::none) {
    const Counts& counts = recording.counts[span.counts];
    call.counted_calls = 1;
    call.counted_time = call.time;
    for (std::size_t k = 0; k < counts.size(); ++k)
      call.counts.push_back(counts[k] * (is_share(k) ? static_cast<double>(call.time) : 1));
  }
  const auto key = [&call] { return std::uint64_t{call.range} << 32 | call.launch; };
  if (card.cells.size() >= most_entries && !card.places.contains(key())) {
    // The range's other cells now hold only some of its kernels.
    recording.full = true;
    call.range = 0;
  }
  const auto [place, fresh] = card.places.try_emplace(key(), card.cells.size());
  if (fresh) {
    card.cells.push_back(std::move(call));
  } else {
    card.cells[place->second].add(call);
  }
  return place->second;
}

void note_span(CardTally& card, Recording& recording, const Span& span) {
  const Index cell = note_call(card, recording, span);
  if (card.first == 0) card.first = card.last = span.start;
  if (card.timeline.size() < timeline_spans)
    card.timeline.push_back({cell, span.stream, span.start, span.end});
  if (span.start > card.last) {
    note_gap(card, span);
  } else {
    const Time both = std::min(span.end, card.last) - span.start;
    card.cells[cell].overlapped += both;
    card.cells[card.last_cell].overlapped += both;
  }
  card.allocating = 0;
  if (span.end > card.last) {
    card.busy += span.end - std::max(span.start, card.last);
    card.last = span.end;
    card.last_cell = cell;
  }
  // A copy whose call returns only after it has ended made the host wait for all before it.
  if (recording.launches[span.launch].kind == Kind::copy && span.node == Span::none &&
      span.returned >= span.end)
    note_wait(card, span.start - span.called, span.range);
}

}  // namespace

void Cell::add(const Cell& other) {
  calls += other.calls;
  passes += other.passes;
  in_graphs += other.in_graphs;
  time += other.time;
  overlapped += other.overlapped;
  counted_calls += other.counted_calls;
  counted_time += other.counted_time;
  counts.resize(std::max(counts.size(), other.counts.size()));
  for (std::size_t k = 0; k < other.counts.size(); ++k) counts[k] += other.counts[k];
}

void Tally::take(Recording& recording, std::size_t keep) {
  std::vector<Span>& spans = recording.spans;
  std::vector<HostCall>& pauses = recording.pauses;
  attach_calls(recording);
  std::ranges::sort(spans, {}, &Span::start);
  std::ranges::sort(pauses, {}, &HostCall::end);
  const auto end = spans.end() - static_cast<std::ptrdiff_t>(std::min(keep, spans.size()));
  auto pause = pauses.begin();
  for (auto span = spans.begin(); span != end; ++span) {
    for (; pause != pauses.end() && pause->end <= span->start; ++pause) {
      for (auto& entry : cards_) note_pause(entry.second, *pause);
    }
    if (span->start >= from_) note_span(cards_[span->device], recording, *span);
  }
  spans.erase(spans.begin(), end);
  pauses.erase(pauses.begin(), pause);
  for (Span& span : spans) span.counts = Span::none;
  recording.counts.clear();
}

}  // namespace gpuprobe::tracing
