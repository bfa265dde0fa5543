// The page of many cards.
#include <algorithm>
#include <array>
#include <cmath>
#include <gpuprobe/page.hpp>

#include "render/page/chart.hpp"
#include "render/page/markup.hpp"
#include "render/words.hpp"
#include "support/text.hpp"

namespace gpuprobe {
namespace page {
namespace {

constexpr std::size_t bin_count = 40;
// Of cards listed for each verdict, and of outliers marked in a chart. The other formats have all.
constexpr std::size_t most_named = 200;

std::string cards(std::size_t count) {
  return std::to_string(count) + (count == 1 ? " card" : " cards");
}

std::string card_name(const FleetCard& card) {
  const std::string name = words::join_known({card.host, card.uuid}, " ");
  return name.empty() ? card.source : name;
}

bool fails_on(const FleetCard& card, const std::string& metric) {
  return std::any_of(card.findings.begin(), card.findings.end(), [&](const Finding& finding) {
    return finding.verdict == Verdict::fail && finding.metric == metric;
  });
}

// The bins also reach the threshold, so that their width suits the whole axis.
Series histogram(const std::vector<double>& values, const Distribution& distribution) {
  Series bars{.style = Series::Style::bars};
  if (values.empty()) return bars;
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  const double threshold = distribution.threshold.value_or(*least);
  const double low = std::min(*least, is_drawable(threshold) ? threshold : *least);
  const double high = std::max(*most, is_drawable(threshold) ? threshold : *most);
  bars.bar_width = std::max({high - low, 1e-3 * std::abs(low), 1e-9}) / (bin_count - 1);
  std::array<std::size_t, bin_count> counts{};
  for (const double value : values) ++counts.at(std::lround((value - low) / bars.bar_width));
  for (std::size_t bin = 0; bin < bin_count; ++bin) {
    if (counts[bin] == 0) continue;
    const double middle = low + static_cast<double>(bin) * bars.bar_width;
    bars.points.push_back(
        {middle, static_cast<double>(counts[bin]),
         cards(counts[bin]) + " near " + text::quantity(middle, distribution.unit)});
  }
  return bars;
}

Chart distribution_chart(const FleetGroup& group, const Distribution& distribution) {
  const auto quantity = [&](double value) { return text::quantity(value, distribution.unit); };
  std::vector<double> values;
  Series outliers{.colour = alarm_colour, .style = Series::Style::dots};
  for (std::size_t i = 0; i < std::min(group.cards.size(), distribution.values.size()); ++i) {
    const std::optional<double>& value = distribution.values[i];
    if (!value || !is_drawable(*value)) continue;
    values.push_back(*value);
    if (outliers.points.size() < most_named && fails_on(group.cards[i], distribution.metric)) {
      outliers.points.push_back({*value, 0, quantity(*value) + ": " + card_name(group.cards[i])});
    }
  }
  const auto metric = group.baseline.metrics.find(distribution.metric);
  Chart chart{metric == group.baseline.metrics.end()
                  ? distribution.metric
                  : words::full_label(metric->first, metric->second),
              "Median " + quantity(distribution.median) + ", deviation " +
                  quantity(distribution.deviation) + ".",
              {distribution.metric, distribution.unit, Spacing::fitted},
              {"cards", "count"},
              {histogram(values, distribution), outliers}};
  chart.band_labels_top = true;
  if (const auto& threshold = distribution.threshold) {
    chart.bands.push_back({*threshold, *threshold, "fails at " + quantity(*threshold), true});
  }
  return chart;
}

// Those with outliers first.
std::string distributions(const FleetGroup& group) {
  std::string alarming;
  std::string others;
  for (const Distribution& distribution : group.distributions) {
    const Chart chart = distribution_chart(group, distribution);
    (chart.series.back().points.empty() ? others : alarming) += draw(chart);
  }
  return alarming + others;
}

struct Tally {
  std::size_t count = 0;
  std::string items;
};

Tally tally(const FleetResult& fleet, Verdict verdict) {
  Tally out;
  for (const FleetGroup& group : fleet.groups) {
    for (const FleetCard& card : group.cards) {
      if (card.verdict != verdict || ++out.count > most_named) continue;
      if (verdict != Verdict::pass) out.items += finding_items(card.findings, card_name(card));
    }
  }
  if (verdict != Verdict::pass && out.count > most_named) {
    out.items += text_element("li", to_string(verdict),
                              "Not listed here: " + cards(out.count - most_named) + " more.");
  }
  return out;
}

}  // namespace
}  // namespace page

std::string to_html(const FleetResult& fleet) {
  using namespace page;
  const Tally passed = tally(fleet, Verdict::pass);
  const Tally failed = tally(fleet, Verdict::fail);
  const Tally unsure = tally(fleet, Verdict::inconclusive);
  const std::string total = cards(words::count_cards(fleet));

  std::string body = masthead("fleet", total, "") +
                     verdict_banner(fleet.verdict, "Each card against the others of its model.",
                                    failed.items + finding_items(fleet.findings) + unsure.items) +
                     element("div", "tiles",
                             tile("Pass", std::to_string(passed.count), "") +
                                 tile("Fail", std::to_string(failed.count), "") +
                                 tile("Inconclusive", std::to_string(unsure.count), "") +
                                 tile("Groups", std::to_string(fleet.groups.size()), ""));
  for (const FleetGroup& group : fleet.groups) {
    const std::string figures = distributions(group);
    body += section(group.name + ": " + cards(group.cards.size()), "charts small",
                    figures.empty() ? text_element("p", "", "No figures to compare.") : figures);
  }
  return document(total + ": " + to_string(fleet.verdict), body);
}

}  // namespace gpuprobe
