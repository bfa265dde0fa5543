#include "trace/capture.hpp"

#include <iomanip>
#include <sstream>
#include <type_traits>

#include "support/require.hpp"
#include "trace/attribute.hpp"

namespace gpuprobe::tracing {
namespace {

// Writes or reads any part of a capture.
template <class Stream>
class CaptureText {
 public:
  explicit CaptureText(Stream& stream) : stream_(stream) {
    stream.imbue(std::locale::classic());
    stream.precision(12);
  }

  template <class... Parts>
  void operator()(Parts&... parts) {
    (pass(parts), ...);
  }

 private:
  static constexpr bool reading = std::is_same_v<Stream, std::istringstream>;

  void word(auto&& value) {
    if constexpr (reading) {
      stream_ >> value;
    } else {
      stream_ << value << ' ';
    }
  }

  void pass(std::string& text) { word(std::quoted(text)); }
  void pass(Access& it) { (*this)(it.buffer, it.bytes); }
  void pass(Sample& it) { (*this)(it.start, it.end, it.values); }
  void pass(std::pair<Time, Time>& it) { (*this)(it.first, it.second); }
  void pass(HostCall& it) {
    (*this)(it.start, it.end, it.correlation, it.range, it.does, it.opens_range);
  }
  void pass(Span& it) {
    (*this)(it.start, it.end, it.launch, it.device, it.stream, it.correlation, it.node, it.called,
            it.returned, it.range, it.opens_range);
  }
  void pass(Launch& it) {
    (*this)(it.kind, it.name, it.grid, it.block, it.registers, it.shared_bytes, it.local_bytes,
            it.bytes, it.route, it.pageable);
  }
  void pass(KernelWork& it) {
    (*this)(it.bytes_read, it.bytes_written, it.footprint, it.operations, it.arithmetic);
  }
  void pass(Range& it) {
    (*this)(it.name, it.source, it.shape, it.kind, it.work, it.reads, it.writes, it.captured,
            it.first_node, it.end_node);
  }
  void pass(Capture& it) {
    Recording& recording = it.recording;
    (*this)(recording.launches, recording.ranges, recording.spans, recording.pauses,
            recording.dropped, it.described_spans, it.described_pauses, it.samples,
            it.kernel_counts, it.extent.interval, it.extent.untraced_microseconds,
            it.extent.returned);
  }

  template <class T>
  void pass(std::optional<T>& value) {
    bool present = value.has_value();
    word(present);
    if (present) pass(value ? *value : value.emplace());
  }

  template <class T>
  void pass(std::vector<T>& values) {
    std::size_t count = values.size();
    word(count);
    values.resize(count);
    for (T& value : values) {
      if constexpr (!reading && !std::is_same_v<T, Access>) stream_ << '\n';
      pass(value);
    }
  }

  template <class T>
  void pass(T& value) {
    if constexpr (std::is_enum_v<T>) {
      auto number = static_cast<int>(value);
      word(number);
      value = static_cast<T>(number);
    } else if constexpr (std::is_arithmetic_v<T>) {
      word(value);
    } else {
      for (auto& element : value) pass(element);
    }
  }

  Stream& stream_;
};

void add_traffic(TraceResult& trace, const auto& counts) {
  trace.dram_bytes_read = trace.dram_bytes_read.value_or(0) + counts[dram_read];
  trace.dram_bytes_written = trace.dram_bytes_written.value_or(0) + counts[dram_written];
}

}  // namespace

TraceResult analyse(Capture capture, const DeviceInfo& device, Tally tally) {
  Recording& recording = capture.recording;
  const auto ordinal = static_cast<Index>(device.ordinal);
  const bool whole = tally.cards().empty();
  if (whole && !capture.described_spans.empty())
    attach_ranges(recording, capture.described_spans, capture.described_pauses);
  const bool sampled = capture.samples && attach_samples(recording, *capture.samples, ordinal);
  const bool counted =
      capture.kernel_counts && attach_counts(recording, *capture.kernel_counts, ordinal);
  const bool counted_all = counted && recording.has_only_kernels();
  tally.take(recording, 0);

  const auto card = tally.cards().find(ordinal);
  const bool ran = card != tally.cards().end();
  TraceResult trace = analyse(recording, ran ? card->second : CardTally(), device, capture.extent);
  if (sampled && capture.extent.interval) {
    const auto [begin, end] = *capture.extent.interval;
    for (const Sample& sample : *capture.samples) {
      if (sample.end >= begin && sample.start <= end) add_traffic(trace, sample.values);
    }
  } else if (counted_all) {
    for (const Counts& counts : *capture.kernel_counts) add_traffic(trace, counts);
  } else if (capture.samples) {
    flag_trace(trace, flag::counters_overflowed,
               "The samples ran out before the end, so the later kernels have no counters.");
  }
  if (capture.kernel_counts && !counted) {
    trace.notes.emplace_back(
        "The full counters need a step that launches the same kernels in every call.");
  }
  if (tally.cards().size() > (ran ? 1U : 0U))
    trace.notes.emplace_back("What ran on other cards is left out.");
  return trace;
}

std::string to_text(const Capture& capture) {
  std::ostringstream stream;
  Capture copy = capture;
  CaptureText{stream}(copy);
  return stream.str() + '\n';
}

Capture parse_capture(const std::string& text) {
  std::istringstream stream(text);
  Capture capture;
  CaptureText{stream}(capture);
  require(!stream.fail(), "this is no capture of a trace");
  return capture;
}

}  // namespace gpuprobe::tracing
