#include "measure/sampler.hpp"

#include <algorithm>

#include <gpuprobe/error.hpp>
#include "cuda/instruments.hpp"
#include "measure/checks.hpp"

namespace gpuprobe {
namespace {

// Few enough that budgets and cancellation act within milliseconds.
constexpr int most_in_batch = 12;

// Takes at most `count` readings, and at least one. It may stop early when time is up.
using TakeBatch = std::function<std::vector<Reading>(int count, const TimeUp& time_up)>;

Series sample_figure(Gpu& gpu, const Sampling& sampling, bool feels_copies, const TakeBatch& take) {
  StoppingRule rule(sampling);
  sample_batches(gpu, sampling.budget, [&](const TimeUp& time_up) {
    const std::vector<Reading> readings = take(std::min(rule.wanted(), most_in_batch), time_up);
    for (const Reading& reading : readings) rule.add(reading);
    return Taken{rule.wanted() > 0, !std::ranges::all_of(readings, &Reading::contended)};
  });
  Series series = rule.series();
  series.feels_copies = feels_copies;
  if (feels_copies) look_for_copies(gpu, std::chrono::milliseconds{3});
  return series;
}

void look(const Gpu& gpu, Judge::Seen& seen, Clock::duration age, bool (*is_there)(const Gpu&)) {
  if (!seen.wants_a_look(age)) return;
  seen.found = is_there(gpu);
  seen.looked_at = Clock::now();
}

// The clock of a sample that could not take its own is that of the nearer occupancy check.
std::optional<double> nearest_clock(const Batch& batch, int index, int count) {
  const bool early = 2 * index < count;
  const std::optional<double>& nearer = early ? batch.clock_before_mhz : batch.clock_after_mhz;
  return nearer ? nearer : early ? batch.clock_after_mhz : batch.clock_before_mhz;
}

// The clock that a kernel took, unless it was interrupted or took less than this time over it.
std::optional<double> clock_of(const SampleRecord& record, u64 tolerated_gap_ns, double least_ns) {
  const auto nanoseconds = static_cast<double>(record.clock_ns);
  if (nanoseconds < least_ns || interrupted(record, tolerated_gap_ns)) return std::nullopt;
  return 1e3 * static_cast<double>(record.clock_cycles) / nanoseconds;
}

std::vector<Reading> take_kernels(Gpu& gpu, const KernelFigure& figure, int count) {
  // Launches that are not counted lead the batch and, if it may not pause, its second half too.
  const int first = figure.warm_up || figure.back_to_back ? 1 : 0;
  const bool warms_again = figure.back_to_back && count > 1;
  const int middle = first + std::max(count / 2, 1);
  const int launches = first + count + (warms_again ? 1 : 0);
  const auto part = [&figure](int from, int to) -> Enqueue {
    if (from == to) return {};
    return [&figure, from, to](SampleRecord* records) {
      for (int i = from; i < to; ++i) figure.launch(records + i);
    };
  };
  Batch batch = run_batch(gpu, launches, part(0, middle),
                          {.second_half = part(middle, launches), .host_stays_ahead = true});
  std::vector<Reading> readings;
  for (int i = 0; i < launches; ++i) {
    SampleRecord& record = batch.records[i];
    if (record.end_ns == 0) {
      throw Error(ErrorCode::verification_failed,
                  "a kernel left no record: it did not start, ran in another stream, or never "
                  "called SampleTimer::finish()");
    }
    if (figure.back_to_back && i > 0) start_at_end_of(batch.records[i - 1], record);
    const double value = figure.value(record);
    if (i < first || (warms_again && i == middle)) continue;
    constexpr double enough_ticks = 400;
    const std::optional<double> own =
        clock_of(record, figure.tolerated_gap_ns, enough_ticks * gpu.facts().timer_tick_ns);
    readings.push_back(batch.reading(value, record, figure.tolerated_gap_ns));
    readings.back().clock_mhz = own ? own : nearest_clock(batch, i, launches);
  }
  return readings;
}

OtherWork between_checks(Gpu& gpu, Batch& batch, int records, const Enqueue& enqueue,
                         const BatchRest& rest) {
  constexpr int own_at = 3 * check_records;
  static_assert(own_at + Batch::most_records == Gpu::record_count);
  std::vector<SampleRecord> copy(own_at + records);
  const std::size_t bytes = copy.size() * sizeof(SampleRecord);
  std::vector<OccupancyCheck> checks;
  const auto check = [&](Spin length) {
    checks.push_back(enqueue_check(gpu, gpu.records() + checks.size() * check_records, length));
  };

  gpu.memory().wait_for_wiping();
  gpu.zero(gpu.records(), bytes);
  check(rest.second_half ? Spin::usual : Spin::lengthy);
  if (enqueue) enqueue(gpu.records() + own_at);
  if (rest.second_half) {
    check(rest.host_stays_ahead ? Spin::brief : Spin::usual);
    rest.second_half(gpu.records() + own_at);
  }
  check(Spin::usual);
  if (rest.afterwards) rest.afterwards(gpu.records() + own_at);
  gpu.download(copy.data(), gpu.records(), bytes);

  for (std::size_t i = 0; i < checks.size(); ++i) read_check(&copy[i * check_records], checks[i]);
  batch.records.assign(copy.begin() + own_at, copy.end());
  batch.clock_before_mhz = clock_of(copy.front(), interruption_ns, 1);
  batch.clock_after_mhz = clock_of(copy[(checks.size() - 1) * check_records], interruption_ns, 1);
  return other_work(checks);
}

}  // namespace

void sample_batches(Gpu& gpu, Clock::duration budget,
                    const std::function<Taken(const TimeUp&)>& take) {
  gpu.pacer().checkpoint();
  gpu.memory().wait_for_wiping();
  const TimeUp time_up = [&gpu, deadline = Clock::now() + budget] {
    return gpu.pacer().stop_reason() != nullptr || Clock::now() >= deadline;
  };
  bool ever_alone = false;
  for (bool goes_on = true; goes_on;) {
    const Taken taken = take(time_up);
    ever_alone = ever_alone || taken.alone;
    goes_on =
        taken.wants_more && !time_up() && (ever_alone || !gpu.judge().last_figure_contended());
  }
  gpu.judge().end_figure(!ever_alone);
}

Batch run_batch(Gpu& gpu, int records, const Enqueue& enqueue, const BatchRest& rest) {
  Batch batch;
  const OtherWork around = between_checks(gpu, batch, records, enqueue, rest);
  batch.contended = gpu.judge().contended(around, [&gpu] {
    if (cuda::launches_block()) return OtherWork::unsure;  // every grid is late
    Batch empty;
    return between_checks(gpu, empty, 0, {}, {});
  });
  return batch;
}

void look_for_copies(Gpu& gpu, Clock::duration age) {
  look(gpu, gpu.judge().copies, age, copies_seen);
}

void heed_copy_check(Gpu& gpu, const SampleRecord& record) {
  if (read_copy_check(record).clear()) {
    gpu.judge().copies.looked_at = Clock::now();
  } else {
    look_for_copies(gpu, {});
  }
}

void look_for_slices(Gpu& gpu, Clock::duration age) {
  look(gpu, gpu.judge().slices, age, time_sliced);
}

bool sms_are_held(Gpu& gpu) {
  constexpr int looks = 6;  // one alone may be late by chance
  for (int look = 0; look < looks; ++look) {
    gpu.pacer().checkpoint();
    if (!run_batch(gpu).contended) return false;
  }
  return true;
}

Series sample_kernel(Gpu& gpu, const Sampling& sampling, const KernelFigure& figure) {
  Series series = sample_figure(
      gpu, sampling, !figure.ignores_copies,
      [&](int count, const auto& /*time_up*/) { return take_kernels(gpu, figure, count); });
  series.in_own_cycles = figure.in_own_cycles;
  return series;
}

Series sample_on_host(Gpu& gpu, const Sampling& sampling, const std::function<double()>& take) {
  gpu.pacer().checkpoint();
  look_for_slices(gpu);
  Series series = sample_figure(gpu, sampling, true, [&](int most, const auto& time_up) {
    std::vector<Reading> readings;
    const Batch batch = run_batch(gpu, 0, [&](SampleRecord* /*none*/) {
      gpu.wait();
      while (std::ssize(readings) < most && (readings.empty() || !time_up())) {
        readings.push_back({take()});
      }
    });
    const int count = static_cast<int>(readings.size());
    for (int i = 0; i < count; ++i) {
      readings[i].clock_mhz = nearest_clock(batch, i, count);
      readings[i].contended = batch.contended;
    }
    return readings;
  });
  series.feels_slices = true;
  return series;
}

}  // namespace gpuprobe
