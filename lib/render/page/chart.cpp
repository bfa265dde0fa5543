// Positions are percentages of the plot, so that it fits any width while its text keeps its size.
#include "render/page/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "render/page/markup.hpp"
#include "render/words.hpp"
#include "support/text.hpp"

namespace gpuprobe::page {
namespace {

using text::html;

constexpr double label_height = 5.5;     // a line of text, as a percentage of the plot
constexpr std::size_t many_points = 48;  // more than these are drawn smaller
constexpr std::size_t most_band_labels = 4;

std::string title(const Axis& axis) {
  return words::axis_title(axis.label, axis.unit);
}

void drop_undrawable(Chart& chart) {
  for (Series& series : chart.series) {
    std::erase_if(series.points, [](const Point& point) {
      return !is_drawable(point.x) || !is_drawable(point.y);
    });
  }
  std::erase_if(chart.series, [](const Series& series) { return series.points.empty(); });
  std::erase_if(chart.guides, [](const Guide& guide) {
    return !is_drawable(guide.y) || !is_drawable(guide.from_x.value_or(0));
  });
  std::erase_if(chart.bands, [](const Band& band) {
    return !is_drawable(band.low) || !is_drawable(band.high) ||
           !is_drawable(band.label_y.value_or(0));
  });
}

Scale x_scale(const Chart& chart) {
  std::vector<double> values;
  for (const Series& series : chart.series) {
    for (const Point& point : series.points) {
      values.push_back(point.x - series.bar_width / 2);
      values.push_back(point.x + series.bar_width / 2);
    }
  }
  for (const Band& band : chart.bands) values.insert(values.end(), {band.low, band.high});
  if (!chart.x.words.empty()) values = {-0.5, static_cast<double>(chart.x.words.size()) - 0.5};
  return {values, chart.x.spacing, chart.x.unit == "bytes", /*round_ends=*/false};
}

Scale y_scale(const Chart& chart) {
  std::vector<double> values;
  for (const Series& series : chart.series) {
    for (const Point& point : series.points) values.push_back(point.y);
  }
  for (const Guide& guide : chart.guides) values.push_back(guide.y);
  return {values, chart.y.spacing, chart.y.unit == "bytes", /*round_ends=*/true};
}

std::string legend(const Chart& chart) {
  std::string entries;
  std::size_t count = 0;
  bool has_baseline = false;
  for (const Series& series : chart.series) {
    has_baseline = has_baseline || series.baseline;
    if (series.baseline || series.name.empty()) continue;
    entries += text_element("li", fmt::format("c{}", series.colour), series.name);
    ++count;
  }
  if (has_baseline) return element("ul", "legend", entries + text_element("li", "old", "Baseline"));
  return count > 1 ? element("ul", "legend", entries) : "";
}

class Plot {
 public:
  explicit Plot(const Chart& chart) : chart_(chart), x_(x_scale(chart)), y_(y_scale(chart)) {}

  [[nodiscard]] std::string svg() const {
    std::string out = fmt::format(R"(<svg role="img" aria-label="{}">)", html(chart_.title));
    out += axes() + bands() + guides();
    for (const Series& series : chart_.series) {
      if (series.style == Series::Style::line) out += line(series);
    }
    for (const Series& series : chart_.series) out += marks(series);
    return out + band_labels() + guide_labels() + point_labels() + "</svg>";
  }

 private:
  [[nodiscard]] double left(double x) const { return x_.position(x); }
  [[nodiscard]] double top(double y) const { return 100 - y_.position(y); }

  static std::string rule(std::string_view kind, double x1, double y1, double x2, double y2) {
    return fmt::format(R"(<line class="{}" x1="{:.2f}%" y1="{:.2f}%" x2="{:.2f}%" y2="{:.2f}%"/>)",
                       kind, x1, y1, x2, y2);
  }

  // The offsets are in pixels.
  static std::string label(std::string_view kind, double x, double y, int dx, int dy,
                           std::string_view content) {
    return fmt::format(R"(<text class="{}" x="{:.2f}%" y="{:.2f}%" dx="{}" dy="{}">{}</text>)",
                       kind, x, y, dx, dy, html(content));
  }

  static std::string classes(const Series& series) {
    return fmt::format("c{}{}", series.colour, series.baseline ? " old" : "");
  }

  // Of words, as many as a narrow plot has room for.
  [[nodiscard]] std::vector<Scale::Tick> x_ticks() const {
    constexpr std::size_t letters = 56;
    const std::vector<std::string>& names = chart_.x.words;
    if (names.empty()) return x_.ticks();
    std::size_t widest = 0;
    for (const std::string& name : names)
      widest = std::max(widest, text::width(text::printable(name)));
    std::vector<Scale::Tick> ticks;
    for (std::size_t i = 0; i < names.size(); i += 1 + names.size() * (widest + 1) / letters)
      ticks.push_back({left(static_cast<double>(i)), names[i]});
    return ticks;
  }

  [[nodiscard]] std::string axes() const {
    std::string out;
    for (const Scale::Tick& tick : y_.ticks()) {
      const double y = 100 - tick.position;
      out += rule("grid", 0, y, 100, y) + label("tick end", 0, y, -7, 4, tick.label);
    }
    for (const Scale::Tick& tick : x_ticks()) {
      out += rule("axis", tick.position, 100, tick.position, 102) +
             label("tick middle", tick.position, 100, 0, 18, tick.label);
    }
    return out + rule("axis", 0, 100, 100, 100) +
           label("name middle", 50, 100, 0, 36, title(chart_.x)) +
           label("name upper", 0, 0, -44, -12, title(chart_.y)) + '\n';
  }

  [[nodiscard]] std::string bands() const {
    std::string out;
    for (const Band& band : chart_.bands) {
      const double from = left(band.low);
      const double width = left(band.high) - from;
      out +=
          width < 0.3
              ? rule(band.alarm ? "level alarm" : "level", from, 0, from, 100)
              : fmt::format(R"(<rect class="band{}" x="{:.2f}%" width="{:.2f}%" height="100%"/>)",
                            band.alarm ? " alarm" : "", from, width);
    }
    return out;
  }

  // Each is at its own height or else in a row of its own, on the side that has more room.
  [[nodiscard]] std::string band_labels() const {
    std::string out;
    for (std::size_t i = 0; i < std::min(chart_.bands.size(), most_band_labels); ++i) {
      const Band& band = chart_.bands[i];
      const double row = static_cast<double>(i) * label_height * 1.2;
      const double in_row = chart_.band_labels_top ? label_height + row : 89 - row;
      const double y = band.label_y ? top(*band.label_y) + label_height / 3 : in_row;
      out += left(band.low) + left(band.high) > 100
                 ? label("note end", left(band.low), y, -4, 0, band.label)
                 : label("note", left(band.high), y, 4, 0, band.label);
    }
    return out;
  }

  [[nodiscard]] std::string guides() const {
    std::string out;
    for (const Guide& guide : chart_.guides) {
      const char* const kind = guide.from_x && !guide.baseline ? "ceiling" : "level";
      out += rule(kind, guide.from_x ? left(*guide.from_x) : 0, top(guide.y), 100, top(guide.y));
    }
    return out;
  }

  // A label that would cover an earlier one is left out.
  [[nodiscard]] std::string guide_labels() const {
    std::string out;
    std::vector<double> taken;
    for (const Guide& guide : chart_.guides) {
      const double y = top(guide.y);
      const auto covers = [y](double other) { return std::abs(other - y) < label_height; };
      if (guide.baseline || std::any_of(taken.begin(), taken.end(), covers)) continue;
      taken.push_back(y);
      out += chart_.guide_labels_right ? label("note end", 100, y, 0, -5, guide.label)
                                       : label("note", 0, y, 4, -6, guide.label);
    }
    return out;
  }

  // Each is under its point, on the side with more room, and moves inward past earlier ones.
  [[nodiscard]] std::string point_labels() const {
    constexpr double label_width = 25;
    constexpr int most_moves = 3;
    std::string out;
    std::vector<Point> taken;
    for (const Series& series : chart_.series) {
      for (const Point& point : series.points) {
        if (point.label.empty()) continue;
        Point at{left(point.x), top(point.y)};
        const auto covers = [&](const Point& other) {
          return std::abs(other.x - at.x) < label_width &&
                 std::abs(other.y - at.y) < 0.99 * label_height;
        };
        const double inward = at.y > 50 ? -label_height : label_height;
        int moves = 0;
        for (; moves <= most_moves && std::ranges::any_of(taken, covers); ++moves) at.y += inward;
        if (moves > most_moves) continue;
        taken.push_back(at);
        const bool right = at.x < 100 - label_width;
        out += label(right ? "note" : "note end", at.x, at.y, right ? 6 : -6, 11, point.label);
      }
    }
    return out;
  }

  [[nodiscard]] std::string line(const Series& series) const {
    std::string points;
    for (const Point& point : series.points) {
      points += fmt::format("{:.2f},{:.2f} ", left(point.x), top(point.y));
    }
    return fmt::format(R"(<svg viewBox="0 0 100 100" preserveAspectRatio="none">)"
                       R"(<polyline class="{}" points="{}"/></svg>)"
                       "\n",
                       classes(series), points);
  }

  [[nodiscard]] std::string caption(const Series& series, const Point& point) const {
    std::string out = point.caption;
    if (out.empty()) {
      const std::string& unit = chart_.x.unit;
      const std::string x = unit == "bytes" ? text::size(point.x)
                            : title(chart_.x) == chart_.x.label
                                ? chart_.x.label + " " + text::short_number(point.x)
                                : text::short_number(point.x) + " " + unit;
      out = text::quantity(point.y, chart_.y.unit) + " at " + x;
      if (chart_.series.size() > 1 && !series.name.empty()) out += ", " + series.name;
    }
    if (series.baseline) out += " (baseline)";
    return point.warning.empty() ? out : out + " (" + point.warning + ")";
  }

  [[nodiscard]] std::string shape(const Series& series, const Point& point) const {
    if (series.style != Series::Style::bars) {
      return fmt::format(R"(<circle cx="{:.2f}%" cy="{:.2f}%" r="{}"/>)", left(point.x),
                         top(point.y), series.points.size() > many_points ? "1.8" : "2.8");
    }
    const double from = left(point.x - series.bar_width / 2);
    const double height = std::max(100 - top(point.y), 1.5);  // one among thousands still shows
    return fmt::format(R"(<rect x="{:.2f}%" y="{:.2f}%" width="{:.2f}%" height="{:.2f}%"/>)", from,
                       100 - height, 0.9 * (left(point.x + series.bar_width / 2) - from), height);
  }

  // The style sheet shows a mark's text above the plot while the pointer is on the mark.
  [[nodiscard]] std::string marks(const Series& series) const {
    std::string out;
    for (const Point& point : series.points) {
      out += fmt::format(
          R"(<g class="mark{0}"><title>{1}</title>{2}<text x="-44" y="-12">{1}</text></g>)"
          "\n",
          point.warning.empty() ? "" : " doubt", html(caption(series, point)),
          shape(series, point));
    }
    return element("g", classes(series) + (series.points.size() > many_points ? " dense" : ""),
                   out);
  }

  const Chart& chart_;
  Scale x_;
  Scale y_;
};

}  // namespace

std::string plot(Chart chart) {
  drop_undrawable(chart);
  return Plot(chart).svg();
}

std::string draw(Chart chart) {
  drop_undrawable(chart);
  if (chart.series.empty()) return "";
  const std::string caption = text_element("h3", "", chart.title) +
                              (chart.caption.empty() ? "" : text_element("p", "", chart.caption));
  return element("figure", "panel",
                 element("figcaption", "", caption) + legend(chart) +
                     element("div", "plot", Plot(chart).svg()));
}

}  // namespace gpuprobe::page
