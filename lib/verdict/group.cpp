#include "verdict/group.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/summary.hpp"

namespace gpuprobe::verdict {
namespace {

// Normal noise goes this many deviations to the worse side in 3 figures of a million, so 1,000
// healthy cards with 14 strict metrics each raise a false alarm in one run of twenty.
constexpr double outlier_deviations = 4.5;
// A strict metric that is this many tolerances worse needs fewer deviations: healthy cards differ
// in steps, which widen the deviation but have no long tail.
constexpr double clear_tolerances = 4.0 / 3;
constexpr double deviations_when_clear = 3;
// Fewer cards than this give no trustworthy deviation, and the tolerance alone decides.
constexpr std::size_t cards_for_deviation = 20;

double outlier_threshold(double deviation, double tolerance, bool strict) {
  if (!strict) return std::max(tolerance, outlier_deviations * deviation);
  return std::clamp(outlier_deviations * deviation, tolerance,
                    std::max(clear_tolerances * tolerance, deviations_when_clear * deviation));
}

// One card's figure for a metric.
struct Sample {
  std::size_t card;  // index into FleetGroup::cards
  const Cell* cell;
};

// Of an even number, the better of the middle two, so that the worse half of a split stands out.
double middle(std::vector<double> values, Better better) {
  const std::size_t rank = (better == Better::higher ? values.size() : values.size() - 1) / 2;
  const auto chosen = values.begin() + static_cast<std::ptrdiff_t>(rank);
  std::ranges::nth_element(values, chosen);
  return *chosen;
}

std::vector<double> each(const std::vector<Sample>& samples, double Figure::*field) {
  std::vector<double> values;
  values.reserve(samples.size());
  for (const Sample& sample : samples) values.push_back(sample.cell->figure.*field);
  return values;
}

// The group's figure: for a capacity the median range, else the quartiles over the cards.
Figure typical(const Column& column, const std::vector<Sample>& sound) {
  const std::vector<double> values = each(sound, &Figure::value);
  Figure figure{.value = middle(values, column.kind.better)};
  const bool capacity = column.kind.metric_class == MetricClass::capacity;
  figure.low = capacity ? stats::median(each(sound, &Figure::low)) : stats::quantile(values, 0.25);
  figure.high =
      capacity ? stats::median(each(sound, &Figure::high)) : stats::quantile(values, 0.75);
  figure.low = std::min(figure.low, figure.value);
  figure.high = std::max(figure.high, figure.value);
  std::vector<double> clocks;
  for (const Sample& sample : sound) {
    const double clock = sample.cell->figure.clock_mhz.value_or(0);
    if (usable(clock)) clocks.push_back(clock);
  }
  if (!clocks.empty()) figure.clock_mhz = stats::median(clocks);
  return figure;
}

Metric baseline_metric(const Column& column, const Figure& figure, std::size_t cards) {
  const double scale = column.nanoseconds ? figure.clock_mhz.value_or(1e3) / 1e3 : 1;
  Metric metric = column.kind;
  if (column.nanoseconds) metric.unit = "cycles";
  metric.value = figure.value * scale;
  metric.low = figure.low * scale;
  metric.high = figure.high * scale;
  metric.samples = static_cast<int>(cards);
  metric.clock_mhz = figure.clock_mhz;
  metric.flags.clear();
  if (metric.limit && *metric.limit < metric.value) metric.limit.reset();
  return metric;
}

class Judge {
 public:
  Judge(const Group& group, const Tolerances& tolerances)
      : group_(group), tolerances_(tolerances), order_(group.entries.size()) {
    std::iota(order_.begin(), order_.end(), std::size_t{0});
    std::ranges::stable_sort(order_, {}, [&](std::size_t index) {
      const FleetCard& card = group.entries[index].card;
      return std::tie(card.host, card.uuid, card.source);
    });
    judged_.resize(order_.size());
    result_.baseline = group.model;
  }

  FleetGroup run() {
    std::map<std::string, std::vector<Sample>> samples;
    std::vector<double> power_limits;
    for (const std::size_t index : order_) {
      const Entry& entry = group_.entries[index];
      for (const Cell& cell : entry.cells) {
        samples[group_.columns[cell.column].name].push_back({result_.cards.size(), &cell});
      }
      result_.cards.push_back(entry.card);
      if (entry.power_limit_watts) power_limits.push_back(*entry.power_limit_watts);
    }
    if (!power_limits.empty()) {
      result_.baseline.device.power_limit_watts = middle(power_limits, Better::higher);
    }
    for (const auto& metric : samples) judge_metric(metric.second);
    for (std::size_t card = 0; card < order_.size(); ++card) finish_card(card);
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool has_quorum() const { return order_.size() >= Group::quorum; }

  // The column that most cards have; of equals, the newest method.
  [[nodiscard]] std::size_t usual_column(const std::vector<Sample>& samples) const {
    std::map<std::size_t, std::size_t> counts;
    for (const Sample& sample : samples) ++counts[sample.cell->column];
    return std::ranges::max_element(counts, {},
                                    [&](const auto& count) {
                                      const Column& column = group_.columns[count.first];
                                      return std::tuple(count.second, column.kind.method,
                                                        column.nanoseconds);
                                    })
        ->first;
  }

  void judge_metric(const std::vector<Sample>& samples) {
    const std::size_t usual = usual_column(samples);
    const Column& column = group_.columns[usual];
    const std::optional<double> tolerance = tolerance_of(column.name, column.kind, tolerances_);
    const bool common = 2 * samples.size() >= order_.size();
    std::vector<Sample> sound;
    for (const Sample& sample : samples) {
      if (sample.cell->column == usual) {
        if (sample.cell->sound) sound.push_back(sample);
      } else if (tolerance && has_quorum()) {
        result_.cards[sample.card].findings.push_back(other_method_finding(
            column.name, group_.columns[sample.cell->column].kind, column.kind, "the others'"));
      }
    }
    if (common && has_quorum() && column.kind.metric_class == MetricClass::strict) {
      name_the_absent(column, samples);
    }
    if (sound.empty()) return;
    const Figure centre = typical(column, sound);
    if (common)
      result_.baseline.metrics[column.name] = baseline_metric(column, centre, sound.size());
    if (tolerance) find_outliers(column, sound, centre, *tolerance);
  }

  void name_the_absent(const Column& column, const std::vector<Sample>& samples) {
    std::vector<bool> present(order_.size());
    for (const Sample& sample : samples) present[sample.card] = true;
    for (std::size_t card = 0; card < order_.size(); ++card) {
      if (present[card] || group_.entries[order_[card]].cells.empty()) continue;
      merge(result_.cards[card].findings, {missing_finding(column.name, {})});
    }
  }

  void find_outliers(const Column& column, const std::vector<Sample>& sound, const Figure& centre,
                     double tolerance) {
    const Metric& kind = column.kind;
    Distribution& distribution = result_.distributions.emplace_back(
        Distribution{.metric = column.name,
                     .unit = kind.unit,
                     .median = centre.value,
                     .deviation = stats::robust_deviation(each(sound, &Figure::value)),
                     .values = std::vector<std::optional<double>>(order_.size())});
    for (const Sample& sample : sound) distribution.values[sample.card] = sample.cell->figure.value;
    const bool strict = kind.metric_class == MetricClass::strict;
    if (sound.size() < Group::quorum) {
      if (!strict || !has_quorum()) return;
      for (const Sample& sample : sound) {
        result_.cards[sample.card].findings.push_back(
            {.reason = finding::too_few_cards,
             .metric = column.name,
             .message = "Too few other cards have a sound " + column.name + " to judge it by."});
      }
      return;
    }

    double threshold = tolerance;
    if (kind.metric_class != MetricClass::capacity) {
      if (sound.size() >= cards_for_deviation) {
        // A wider tolerance allows for two kinds of memory, which this group may not have.
        const double worst_usual = stats::quantile(each(sound, &Figure::value),
                                                   kind.better == Better::higher ? 0.05 : 0.95);
        if (strict && -change(centre.value, worst_usual, kind.better) < tolerances_.strict / 2) {
          tolerance = tolerances_.strict;
        }
        threshold = outlier_threshold(distribution.deviation / centre.value, tolerance, strict);
      }
      const double bound = 1 + (kind.better == Better::higher ? -threshold : threshold);
      if (bound > 0) distribution.threshold = centre.value * bound;
    }
    for (const Sample& sample : sound) {
      judged_[sample.card] = true;
      const Figure& figure = sample.cell->figure;
      const double loss = -judged_change(centre, figure, kind);
      const bool outlier = reaches(loss, threshold) && loss > figure.noise;
      if (!outlier && !(strict && reaches(loss, clear_tolerances * tolerance))) continue;
      Finding found =
          worse_finding(column.name, kind, kind.unit, figure, centre, "the group's median of");
      found.reason = outlier ? finding::outlier : finding::noisy;
      if (!outlier) {
        found.verdict = Verdict::inconclusive;
        found.message += " The spread is too wide to be sure.";
      }
      result_.cards[sample.card].findings.push_back(found);
    }
  }

  void finish_card(std::size_t index) {
    FleetCard& card = result_.cards[index];
    if (!has_quorum()) {
      const CheckResult check = check_report(group_.whole.at(order_[index]), {{}, tolerances_});
      const bool recorded = check.basis == CheckBasis::recording;
      if (recorded) card.findings = check.findings;
      card.findings.push_back(
          {recorded ? Verdict::pass : Verdict::inconclusive, finding::too_few_cards, "",
           static_cast<double>(order_.size()), Group::quorum, "count",
           std::string("There are too few such cards to judge them by each other") +
               (recorded ? ", so this one is held to the built-in recording." : ".")});
    } else if (!judged_[index] && card.findings.empty()) {
      card.findings.push_back(
          {.reason = finding::missing, .message = "It has no figure that can be judged."});
    }
    card.verdict = conclude_health(card.findings);

    const std::optional<double> watts = group_.entries[order_[index]].power_limit_watts;
    const std::optional<double> usual = result_.baseline.device.power_limit_watts;
    if (card.verdict == Verdict::fail && watts && usual && *watts <= *usual - 1) {
      card.findings.push_back(setting_finding("power limit", "W", *watts, *usual, "the group's"));
    }
  }

  const Group& group_;
  const Tolerances& tolerances_;
  std::vector<std::size_t> order_;  // for each card of the result, its entry
  std::vector<bool> judged_;        // for each card, whether any figure met the others'
  FleetGroup result_;
};

}  // namespace

FleetGroup judge_group(const Group& group, const Tolerances& tolerances) {
  return Judge(group, tolerances).run();
}

}  // namespace gpuprobe::verdict
