// Which cards to measure, and within what limits.
#pragma once

#include <functional>
#include <gpuprobe/report_io.hpp>
#include <gpuprobe/session.hpp>
#include <string>

#include "command.hpp"

namespace gpuprobe::cli {

class Cards {
 public:
  using Measure = std::function<void(const DeviceInfo&, const SessionOptions&)>;

  // --device, --max-memory, --time-budget and --seed. They refer to this object.
  Options options();

  // Asks the driver which cards are meant.
  [[nodiscard]] std::vector<DeviceInfo> chosen() const;

  // Calls `measure` for each card, with progress on a terminal and Ctrl-C wired to `cancel`.
  // An Error on one card is reported and does not stop the others. The status shows such an
  // error, or an interruption.
  [[nodiscard]] Status for_each(const std::vector<DeviceInfo>& cards, const Measure& measure) const;

  // The same for all at once, each on a thread of its own. The progress is the first card's.
  [[nodiscard]] Status together(const std::vector<DeviceInfo>& cards, const Measure& measure) const;

  // `--device all` writes one result a line however many cards there are.
  [[nodiscard]] JsonLayout layout() const {
    return device_ == "all" ? JsonLayout::one_line : JsonLayout::indented;
  }

 private:
  [[nodiscard]] Status measure_one(const DeviceInfo& card, const std::string& name,
                                   bool shows_progress, const Measure& measure) const;

  std::string device_ = "0";
  SessionOptions session_;
};

// Whether Ctrl-C or SIGTERM came during a measurement.
bool interrupted();

// A command that makes a report of each card and writes it, with the options of Cards and Output.
Command reporting(Command command, const std::function<Report(Session&)>& measure);

}  // namespace gpuprobe::cli
