#include <gpuprobe/gpuprobe.hpp>
#include <set>

#include "support/errors.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

TEST_CASE("every metric of a full profile is described once, in its own unit") {
  std::map<std::string, MetricInfo> described;
  for (const ProbeInfo& probe : list_probes()) {
    for (const MetricInfo& metric : probe.metrics) {
      CHECK(described.emplace(metric.name, metric).second);
      CHECK(metric.meaning.size() > metric.label.size());
    }
  }
  const std::string card = GENERATE("h100", "h200");
  const Report full = load_report(GPUPROBE_SOURCE_DIR "/docs/results/" + card + "-full.json");
  CHECK(full.metrics.size() > 80);
  for (const auto& [name, metric] : full.metrics) CHECK(described.at(name).unit == metric.unit);
}

TEST_CASE("no two probes answer to one name") {
  std::set<std::string> names;
  for (const ProbeInfo& probe : list_probes()) {
    CHECK(names.insert(probe.name).second);
    for (const std::string& alias : probe.aliases) CHECK(names.insert(alias).second);
  }
  for (const std::string& name : names) CHECK_NOTHROW(NamedProbe(name));
}

TEST_CASE("a wrong name or value is refused before any card is opened") {
  const auto refused = [](const char* cause, const char* name, const char* option,
                          const char* value) {
    check_error(ErrorCode::invalid_argument, cause, [=] {
      NamedProbe(name).set(option, value);
      return 0;
    });
  };
  CHECK_NOTHROW(NamedProbe("Pointer_Chase").set("max_size", "4 MiB"));
  refused("pointer-chase", "chaise", "", "");
  refused("max-size", "chase", "size", "4M");
  refused("lots", "chase", "max-size", "lots");
  refused("takes no value", "chase", "no-refine", "false");
}

TEST_CASE("each kind of barrier has the name that its metric has") {
  CHECK(std::string(to_string(BarrierKind::grid_sync)) == "grid_sync");
  CHECK(std::string(to_string(BarrierKind::flags)) == "flags");
  CHECK(std::string(to_string(BarrierKind::gpuprobe)) == "gpuprobe");
  CHECK(std::string(to_string(BarrierKind::cluster)) == "cluster");
  CHECK(std::string(to_string(BarrierKind::relaunch)) == "relaunch");
}
