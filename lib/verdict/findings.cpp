#include "verdict/findings.hpp"

#include <algorithm>
#include <gpuprobe/verdict_io.hpp>

#include "report/codes.hpp"

namespace gpuprobe {

const char* to_string(Verdict verdict) noexcept {
  return codes::name(verdict);
}

namespace verdict {
namespace {

int gravity(Verdict verdict) {
  if (verdict == Verdict::pass) return 0;
  return verdict == Verdict::fail ? 2 : 1;
}

}  // namespace

Verdict graver(Verdict a, Verdict b) {
  return gravity(a) < gravity(b) ? b : a;
}

Verdict conclude(Findings& findings) {
  std::ranges::stable_sort(findings, std::greater(),
                           [](const Finding& found) { return gravity(found.verdict); });
  return findings.empty() ? Verdict::pass : findings.front().verdict;
}

Verdict conclude_health(Findings& findings) {
  const bool shared = std::ranges::any_of(findings, [](const Finding& found) {
    return found.reason == finding::busy || found.reason == finding::mps;
  });
  for (Finding& found : findings) {
    if (shared && found.verdict == Verdict::fail) found.verdict = Verdict::inconclusive;
  }
  return conclude(findings);
}

void merge(Findings& findings, const Findings& more) {
  const Findings before = findings;
  for (const Finding& found : more) {
    const auto same = [&](const Finding& old) {
      return old.reason == found.reason && old.metric == found.metric;
    };
    if (std::ranges::none_of(before, same)) findings.push_back(found);
  }
}

}  // namespace verdict
}  // namespace gpuprobe
