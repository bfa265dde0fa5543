// A chart as plain data, and its drawing. All text in it is raw, and is escaped when drawn.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "render/page/scale.hpp"

namespace gpuprobe::page {

struct Axis {
  std::string label;
  std::string unit;
  Spacing spacing = Spacing::from_zero;
  std::vector<std::string> words = {};  // for x alone: what 0, 1, 2 and so on stand for
};

struct Point {
  double x = 0;
  double y = 0;
  std::string caption;  // shown on hover; by default the series and both values
  std::string warning;  // why to doubt it
  std::string label;    // always shown beside it, where there is room
};

inline constexpr int colour_count = 6;
inline constexpr int alarm_colour = colour_count;
inline constexpr int attainable_colour = colour_count + 1;
inline constexpr int limit_colour = colour_count + 2;

struct Series {
  enum class Style { line, dots, bars };

  std::string name;  // for the legend, which leaves out a series without one
  std::vector<Point> points;
  int colour = 0;
  Style style = Style::line;
  bool baseline = false;  // drawn faint and dashed
  double bar_width = 0;   // along x
};

// A horizontal line.
struct Guide {
  double y = 0;
  std::string label;
  std::optional<double> from_x;  // a ceiling starts here; a level crosses the whole chart
  bool baseline = false;
};

// A vertical strip, or a line if it has no width.
struct Band {
  double low = 0;
  double high = 0;
  std::string label;
  bool alarm = false;
  std::optional<double> label_y = {};  // the height of its label, such as the middle of a step
};

struct Chart {
  std::string title;
  std::string caption;
  Axis x;
  Axis y;
  std::vector<Series> series;
  std::vector<Guide> guides;
  std::vector<Band> bands;
  bool guide_labels_right = false;
  bool band_labels_top = false;
};

// An <svg> that fills its parent, and writes its ticks and titles around it.
std::string plot(Chart chart);

// A <figure> with inline SVG, or nothing if there is no point to draw.
std::string draw(Chart chart);

}  // namespace gpuprobe::page
