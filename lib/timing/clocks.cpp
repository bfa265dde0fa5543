#include "timing/clocks.hpp"

#include <algorithm>
#include <cmath>

#include "stats/summary.hpp"

namespace gpuprobe::timing {

int calls_in_stretch(double host_us, double card_us, bool uneven, bool has_set_up) {
  // The stamp's cost is in the card's time only. The host's pace drifts far more slowly than this.
  const double stretch_us = host_us > card_us ? 100 : 200;
  const double call_us = std::max(host_us, card_us);
  constexpr double long_call_us = 2'000;
  constexpr double uneven_stretch_us = 15'000;  // long enough for several of the long calls
  constexpr int most_with_set_up = 4;           // whose own length is unknown
  constexpr int most = 200;
  const double wanted = (uneven ? uneven_stretch_us : stretch_us) / std::max(call_us, 1.0);
  return std::clamp(static_cast<int>(std::ceil(wanted)), call_us < long_call_us ? 3 : 1,
                    has_set_up ? most_with_set_up : most);
}

double from_call_to_call(const Stretch& stretch, double stamp_us) {
  const bool host_paces = stretch.card_us <= 1.02 * stretch.host_us + stamp_us;
  return std::max(stretch.in_calls_us, host_paces ? 0 : stretch.card_us - stamp_us) / stretch.calls;
}

double with_set_up(double host_us, double card_us, double gap_us) {
  return std::max(host_us, card_us + gap_us);
}

bool host_decides(double card_us, double wall_us, double host_us, bool held) {
  constexpr double tolerated_us = 100;
  return std::min(wall_us, host_us) - (held ? card_us : 0) > tolerated_us;
}

bool hides_work(const LoopReading& reading, double card_us) {
  return reading.wall.alone() && reading.wall.value > 1.2 * std::max(card_us, reading.host_us) + 4;
}

int long_calls(const std::vector<double>& times) {
  if (times.empty()) return 0;
  const double long_us = 1.5 * stats::quantile(times, 0.25) + 5;
  return static_cast<int>(std::ranges::count_if(times, [&](double us) { return us > long_us; }));
}

bool are_uneven(const std::vector<double>& times) {
  return long_calls(times) >= 2 &&
         stats::trimmed_mean(times, 0) > 1.1 * stats::quantile(times, 0.25) + 1;
}

double typical_time(const std::vector<double>& times, bool uneven) {
  return stats::trimmed_mean(times, uneven ? 0 : 0.25);
}

}  // namespace gpuprobe::timing
