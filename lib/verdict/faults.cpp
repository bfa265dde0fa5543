// Faults that no neighbour can cause: wrong results, corrupt memory and what the card records.
#include "support/text.hpp"
#include "verdict/findings.hpp"

namespace gpuprobe::verdict {

Findings fault_findings(const Report& report) {
  // verify()'s words, which are all that a stored report has to tell this error from others.
  constexpr std::string_view wrong_result = " is wrong, so the figure was discarded";
  Findings findings = counter_findings(report);
  merge(findings, burn_findings(report));
  if (report.memory_map && report.memory_map->verdict == MemoryVerdict::corrupt) {
    double errors = 0;
    for (const MemoryChunk& chunk : report.memory_map->chunks)
      errors += static_cast<double>(chunk.errors);
    findings.push_back(
        {Verdict::fail, finding::corrupt_memory, "memory_map", errors, 0, "count",
         "Memory is corrupt. Words that read back wrong: " + text::short_number(errors) + "."});
  }
  for (const std::string& error : report.errors) {
    const bool wrong = error.find(wrong_result) != std::string::npos;
    findings.push_back({.verdict = wrong ? Verdict::fail : Verdict::inconclusive,
                        .reason = wrong ? finding::wrong_result : finding::probe_failed,
                        .message = (wrong ? "A result was wrong: " : "A probe failed: ") + error});
  }
  return findings;
}

}  // namespace gpuprobe::verdict
