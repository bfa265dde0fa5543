// What a burn found. Its speeds are judged as any other figure is.
#include "report/meanings.hpp"
#include "support/text.hpp"
#include "verdict/findings.hpp"
#include "verdict/model.hpp"

namespace gpuprobe::verdict {
namespace {

void look_at_results(const Report& report, Findings& findings) {
  const auto add = [&](const char* reason, const std::string& metric, double count,
                       const std::string& fact) {
    findings.push_back({Verdict::fail, reason, metric, count, 0, "count",
                        fact + " " + what_to_do(action::drain, report), action::drain});
  };
  double placed = 0;
  for (const WrongResult& wrong : report.wrong_results) {
    const auto count = static_cast<double>(wrong.count);
    add(wrong.address ? finding::corrupt_memory : finding::wrong_result, "burn." + wrong.load,
        count, meaning::of_wrong_result(wrong));
    placed += count;
  }
  const auto all = report.metrics.find("burn.errors");
  if (all != report.metrics.end() && all->second.value > placed) {
    add(finding::wrong_result, all->first, all->second.value,
        "Wrong results in all: " + text::short_number(all->second.value) + ".");
  }
}

void look_at_ending(const Report& report, const std::string& why, Findings& findings) {
  const bool began = report.metrics.contains("burn.checked");
  Finding found{.reason = why == reason::busy ? finding::busy : finding::missing,
                .metric = burn_mode,
                .message = (began ? "The burn ended early: " : "The burn did not begin: ") +
                           meaning::of_reason(why) + "."};
  if (why == reason::too_hot) {
    found.verdict = Verdict::fail;
    found.reason = finding::too_hot;
    found.message += " " + what_to_do("drain, and see to the cooling of,", report);
    found.action = action::drain;
  }
  findings.push_back(found);
}

}  // namespace

Findings burn_findings(const Report& report) {
  Findings findings;
  look_at_results(report, findings);
  if (const auto skip = report.skipped.find(burn_mode); skip != report.skipped.end()) {
    look_at_ending(report, skip->second, findings);
  } else if (report.metrics.contains("burn.checked")) {
    const auto remark = [&](const char* name, const char* message) {
      if (report.metrics.contains(name)) return;
      findings.push_back({Verdict::pass, finding::missing, name, {}, {}, "", message});
    };
    remark("burn.tensor_fp16", "The burn was too short to judge the sustained speed.");
    if (const auto skip_of_dram = report.skipped.find("burn.dram");
        skip_of_dram != report.skipped.end() && skip_of_dram->second == reason::out_of_memory) {
      remark("burn.dram", "No memory was free to be checked.");
    }
  } else if (report.mode == burn_mode && report.errors.empty() &&
             !(report.environment.status.compute_processes() > 0)) {
    findings.push_back(missing_finding("burn.checked", report));
  }
  return findings;
}

}  // namespace gpuprobe::verdict
