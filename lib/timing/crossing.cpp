#include "timing/crossing.hpp"

#include <cmath>
#include <utility>
#include <vector>

namespace gpuprobe::timing {

int find_crossing(const std::function<double(int)>& read, int last, int checks) {
  // For each step, the summed size of the readings that have the wrong sign if it is the answer.
  std::vector<double> against(last + 1);
  const auto is_above = [&](int step) {
    const double value = read(step);
    for (int answer = 1; answer <= last; ++answer) {
      if ((value > 0) != (step < answer)) against[answer] += std::abs(value);
    }
    return value > 0;
  };
  int best = last;
  for (int above = 0; best - above > 1;) {
    const int middle = (above + best) / 2;
    (is_above(middle) ? above : best) = middle;
  }
  for (int check = 0; check < checks; ++check) {
    is_above(best - check % 2);
    // Of equals it takes the nearest, since nothing may have been read beyond it.
    const auto rank = [&, from = best](int step) {
      return std::pair(against[step], std::abs(step - from));
    };
    for (int step = 1; step <= last; ++step) best = rank(step) < rank(best) ? step : best;
  }
  return best;
}

}  // namespace gpuprobe::timing
