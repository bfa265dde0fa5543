#include <algorithm>
#include <chrono>
#include <gpuprobe/check.hpp>
#include <memory>

#include "cards.hpp"
#include "child.hpp"
#include "console.hpp"
#include "input.hpp"
#include "output.hpp"
#include "subcommands.hpp"
#include "support/origin.hpp"

namespace gpuprobe::cli {
namespace {

using Clock = std::chrono::steady_clock;

class Check {
 public:
  Options options() {
    const Options own = {
        {"--baseline", "FILE",
         "The report to hold the card to; of several, its own or else its model's. By default a "
         "built-in recording of the same kind of card, else only the card's own limits",
         store(baseline_, parse_path)},
        {"-r,--report", "FILE", "Judge the saved reports in this file, and measure nothing",
         store(saved_, parse_path)},
        {"--quick", "", "Only DRAM bandwidth, launch cost and the latencies, with no memory scan",
         set(options_.quick, true)},
        {"--timeout", "TIME", "Give up after this long in all, even if the driver hangs",
         store(timeout_, parse_duration)},
        tolerance_option(options_.tolerances)};
    return join({own, cards_.options(), output_.options()});
  }

  Status run() {
    output_.require_writable({baseline_, saved_});
    Status status = Status::done;
    try {
      options_.baselines = read_baselines(baseline_);
      status = saved_.empty() ? measure() : judge_saved();
    } catch (const std::exception& error) {
      note_no_verdict(error.what());
      withdraw_verdict();
      throw;
    }
    const auto failed = [](const CheckResult& check) { return check.verdict == Verdict::fail; };
    if (checks_.empty()) {
      withdraw_verdict();
    } else if (interrupted() && std::ranges::none_of(checks_, failed)) {
      output_.write_partial(render(checks_, cards_.layout()));
    } else {
      output_.write(render(checks_, cards_.layout()));
    }
    for (const CheckResult& check : checks_) status = graver(status, status_of(check.verdict));
    return status;
  }

 private:
  void note_no_verdict(const std::string& cause) {
    no_verdict_.push_back({.reason = finding::no_report, .message = cause});
  }

  void withdraw_verdict() const {
    const std::vector<CheckResult> stand_in = {
        {.findings = no_verdict_, .report = {.mode = "default", .environment = here_and_now()}}};
    output_.withdraw_verdict(render(stand_in, cards_.layout()));
  }

  // Refuses a format that cannot hold so many cards.
  void require_room_for(std::size_t cards) const {
    for (const Format format : output_.formats()) to_text(std::vector<CheckResult>(cards), format);
  }

  Status judge_saved() {
    const std::vector<Report> reports = read_reports(saved_);
    require_room_for(reports.size());
    for (const Report& report : reports) checks_.push_back(check_report(report, options_));
    return Status::done;
  }

  // With --timeout, only children call the driver, and they hand back reports.
  [[nodiscard]] std::vector<Report> in_time(const std::function<std::vector<Report>()>& work,
                                            const std::atomic<bool>* cancel = nullptr) const {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(start_ + *timeout_ - Clock::now());
    if (left.count() <= 0) throw Error(ErrorCode::cuda, "--timeout passed before this card's turn");
    return parse_reports(in_child([&] { return to_text(work(), Format::json); }, left, cancel));
  }

  [[nodiscard]] std::vector<DeviceInfo> find_cards() const {
    if (!timeout_) return cards_.chosen();
    const auto list = [this] {
      std::vector<Report> reports;
      for (const DeviceInfo& card : cards_.chosen()) reports.push_back({.device = card});
      return reports;
    };
    std::vector<DeviceInfo> cards;
    for (const Report& report : in_time(list)) cards.push_back(report.device);
    return cards;
  }

  [[nodiscard]] CheckResult check_card(const SessionOptions& where) const {
    if (!timeout_) return check_device(where, options_);
    const auto measure = [&] { return std::vector{check_device(where, options_).report}; };
    return check_report(in_time(measure, where.cancel).front(), options_);
  }

  Status measure() {
    start_ = Clock::now();
    const std::vector<DeviceInfo> chosen = find_cards();
    require_room_for(chosen.size());
    return cards_.for_each(chosen, [&](const DeviceInfo& card, const SessionOptions& where) {
      try {
        checks_.push_back(check_card(where));
      } catch (const Error& error) {
        note_no_verdict(error.what());
        if (status_of(error.code()) != Status::no_gpu) throw;
        // A card that cannot be checked must not just drop out of a fleet's reports.
        checks_.push_back(check_report({.mode = "default",
                                        .device = card,
                                        .environment = here_and_now(),
                                        .errors = {error.what()}},
                                       options_));
        throw;
      }
    });
  }

  Cards cards_;
  Output output_;
  CheckOptions options_;
  std::string baseline_;
  std::string saved_;
  std::optional<std::chrono::milliseconds> timeout_;
  Clock::time_point start_;
  std::vector<CheckResult> checks_;
  std::vector<Finding> no_verdict_;  // why, should there be no checks
};

}  // namespace

Command check_command() {
  const auto check = std::make_shared<Check>();
  return {.name = "check",
          .summary = "Profile a card, scan its memory, and say whether it is healthy",
          .examples =
              "  gpuprobe check\n"
              "  gpuprobe check --quick --timeout 30s\n"
              "  gpuprobe check --device all --baseline good.json --max-memory 8G\n"
              "  gpuprobe check -o /var/lib/node_exporter/gpuprobe.prom -o check.json\n"
              "\n"
              "Exit status: 0 pass, 1 fail, 4 inconclusive, as on a busy card.\n",
          .options = check->options(),
          .run = [check] { return check->run(); }};
}

}  // namespace gpuprobe::cli
