#include "measure/by_sm.hpp"

#include <algorithm>

#include "measure/stopping_rule.hpp"

namespace gpuprobe {

Sweep sample_by_sm(Pacer& pacer, const Sampling& sampling,
                   const std::function<SmReadings()>& take) {
  pacer.checkpoint();
  const Clock::time_point deadline = Clock::now() + sampling.budget;
  std::map<int, StoppingRule> rules;
  const auto wants_more = [](const auto& entry) { return entry.second.wanted() > 0; };
  do {
    for (const auto& [sm, reading] : take())
      rules.try_emplace(sm, sampling).first->second.add(reading);
  } while (std::ranges::any_of(rules, wants_more) && Clock::now() < deadline &&
           pacer.stop_reason() == nullptr);
  Sweep sweep;
  for (const auto& [sm, rule] : rules) sweep[sm] = rule.series();
  return sweep;
}

}  // namespace gpuprobe
