#include "probes/pointer_chase/plan.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/require.hpp"

namespace gpuprobe::pointer_chase {
namespace {

constexpr std::size_t smallest_footprint = 4 * kib;
constexpr std::size_t most_links = std::size_t{1} << 30;

std::size_t link_bytes(Space space) {
  return space == Space::shared ? 4 : 8;
}

void require_size(const char* what, std::size_t bytes, Space space, const Facts& facts) {
  const bool shared = space == Space::shared;
  require_bytes(what, bytes, link_bytes(space),
                shared ? facts.device.shared_bytes_per_block : facts.device.memory_bytes);
  require(bytes % link_bytes(space) == 0, std::string(what) + " is " + std::to_string(bytes) +
                                              "; it must be a multiple of " +
                                              std::to_string(link_bytes(space)) + " bytes");
}

// An octave apart, and two below 64 KiB, where no card has a knee.
std::vector<std::size_t> coarse_footprints(std::size_t largest) {
  std::vector<std::size_t> footprints;
  for (std::size_t bytes = smallest_footprint; bytes < largest; bytes *= bytes < 16 * kib ? 4 : 2) {
    footprints.push_back(bytes);
  }
  if (largest > 0) footprints.push_back(largest);
  return footprints;
}

std::size_t sweep_end(const PointerChaseProbe& options, const Facts& facts) {
  if (options.max_bytes) {
    const std::size_t bytes = round_down(*options.max_bytes, link_bytes(options.space));
    require_size("the end of the sweep", bytes, options.space, facts);
    return bytes;
  }
  const std::size_t end =
      options.space == Space::shared ? 32 * kib : round_up(4 * facts.device.l2_bytes, 64 * mib);
  for (const std::size_t stride : options.strides) {
    require(stride <= end, "a stride of " + describe_bytes(stride) +
                               " is beyond the sweep, which ends at " + describe_bytes(end) +
                               "; give larger footprints, or a later end");
  }
  if (options.space == Space::shared) return end;
  return round_down(std::min(end, facts.available_bytes), smallest_footprint);
}

std::vector<int> spread_of_sms(int sm_count) {
  const int count = std::min(sm_count, 11);
  std::vector<int> sms(count);
  // Neighbouring numbers share a TPC and numbers a GPC count apart a GPC, so steps are uneven.
  for (int i = 0; i < count; ++i) sms[i] = i * sm_count / count + i * 5 % (sm_count / count);
  return sms;
}

// The middle of each wanted gap between neighbours whose footprints differ by more than `narrow`.
template <class Wanted>
std::vector<std::size_t> middles(const Sweep& sweep, double narrow, const Wanted& wanted) {
  std::vector<std::size_t> between;
  for (auto low = sweep.begin(), high = std::next(low); high != sweep.end(); low = high++) {
    if (disturbed(low->second.flags) && disturbed(high->second.flags)) continue;
    const std::size_t middle =
        round_down(static_cast<std::size_t>(std::sqrt(low->first * high->first)), kib);
    if (high->first > narrow * low->first && static_cast<double>(middle) > low->first &&
        wanted(low->first, high->first)) {
      between.push_back(middle);
    }
  }
  return between;
}

}  // namespace

std::optional<kernels::Chain> Plan::chain(std::size_t bytes, std::size_t stride) const {
  if (stride > bytes) return std::nullopt;
  return options.pattern == ChainPattern::random ? kernels::Chain::random(bytes, stride, seed)
                                                 : kernels::Chain::strided(bytes, stride);
}

std::string sweep_name(std::size_t stride) {
  return "stride " + std::to_string(stride);
}

Plan plan(const PointerChaseProbe& options, const Facts& facts) {
  require(options.footprints.empty() || !options.max_bytes,
          "give footprints or max_bytes, not both");
  Plan plan;
  plan.options = options;
  const bool global = options.space == Space::global;
  std::vector<std::size_t>& strides = plan.options.strides;
  if (strides.empty()) strides = {global ? kernels::line_bytes : link_bytes(Space::shared)};
  for (const std::size_t stride : strides) require_size("a stride", stride, options.space, facts);
  for (const std::size_t bytes : options.footprints) {
    require_size("a footprint", bytes, options.space, facts);
  }

  plan.own_sweep = options.footprints.empty();
  plan.footprints =
      plan.own_sweep ? coarse_footprints(sweep_end(options, facts)) : options.footprints;
  std::sort(plan.footprints.begin(), plan.footprints.end());
  const std::size_t largest = plan.footprints.empty() ? 0 : plan.footprints.back();
  if (!plan.own_sweep || options.max_bytes) {
    if (global) {
      require_memory("the largest footprint", largest, facts.available_bytes,
                     facts.device.memory_bytes);
    }
    require(*std::max_element(strides.begin(), strides.end()) <= largest,
            "a stride is larger than every footprint");
  }
  for (const std::size_t stride : strides) {
    for (const std::size_t bytes : plan.footprints) {
      const bool random = options.pattern == ChainPattern::random;
      require(bytes / (random ? stride : std::gcd(bytes, stride)) <= most_links,
              "a chain would have more than 2^30 links; use a larger stride");
    }
  }

  plan.names_levels = global && plan.own_sweep && options.pattern == ChainPattern::random &&
                      strides.front() == kernels::line_bytes;
  plan.seed = facts.seed;
  plan.sms = spread_of_sms(facts.device.sm_count);
  plan.l1_footprint = 2 * smallest_footprint;
  plan.l2_footprint = facts.l2_resident_bytes();
  plan.driver_l2_bytes = facts.device.l2_bytes;
  plan.reaches_dram = largest >= facts.device.l2_bytes * 5 / 2;
  return plan;
}

std::vector<std::size_t> refinements(const Plan& plan, const Sweep& so_far) {
  constexpr double a_rise = 1.06;
  constexpr std::size_t most_points = 96;  // noise must not refine for ever
  if (!plan.own_sweep || so_far.empty() || so_far.size() >= most_points) return {};
  const double narrow = plan.options.refine ? 1.06 : 1.15;
  std::vector<std::size_t> rising = middles(so_far, narrow, [&](double low, double high) {
    return measure(so_far.at(high)).value > a_rise * measure(so_far.at(low)).value;
  });
  if (!rising.empty() || !plan.options.refine) return rising;

  // A smaller rise is enough to end a plateau, so a knee may still start or end in a wide gap.
  const std::vector<Level> levels = levels_of(so_far);
  return middles(so_far, narrow, [&](double low, double high) {
    return std::ranges::any_of(levels, [&](const Level& level) {
      return level.capacity && (static_cast<double>(level.capacity->low) == low ||
                                static_cast<double>(level.capacity->high) == high);
    });
  });
}

}  // namespace gpuprobe::pointer_chase
