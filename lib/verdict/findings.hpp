// From findings to a verdict.
#pragma once

#include <gpuprobe/verdict.hpp>
#include <vector>

namespace gpuprobe::verdict {

using Findings = std::vector<Finding>;

Verdict graver(Verdict a, Verdict b);

// Sorts the findings, gravest first, and returns what they add up to.
Verdict conclude(Findings& findings);

// The same for a card's health: one that others were using neither passes nor fails.
Verdict conclude_health(Findings& findings);

// Appends those whose reason and metric are not there already.
void merge(Findings& findings, const Findings& more);

}  // namespace gpuprobe::verdict
