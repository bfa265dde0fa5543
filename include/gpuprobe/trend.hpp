/// @file
/// Follows each card through its reports, and tells drifts and steps from noise. Needs no GPU.
#pragma once

#include <gpuprobe/export.h>

#include <cstddef>
#include <gpuprobe/formats.hpp>
#include <gpuprobe/verdict.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gpuprobe {

namespace finding {
inline constexpr const char* drift = "drift";  ///< A figure grew worse from report to report.
inline constexpr const char* step = "step";    ///< A figure grew worse at once, and stayed so.
inline constexpr const char* too_few_reports = "too_few_reports";  ///< A card has no history.
}  // namespace finding

/// One metric over a card's reports, and how it is now against its healthy past.
struct MetricTrend {
  std::string metric;  ///< Its name, such as "dram.read".
  std::string mode;    ///< Report::mode of the reports that its figures are from.
  std::string unit;    ///< As compared: "ns" for L2 and DRAM latency.
  /// One for each of CardTrend::times; absent where the figure is missing or in doubt.
  std::vector<std::optional<double>> values;
  double before = 0;      ///< The fitted figure where it was last at its best.
  double after = 0;       ///< The fitted figure at the end.
  double change = 0;      ///< The difference as a fraction of `before`. Below zero is worse.
  double tolerance = 0;   ///< What it is held to.
  std::size_t since = 0;  ///< The index in `values` from which `before` holds.
  /// If one step makes most of the change, the index in `values` of the first figure after it.
  std::optional<std::size_t> step;
};

/// One card's history.
struct CardTrend {
  std::string name;                         ///< The model.
  std::string host;                         ///< The machine that held it last.
  std::string uuid;                         ///< Its identity.
  std::vector<std::string> times;           ///< Environment::time of each report, oldest first.
  Verdict verdict = Verdict::inconclusive;  ///< The conclusion.
  std::vector<Finding> findings;            ///< Why, gravest first.
  std::vector<MetricTrend> metrics;         ///< Those with two figures or more, by name and mode.
};

/// The histories of many cards.
struct TrendResult {
  Verdict verdict = Verdict::inconclusive;  ///< Over every card and `findings`.
  std::vector<Finding> findings;            ///< Those about no one card, such as a damaged file.
  std::vector<CardTrend> cards;             ///< By UUID.
};

/// Gathers reports one at a time and in any order, keeping one number for each judged metric.
///
/// Each mode is followed apart. A metric's history is split into level stretches, and the loss is
/// fitted from the best of them to the newest report. In a history of 36 reports or more, the best
/// stretch must last for three. A loss counts once it is four times its standard error. It is a
/// remark at half the tolerance and fails at the tolerance, or up to a third sooner to allow for
/// the fit's error. It is a `step` if two thirds of it came at once. A loss that a locked SM clock
/// explains is a remark if the driver says that the clock was set, and otherwise inconclusive.
class GPUPROBE_API Trend {
 public:
  /// No reports yet. Tolerances::dram_latency is not used, since it allows for another card.
  /// @throws Error as compare() does.
  explicit Trend(const Tolerances& tolerances = {});

  /// Forgets the reports.
  ~Trend();

  /// Takes over another's reports. That one may then only be assigned to or destroyed.
  Trend(Trend&& other) noexcept;

  /// Forgets its reports and takes over another's.
  Trend& operator=(Trend&& other) noexcept;

  Trend(const Trend&) = delete;
  Trend& operator=(const Trend&) = delete;

  /// Adds a report. `source` says where it came from, such as a file's name.
  void add(const Report& report, const std::string& source = {});

  /// Notes that a file gave no report, so that the result cannot pass.
  /// @param message Names the file and the cause.
  void add_failure(const std::string& message);

  /// Judges the reports so far.
  [[nodiscard]] TrendResult judge() const;

 private:
  /// @cond INTERNAL
  struct State;
  /// @endcond
  std::unique_ptr<State> state_;
};

/// Each card's verdict and findings. The page has a chart for each finding.
/// @throws Error with `invalid_argument` for Format::prometheus.
GPUPROBE_API std::string to_text(const TrendResult& trend, Format format,
                                 JsonLayout layout = JsonLayout::indented);

}  // namespace gpuprobe
