#include "report/figures.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "report/codes.hpp"
#include "report/fields.hpp"

namespace gpuprobe {
namespace {

constexpr auto figure_table = [] {
  using Call = KernelResult;
  using enum Better;
  using enum FigureForm;
  using enum FigureSpec::Judged;
  return std::to_array<FigureSpec>({
      {"time", &Call::time, "Time", "us", lower,
       "On the card, from the call's first instruction until its last write is done", "", always},
      {"ratio", &Call::ratio, "Ratio", "x", lower,
       "In a race: its time over the quickest entrant's, with a 99% interval"},
      {"wall_time", &Call::wall_time, "Wall", "us", lower,
       "For each call in a loop of calls, by the host's clock", ".wall_time", by_the_wall_clock},
      {"share_of_attainable", &Call::share_of_attainable, "Of attainable", "fraction", higher,
       "The attainable time over the time"},
      {"bandwidth", &Call::bandwidth, "Bandwidth", "GB/s", higher,
       "The bytes of its work over the time"},
      {"throughput", &Call::throughput, "Throughput", "TFLOP/s", higher,
       "The operations of its work over the time"},
      {"share_of_floor", &Call::share_of_floor, "Of floor", "fraction", higher,
       "The floor over the time"},
      {"bound", &Call::bound, "Bound", "", neither, "What limits it"},
      {"host_time", &Call::host_time, "Host", "us", lower, "What the host spends in one call",
       ".host_time"},
      {"clock", &Call::clock, "Clock", "", neither, "Which time counts for it: card or wall"},
      {"attainable_microseconds", &Call::attainable_microseconds, "Attainable", "us", neither,
       "What the best code takes for its work on this card, at this size, in this state"},
      {"floor_microseconds", &Call::floor_microseconds, "Floor", "us", neither,
       "Nothing does its work faster on this card, in this state"},
      {"joules", &Call::joules, "Energy", "J", lower,
       "When sustained and alone: the board's energy for each call", ".energy"},

      {"calls", number, "Calls", "count", neither, "In a trace: how often it ran"},
      {"microseconds", number, "Total", "us", lower, "In a trace: its time over all its calls"},
      {"recoverable_microseconds", number, "To gain", "us", lower,
       "In a trace: how far its time is over the attainable time"},
      {"dram_bytes_read", number, "DRAM read", "bytes", lower,
       "By the counters: what it really read from DRAM"},
      {"dram_bytes_written", number, "DRAM written", "bytes", lower,
       "By the counters: what it really wrote to DRAM"},
      {"tensor_share", number, "Tensor share", "fraction", higher,
       "By the counters: how much of its time the tensor cores were busy"},
      {"issue_share", number, "Issue share", "fraction", higher,
       "By the counters: the instructions that it issued, of all that the SMs could"},
      {"counted_share", number, "Counted", "fraction", neither,
       "In a trace: how many of its calls had counters, which stand for all"},
      {"blocks", number, "Blocks", "count", neither, "In a trace: the blocks of one launch"},
      {"waves", number, "Waves", "count", neither,
       "In a trace: its blocks over those that the card holds at once"},
      {"occupancy", number, "Occupancy", "fraction", neither,
       "In a trace: the share of an SM's threads that its blocks can fill"},
      {"occupancy_limit", text, "Occupancy limit", "", neither,
       "In a trace: threads, blocks, registers or shared_memory"},
      {"registers", number, "Registers", "count", neither, "In a trace: for each thread"},
      {"shared_bytes", number, "Shared memory", "bytes", neither, "In a trace: for each block"},
      {"local_bytes", number, "Local memory", "bytes", lower,
       "In a trace: for each thread, in spills and on the stack"},
      {"busiest_unit", text, "Busiest unit", "", neither,
       "By the full counters: sm, l1, l2 or dram"},
      {"busiest_share", number, "Busiest share", "fraction", higher,
       "By the full counters: how near that unit is to its peak"},
      {"stall", text, "Stall", "", neither,
       "By the full counters: what its warps wait for most, as Nsight Compute names it"},
      {"stall_share", number, "Stall share", "fraction", lower,
       "By the full counters: how much of the warps' time that takes"},
      {"sectors_per_load", number, "Sectors a load", "count", lower,
       "By the full counters: for a warp's global load; 4 if words are coalesced, and at most 32"},
      {"bank_conflicts", number, "Bank conflicts", "count", lower,
       "By the full counters: in shared memory"},
      {"kind", text, "Kind", "", neither,
       "In a trace: the kind of its operator, or fill, copy, copy_to_device or copy_from_device"},
      {"host_memory", text, "Host memory", "", neither, "In a trace: pageable, if a copy's is"},
      {"passes", number, "Passes", "count", neither,
       "In a trace: how many calls of its operator its work amounts to"},
      {"cached_share", number, "Cached", "fraction", neither,
       "In a trace: how much of what it reads is likely to be in L2"},
      {"overlap_share", number, "Overlap", "fraction", neither,
       "In a trace: how much of its time other kernels or copies ran too"},
      {"graph_share", number, "In graphs", "fraction", neither,
       "In a trace: how many of its calls were nodes of a graph"},
      {"wrong", text, "Wrong", "", neither,
       "How its outputs differ from the reference's, or what it threw"},
      {"disagrees", text, "Disagrees", "", neither,
       "In a race with no reference: how its outputs differ from an earlier entrant's"},
  });
}();

const FigureSpec* find_spec(std::string_view name) {
  const auto* const found = std::ranges::find(figure_table, name, &FigureSpec::name);
  return found == figure_table.end() ? nullptr : found;
}

// Calls `use` with the figure's typed member, if it has one.
bool with_member(auto& call, const FigureSpec& spec, auto use) {
  const auto reach = [&]<class Place>(Place place) {
    if constexpr (!std::is_enum_v<Place>) use(call.*place);
    return !std::is_enum_v<Place>;
  };
  return std::visit(reach, spec.place);
}

}  // namespace

std::span<const FigureSpec> declared_figures() {
  return figure_table;
}

std::optional<FigureForm> form_of(std::string_view name) {
  const FigureSpec* const spec = find_spec(name);
  if (spec == nullptr) return std::nullopt;
  if (const auto* form = std::get_if<FigureForm>(&spec->place)) return *form;
  if (std::holds_alternative<FigureSpec::Member<Measurement>>(spec->place))
    return FigureForm::measured;
  return std::holds_alternative<FigureSpec::Member<double>>(spec->place) ? FigureForm::number
                                                                         : FigureForm::text;
}

std::vector<KnownFigure> figures_of(const KernelResult& call) {
  std::vector<KnownFigure> known;
  const auto add = [&](const FigureSpec& spec, const CallFigure& figure) {
    const std::optional<Measurement> number = as_measurement(figure);
    if (!number || std::isfinite(number->value)) known.push_back({spec, figure});
  };
  for (const FigureSpec& spec : figure_table) {
    const bool typed = with_member(call, spec, [&]<class T>(const std::optional<T>& member) {
      if (!member) return;
      if constexpr (std::is_enum_v<T>) {
        add(spec, codes::name(*member));
      } else {
        add(spec, *member);
      }
    });
    const auto found = typed ? call.figures.end() : call.figures.find(spec.name);
    if (found != call.figures.end()) add(spec, found->second);
  }
  for (const auto& [name, figure] : call.figures) {
    if (find_spec(name) != nullptr || json::is_key_of_a_call(name)) continue;
    const auto form = static_cast<FigureForm>(figure.index());
    add({name.c_str(), form, name.c_str(), "", Better::neither, ""}, figure);
  }
  return known;
}

void set_figure(KernelResult& call, const std::string& name, const CallFigure& figure) {
  const auto set = [&]<class T>(std::optional<T>& member) {
    if constexpr (std::is_enum_v<T>) {
      const auto& word = std::get<std::string>(figure);
      if (word == codes::name(codes::parse<T>(word))) member = codes::parse<T>(word);
    } else {
      member = std::get<T>(figure);
    }
  };
  const FigureSpec* const spec = find_spec(name);
  if (spec == nullptr || !with_member(call, *spec, set)) call.figures[name] = figure;
}

std::optional<Measurement> as_measurement(const CallFigure& figure) {
  if (const auto* measured = std::get_if<Measurement>(&figure)) return *measured;
  if (const auto* number = std::get_if<double>(&figure))
    return Measurement{*number, *number, *number};
  return std::nullopt;
}

}  // namespace gpuprobe
