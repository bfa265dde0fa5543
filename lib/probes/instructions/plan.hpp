#pragma once

#include <cstdint>
#include <gpuprobe/instructions.hpp>

#include "probes/instructions/table.hpp"
#include "probes/steps.hpp"

namespace gpuprobe::instructions {

// A row of the table, with what follows from its instruction's spelling.
struct Instruction {
  std::size_t row;
  std::string name;
  std::string ptx;
  Loop loop;
  Needs needs;
  double work = 0;         // of one instruction, in what its rate counts
  int threads = 32;        // that issue one together
  std::uint32_t ones = 1;  // a word of its operands
  int depth = 0;           // what a matrix product of ones adds to each sum

  [[nodiscard]] std::string latency_name() const { return "instruction." + name + "_latency"; }
  [[nodiscard]] std::string rate_name() const { return "instruction." + name + "_rate"; }

  // The bits of a matrix product's sum after so many instructions.
  [[nodiscard]] std::uint32_t sum_after(int instructions) const;
};

const std::vector<Instruction>& table();

// Throws Error(invalid_argument) if there is none of that name.
const Instruction& instruction_named(const std::string& name);

struct Task {
  Instruction instruction;
  bool supported;
};

struct Plan {
  std::vector<Task> tasks;
  Sampling sampling;
};

Plan plan(const InstructionProbe& options, const Facts& facts);
void load(const Gpu& gpu);
void collect(Gpu& gpu, const Plan& plan, Samples& samples);
InstructionResult analyse(const Plan& plan, const Samples& samples);
std::vector<MetricInfo> metrics();
void describe(Entry& entry);

}  // namespace gpuprobe::instructions
