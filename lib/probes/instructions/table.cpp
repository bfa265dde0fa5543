// The table's rows for the host. An instruction's work is read from its spelling, so that the two
// cannot disagree.
#include <array>
#include <bit>
#include <utility>

#include "probes/instructions/plan.hpp"
#include "support/values.hpp"

namespace gpuprobe::instructions {
namespace {

constexpr int warp = 32;

// A word whose elements are all 1, by the types of A and B. For FP64 it is the high word.
constexpr std::array<std::pair<const char*, std::uint32_t>, 6> ones_by_type = {{
    {".f16.f16", 0x3c003c00},
    {".bf16.bf16", 0x3f803f80},
    {".tf32.tf32", 0x3f800000},
    {".e4m3.e4m3", 0x38383838},
    {".s8.s8", 0x01010101},
    {".f64.f64", 0x3ff00000},
}};

bool has(const std::string& ptx, const char* part) {
  return ptx.find(part) != std::string::npos;
}

// The 16 of `m16n8k8` for 'm', or the 4 of `m8n8.x4` for 'x'.
int extent(const std::string& ptx, char letter) {
  return std::stoi(ptx.substr(ptx.find(letter, ptx.find("aligned.") + sizeof "aligned") + 1));
}

Instruction completed(Instruction row) {
  const std::string& ptx = row.ptx;
  switch (row.loop.counts) {
    case Counts::threads:
      row.work = warp;
      break;
    case Counts::one_lane:
      row.work = 1;
      break;
    case Counts::bytes:
      row.work = 2 * extent(ptx, 'm') * extent(ptx, 'n') * extent(ptx, 'x');
      break;
    case Counts::multiply_adds:
      row.work = extent(ptx, 'm') * extent(ptx, 'n') * extent(ptx, 'k');
      row.threads = row.loop.latency_threads;
      row.depth = extent(ptx, 'k') / (has(ptx, ".sp") ? 2 : 1);
      for (const auto& [types, ones] : ones_by_type) {
        if (has(ptx, types)) row.ones = ones;
      }
  }
  return row;
}

}  // namespace

std::uint32_t Instruction::sum_after(int instructions) const {
  const int sum = depth * instructions;
  return has(ptx, ".s32") ? sum : std::bit_cast<std::uint32_t>(static_cast<float>(sum));
}

const std::vector<Instruction>& table() {
  static const std::vector<Instruction> all = [] {
    std::vector<Instruction> rows;
#define GPUPROBE_ROW(name, form, needs, instruction, operands) \
  rows.push_back(completed({rows.size(), #name, instruction, loop::form, Needs::needs}));
    GPUPROBE_EACH_INSTRUCTION(GPUPROBE_ROW)
    return rows;
  }();
  return all;
}

const Instruction& instruction_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Instruction& row : table()) names.push_back(row.name);
  return table().at(values::choice_index(name, names));
}

}  // namespace gpuprobe::instructions
