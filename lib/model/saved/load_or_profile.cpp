// Joins the store to a card, through the public interface.
#include <algorithm>
#include <gpuprobe/saved_profile.hpp>

#include "model/saved/store.hpp"

namespace gpuprobe {

Report load_or_profile(Session& session, const std::string& path, const ProfileOptions& options) {
  constexpr std::chrono::milliseconds patience{30'000};
  Report wanted = make_report(session);
  wanted.mode = saved::modes.at(static_cast<std::size_t>(options.mode));
  return saved::load_or_measure(path, wanted,
                                std::min(patience, options.time_budget.value_or(patience)),
                                [&] { return profile(session, options); });
}

}  // namespace gpuprobe
