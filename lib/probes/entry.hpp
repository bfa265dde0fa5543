// What a probe tells the one list about itself. Each folder's probe.cpp fills in its Entry.
#pragma once

#include <functional>
#include <gpuprobe/named_probe.hpp>
#include <memory>

#include "measure/probe_run.hpp"
#include "support/values.hpp"

namespace gpuprobe {

using AddTo = std::function<void(Session&, Report&)>;
using Setter = std::function<void(const std::string&)>;

// One run of a probe in a profile.
struct Stage {
  template <class Probe>
  Stage(double on_h100, const Probe& probe)
      : milliseconds(on_h100),
        run([probe](Session& session, Report& report) { add_result(report, probe.run(session)); }) {
  }

  double milliseconds;  // roughly; it only paces the progress
  AddTo run;
};

struct Entry {
  void introduce(const char* summary, const char* example, std::vector<std::string> aliases = {});

  // The probe that `run` runs, for options to set. It gets the options of its sampling rule.
  template <class Probe>
  Probe& make() {
    const auto probe = std::make_shared<Probe>();
    run = [probe](Session& session, Report& report) { add_result(report, probe->run(session)); };
    sampling = &probe->sampling;
    return *probe;
  }

  void add(const char* name, const char* value, const char* help, Setter set);
  void add_only(const char* help, const values::Choices<bool*>& parts);  // each has a switch

  ProbeInfo info;               // without its metrics
  std::vector<Setter> setters;  // one for each of its options
  AddTo run;
  Sampling* sampling = nullptr;
  std::vector<MetricInfo> (*metrics)() = nullptr;
  void (*load)(const Gpu&) = nullptr;
  std::vector<Stage> quick;
  std::vector<Stage> standard;
  std::vector<Stage> full;  // if it differs from `standard`
};

// A parser for an enumeration whose values have these names, in their order.
template <class Enum>
auto named(const std::vector<std::string>& names) {
  return [names](const std::string& text) { return Enum(values::choice_index(text, names)); };
}

// Time for one figure of a quick profile.
inline constexpr std::chrono::milliseconds quick_budget{20};

// Every probe's entry, each with its default options.
std::vector<Entry> entries();
Entry entry_at(std::size_t index);

}  // namespace gpuprobe
