#include <gpuprobe/named_probe.hpp>
#include <gpuprobe/profile.hpp>

#include "probes/entry.hpp"
#include "support/require.hpp"

namespace gpuprobe {

std::vector<ProbeInfo> list_probes() {
  std::vector<ProbeInfo> probes;
  for (const Entry& entry : entries()) {
    probes.emplace_back(entry.info).metrics = entry.metrics();
  }
  return probes;
}

NamedProbe::NamedProbe(const std::string& name) {
  values::Choices<std::size_t> names;
  for (std::size_t index = 0; const Entry& entry : entries()) {
    names.emplace_back(entry.info.name, index);
    for (const std::string& alias : entry.info.aliases) names.emplace_back(alias, index);
    ++index;
  }
  probe_ = values::parse_choice(name, names);
}

void NamedProbe::set(const std::string& option, const std::string& value) {
  const Entry entry = entry_at(probe_);
  values::Choices<std::size_t> names;
  for (const ProbeOption& each : entry.info.options) names.emplace_back(each.name, names.size());
  const std::size_t index = values::parse_choice(option, names);
  require(value.empty() || !entry.info.options[index].value.empty(), option + " takes no value");
  entry.setters[index](value);
  settings_.emplace_back(index, value);
}

Report NamedProbe::run(Session& session) const {
  const Entry entry = entry_at(probe_);
  for (const auto& [option, value] : settings_) entry.setters[option](value);
  Report report = make_report(session);
  entry.run(session, report);
  return report;
}

}  // namespace gpuprobe
