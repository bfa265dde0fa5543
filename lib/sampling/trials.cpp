#include "sampling/trials.hpp"

#include <algorithm>
#include <limits>

namespace gpuprobe {
namespace {

struct Way {
  double time = std::numeric_limits<double>::infinity();
  int undisturbed = 0;
  bool always_contended = true;

  // A disturbed trial can seem quick too, since it finds the caches in another state.
  void add(const Reading& trial) {
    always_contended = always_contended && trial.contended;
    if (!trial.interrupted && !trial.contended) {
      time = ++undisturbed == 1 ? trial.value : std::min(time, trial.value);
    } else if (undisturbed == 0) {
      time = std::min(time, trial.value);
    }
  }
};

}  // namespace

Pick pick_quickest(int most_rounds, const std::function<std::vector<Reading>()>& try_each) {
  std::vector<Way> ways;
  for (int round = 0; round < most_rounds; ++round) {
    const std::vector<Reading> trials = try_each();
    ways.resize(trials.size());
    for (std::size_t i = 0; i < trials.size(); ++i) ways[i].add(trials[i]);
    if (std::ranges::all_of(ways, [](const Way& way) { return way.undisturbed >= 2; })) break;
  }
  return {static_cast<std::size_t>(std::ranges::min_element(ways, {}, &Way::time) - ways.begin()),
          std::ranges::any_of(ways, &Way::always_contended)};
}

}  // namespace gpuprobe
