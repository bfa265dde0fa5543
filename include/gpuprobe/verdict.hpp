/// @file
/// Judges reports: one card, one against another, or a fleet. Needs no GPU.
#pragma once

#include <gpuprobe/export.h>

#include <chrono>
#include <functional>
#include <gpuprobe/report.hpp>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace gpuprobe {

/// A conclusion. Where findings disagree, `fail` outranks `inconclusive`, which outranks `pass`.
enum class Verdict {
  pass,          ///< Everything that had to be judged was, and nothing is wrong.
  fail,          ///< Something is wrong.
  inconclusive,  ///< Nothing was shown to be wrong, but something could not be judged.
};

/// The codes in Finding::reason. Later releases may add codes.
///
/// Some are only remarks where they leave the verdict clear: `missing` for memory that was not
/// scanned or counts that the driver does not give, `narrow_link` with nothing to compare it with,
/// and `throttled` or `other_setting` if little or nothing was lost.
namespace finding {
inline constexpr const char* worse = "worse";      ///< Worse than the baseline's figure.
inline constexpr const char* better = "better";    ///< A part of a trace takes less time.
inline constexpr const char* outlier = "outlier";  ///< Worse than the fleet's other cards.
inline constexpr const char* far_below_limit = "far_below_limit";  ///< Of its own hardware.
inline constexpr const char* slow_memory = "slow_memory";          ///< A segment is slow.
inline constexpr const char* corrupt_memory = "corrupt_memory";    ///< Words read back wrong.
inline constexpr const char* ecc_errors = "ecc_errors";            ///< Uncorrected ones.
inline constexpr const char* slow_sm = "slow_sm";  ///< One SM lags behind the others.
inline constexpr const char* narrow_link =
    "narrow_link";  ///< Too few PCIe lanes, or too low a generation.
inline constexpr const char* throttled = "throttled";          ///< For heat or a hardware fault.
inline constexpr const char* busy = "busy";                    ///< Other work shared the card.
inline constexpr const char* mps = "mps";                      ///< The card is shared through MPS.
inline constexpr const char* missing = "missing";              ///< A needed figure is absent.
inline constexpr const char* flagged = "flagged";              ///< A needed figure is in doubt.
inline constexpr const char* noisy = "noisy";                  ///< Noise could explain a change.
inline constexpr const char* probe_failed = "probe_failed";    ///< See Report::errors.
inline constexpr const char* other_mode = "other_mode";        ///< The modes differ.
inline constexpr const char* other_method = "other_method";    ///< Method versions or units differ.
inline constexpr const char* other_model = "other_model";      ///< The cards are not of one kind.
inline constexpr const char* other_setting = "other_setting";  ///< Such as the power limit.
inline constexpr const char* too_few_cards = "too_few_cards";  ///< A group has no majority.
inline constexpr const char* no_report = "no_report";          ///< A file or a node gave no report.
inline constexpr const char* wrong_result = "wrong_result";    ///< A checked result was wrong.
inline constexpr const char* slow_clock = "slow_clock";  ///< The clock stayed far under its peak.
inline constexpr const char* missing_host = "missing_host";  ///< An expected host has no report.
inline constexpr const char* missing_card = "missing_card";  ///< A host is short of cards.
inline constexpr const char* stale = "stale";                ///< A card's newest report is too old.
inline constexpr const char* corrected_errors = "corrected_errors";  ///< There are many.
inline constexpr const char* sram_threshold = "sram_threshold";      ///< Too many SRAM errors.
inline constexpr const char* row_remap = "row_remap";  ///< A remapping failed or is pending.
inline constexpr const char* retired_pages = "retired_pages";  ///< Too many, or one is pending.
inline constexpr const char* recovery = "recovery";  ///< The driver asks for a reset or the like.
inline constexpr const char* xid = "xid";            ///< The driver logged an error in the run.
inline constexpr const char* pcie_replays = "pcie_replays";    ///< They rose in the run.
inline constexpr const char* nvlink_errors = "nvlink_errors";  ///< They rose in the run.
inline constexpr const char* nvlink_down = "nvlink_down";      ///< Links are down.
inline constexpr const char* paused = "paused";    ///< A burn's process was stopped for too long.
inline constexpr const char* too_hot = "too_hot";  ///< A burn reached the slowdown temperature.
}  // namespace finding

/// The codes in Finding::action. Later releases may add codes.
namespace action {
inline constexpr const char* watch = "watch";      ///< Use the card, and see whether it recurs.
inline constexpr const char* reset = "reset";      ///< Reset the card, or reboot its machine.
inline constexpr const char* drain = "drain";      ///< Take it out of use until the cause is known.
inline constexpr const char* reseat = "reseat";    ///< Reseat the card and its riser.
inline constexpr const char* replace = "replace";  ///< Return it.
}  // namespace action

/// One reason for a verdict.
struct Finding {
  /// What it makes of the verdict. `pass` is a remark, which changes nothing.
  Verdict verdict = Verdict::inconclusive;
  std::string reason;              ///< A code from gpuprobe::finding.
  std::string metric;              ///< The metric or curve that it is about. May be empty.
  std::optional<double> value;     ///< The figure.
  std::optional<double> expected;  ///< What a healthy card would show.
  std::string unit;                ///< Of both figures.
  std::string message;             ///< All of this as a sentence for people.
  std::string action;              ///< A code from gpuprobe::action, where a fault calls for one.
  /// For a failure that still stands from an earlier run, that run's time. See keep_failures().
  std::string time;
};

/// For each MetricClass, the fraction by which a figure must be worse to fail.
///
/// Each is above zero. At 0.03 a bandwidth fails at 0.97 of its baseline and a latency at 1.03.
struct Tolerances {
  double strict = 0.03;     ///< MetricClass::strict; even a card 2% fast fails if it loses 5%.
  double launch = 3.0;      ///< MetricClass::launch.
  double barrier = 0.75;    ///< MetricClass::barrier.
  double host_link = 0.6;   ///< MetricClass::host_link.
  double tensor = 0.2;      ///< MetricClass::tensor.
  double capacity = 0.125;  ///< MetricClass::capacity: the gap between the two ranges.
  /// The least for `dram.latency` and `l2.far_latency`, in which healthy cards differ by 4%.
  double dram_latency = 0.048;
  double kernel = 0.05;  ///< MetricClass::kernel. A kernel must also lose 0.3 us to fail.
};

/// What became of one metric in a comparison.
enum class Outcome {
  same,        ///< Within the tolerance.
  better,      ///< Better by the tolerance or more.
  worse,       ///< Worse by the tolerance or more, and by more than the noise.
  not_judged,  ///< Informative, absent, flagged, too noisy or not comparable.
};

/// One metric in two reports.
struct MetricChange {
  std::string metric;              ///< Its name, such as "dram.read".
  std::string unit;                ///< As compared: "ns" for L2 and DRAM latency.
  std::optional<double> baseline;  ///< The baseline's figure.
  std::optional<double> value;     ///< The other report's.
  /// The difference as a fraction of the baseline, in the metric's own direction: below zero is
  /// worse. For a metric with no better direction, below zero is smaller.
  std::optional<double> change;
  std::optional<double> noise;      ///< The change that the two runs' own spread could explain.
  std::optional<double> tolerance;  ///< Absent for a metric that is never judged.
  Outcome outcome = Outcome::not_judged;  ///< The conclusion.
};

/// One report against another.
struct Comparison {
  Verdict verdict = Verdict::inconclusive;  ///< The conclusion.
  std::vector<Finding> findings;            ///< Why, gravest first.
  std::vector<MetricChange> changes;        ///< Each metric of either report, by name.
  Report baseline;                          ///< What was expected.
  Report report;                            ///< What was judged.
};

/// Judges each metric of a report against a baseline.
/// @throws Error with `invalid_argument` for a tolerance that is not finite and positive.
GPUPROBE_API Comparison compare(const Report& baseline, const Report& report,
                                const Tolerances& tolerances = {});

/// Baselines for many cards and models, of which each card is held to one.
class GPUPROBE_API Baselines {
 public:
  /// None.
  Baselines() = default;

  /// A report with a UUID stands for that card, and one without, such as FleetGroup::baseline, for
  /// its model. Where the reports hold several cards of a model, their medians stand for it too.
  explicit Baselines(std::vector<Report> reports);

  /// Whether there are none.
  [[nodiscard]] bool empty() const noexcept { return reports_.empty(); }

  /// The card's own baseline, or else its model's. One in the report's mode is preferred, then one
  /// with its memory clock and power limit, and then the newest. With neither it is another
  /// model's, against which no card passes.
  /// @throws Error with `invalid_argument` if there are none.
  [[nodiscard]] const Report& choose(const Report& report) const;

 private:
  std::vector<Report> reports_;  // of equals, the later is preferred
};

/// What a check held the card to, beside its own limits and consistency.
enum class CheckBasis {
  baseline,    ///< The caller's baseline.
  recording,   ///< A built-in recording of the same kind of card.
  own_limits,  ///< Nothing else, so a card that is slightly slow throughout passes.
};

/// The health of one card.
struct CheckResult {
  Verdict verdict = Verdict::inconclusive;    ///< The conclusion.
  std::vector<Finding> findings;              ///< Why, gravest first.
  CheckBasis basis = CheckBasis::own_limits;  ///< What it was held to.
  std::vector<MetricChange> changes;          ///< Against `baseline`, if there is one.
  std::optional<Report> baseline;             ///< The caller's, or the built-in recording.
  Report report;  ///< What was judged. It has no metrics if the card was busy from the start.
};

/// What to hold a card to.
struct CheckOptions {
  /// By default a built-in recording of the same kind of card, if there is one.
  std::optional<Report> baseline;
  Tolerances tolerances;  ///< Against either.
  /// Measure a quick profile and scan no memory; judge only the figures that such a profile has.
  /// Against a baseline of another mode, strict tolerances are 0.02 wider.
  bool quick = false;
  Baselines baselines{};  ///< To choose from, unless `baseline` is set.
  /// check_device() and burn_device() give it the card and its status before they open the card, so
  /// that a caller who has to give up on a hung driver still has a report to judge.
  std::function<void(const Report&)> before_opening{};
};

/// Judges a card by its report. check_device() in check.hpp measures one first.
/// @throws Error as compare() does.
GPUPROBE_API CheckResult check_report(const Report& report, const CheckOptions& options = {});

/// Adds to a check the failures of an earlier check of the same card that still stand.
///
/// A proved fault, such as a wrong result, always stands. Any other failure stands until a check
/// looks at the same thing, and has no doubt.
GPUPROBE_API void keep_failures(const CheckResult& earlier, CheckResult& check);

/// One card of a fleet.
struct FleetCard {
  std::string host;    ///< The machine that holds it.
  std::string uuid;    ///< Its identity.
  std::string source;  ///< Where the report that was judged came from.
  int reports = 1;  ///< How many it has. The newest is judged, with the failures that still stand.
  Verdict verdict = Verdict::inconclusive;  ///< The conclusion.
  std::vector<Finding> findings;            ///< Why, gravest first.
  std::string time;                         ///< Environment::time of the report that was judged.
};

/// One judged metric over the cards of a group.
struct Distribution {
  std::string metric;               ///< Its name; FleetGroup::baseline has its label and direction.
  std::string unit;                 ///< As compared: "ns" for L2 and DRAM latency.
  double median = 0;                ///< Over the cards.
  double deviation = 0;             ///< A standard deviation that outliers do not move.
  std::optional<double> threshold;  ///< A card at or beyond this, on the worse side, is an outlier.
  /// One for each of FleetGroup::cards; absent where the figure is missing or flagged.
  std::vector<std::optional<double>> values;
};

/// Cards of one model, measured in one mode.
struct FleetGroup {
  std::string name;                         ///< The model, and what sets it apart from namesakes.
  std::vector<FleetCard> cards;             ///< By host, then UUID.
  std::vector<Distribution> distributions;  ///< By the metric's name.
  Report baseline;  ///< The median of each metric over the cards that nothing disturbed.
};

/// The health of many cards.
struct FleetResult {
  Verdict verdict = Verdict::inconclusive;  ///< Over every card and `findings`.
  std::vector<Finding> findings;            ///< Those about no one card, such as a damaged file.
  std::vector<FleetGroup> groups;           ///< Largest first.
};

/// The largest group's medians, to save and to use with compare() and check_report().
/// save_baselines() in verdict_io.hpp saves every group's.
/// @throws Error with `invalid_report` if that group has no sound figure, as when all its cards
/// were busy.
GPUPROBE_API Report make_baseline(const FleetResult& fleet);

/// What a fleet should hold. Whatever is missing or too old is inconclusive.
struct Inventory {
  /// Each must have a report. Case is ignored, and so is a domain that only one side gives.
  std::vector<std::string> hosts;
  /// The least in each host's latest reports. By default, as many as most hosts with the same
  /// models have.
  std::optional<int> cards_per_host;
  /// For each card's newest report, at the time of Fleet::judge().
  std::optional<std::chrono::seconds> max_age;
};

/// Gathers reports one at a time, keeping only a few figures of each. It judges each card as
/// check_report() does, and names the outliers too.
///
/// In a group of 3 to 19 cards, an outlier is worse than the median by the tolerance. In a larger
/// group it must also be 4.5 robust standard deviations away, or in a strict metric only 3 if it is
/// worse by 4/3 of the tolerance. A card that is so much worse, in a group too scattered to have
/// outliers, is inconclusive. Where 95% of a large group agree within half the strict tolerance,
/// DRAM latency gets that tolerance too.
class GPUPROBE_API Fleet {
 public:
  /// An empty fleet. The baselines, if there are any, take the place of the built-in recordings.
  /// @throws Error as compare() does.
  explicit Fleet(const Tolerances& tolerances = {}, Baselines baselines = {});

  /// Forgets the reports.
  ~Fleet();

  /// Takes over another fleet, which may then only be assigned to or destroyed.
  Fleet(Fleet&& other) noexcept;

  /// Forgets this fleet's reports and takes over another's.
  Fleet& operator=(Fleet&& other) noexcept;

  Fleet(const Fleet&) = delete;
  Fleet& operator=(const Fleet&) = delete;

  /// Adds a card's report. `source` says where it came from, such as a file's name.
  void add(const Report& report, const std::string& source = {});

  /// Adds a check's report. The card's verdict will be no milder than the check's.
  void add(const CheckResult& check, const std::string& source = {});

  /// Notes that a file or a node gave no report, so that the fleet cannot pass.
  /// @param message Names the file or the node, and the cause.
  void add_failure(const std::string& message);

  /// Sets what judge() holds the fleet to.
  /// @throws Error with `invalid_argument` for a number of cards or an age that is not above zero.
  void expect(const Inventory& inventory);

  /// Judges the cards so far.
  [[nodiscard]] FleetResult judge() const;

 private:
  /// @cond INTERNAL
  struct State;
  /// @endcond
  std::unique_ptr<State> state_;
};

}  // namespace gpuprobe
