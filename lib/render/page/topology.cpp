#include "render/page/topology.hpp"

#include <map>
#include <optional>
#include <vector>

#include "render/page/chart.hpp"
#include "render/page/markup.hpp"
#include "support/text.hpp"

namespace gpuprobe::page {
namespace {

using Number = std::optional<double>;  // absent where the report does not say

struct AbsentLast {
  bool operator()(const Number& one, const Number& other) const {
    return one && (!other || *one < *other);
  }
};
using SmsByGpc = std::map<Number, std::vector<double>, AbsentLast>;

struct Place {
  Number partition;
  Number gpc;
};

std::map<Number, SmsByGpc> by_partition(const Report& report) {
  std::map<double, Place> places;
  const auto read = [&](const char* name, Number Place::*member) {
    const auto curve = report.curves.find(name);
    if (curve == report.curves.end()) return;
    for (const CurvePoint& point : curve->second.points) places[point.x].*member = point.y;
  };
  read(gpc_by_sm, &Place::gpc);
  read(l2_partition_by_sm, &Place::partition);
  std::map<Number, SmsByGpc> partitions;
  for (const auto& [sm, place] : places) partitions[place.partition][place.gpc].push_back(sm);
  return partitions;
}

std::string counted(const std::string& name, const Number& number, std::size_t sms) {
  return (number ? name + " " + text::short_number(*number) + ": " : "") + std::to_string(sms) +
         (sms == 1 ? " SM" : " SMs");
}

}  // namespace

std::string draw_topology(const Report& report) {
  std::string panels;
  int drawn = 0;
  for (const auto& [partition, gpcs] : by_partition(report)) {
    std::string rows;
    std::size_t total = 0;
    for (const auto& [gpc, sms] : gpcs) {
      std::string cells;
      for (const double sm : sms) cells += text_element("li", "", text::short_number(sm));
      const std::string heading = counted("GPC", gpc, sms.size());
      if (report.curves.contains(gpc_by_sm)) {
        rows += text_element("p", "", gpc ? heading : "Only in clusters of 1 or 2: " + heading);
      }
      rows += element("ul", "sms c" + std::to_string(drawn % colour_count), cells);
      total += sms.size();
    }
    ++drawn;
    panels += element("div", "panel",
                      text_element("h3", "", counted("L2 partition", partition, total)) + rows);
  }
  return panels;
}

}  // namespace gpuprobe::page
