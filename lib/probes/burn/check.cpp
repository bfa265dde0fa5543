#include "probes/burn/check.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>

#include "probes/burn/operands.hpp"

namespace gpuprobe::burn {
namespace {

// The operands of the sampled thread's last pass.
struct Operands {
  Operands(Load of, const Work& work)
      : load(of),
        seed(work.seed),
        pass(work.passes - 1),
        change(change_in(seed, pass)),
        thread(sample_thread(seed)) {}

  [[nodiscard]] u32 word(u32 i) const { return operand(format_of(load), seed, thread, i, change); }
  [[nodiscard]] float single(u32 i) const { return std::bit_cast<float>(word(i)); }
  [[nodiscard]] double wide(u32 i) const {
    const u32 lower = operand(format_of(Load::int32), seed, thread, 2 * i, change);
    return std::bit_cast<double>(u64{word(2 * i + 1)} << 32 | lower);
  }

  Load load;
  u32 seed;
  u32 pass;
  u32 change;
  u32 thread;
};

// A normal number with a sign, an exponent and a mantissa of these widths.
double floating(u32 bits, int exponent_bits, int mantissa_bits) {
  const auto exponent = static_cast<int>(bits >> mantissa_bits) & ((1 << exponent_bits) - 1);
  const int bias = (1 << (exponent_bits - 1)) - 1;
  const u32 one = 1U << mantissa_bits;
  const double size = std::ldexp(one + bits % one, exponent - bias - mantissa_bits);
  return (bits >> (exponent_bits + mantissa_bits)) % 2 == 0 ? size : -size;
}

// The number in the lowest bits of a word.
double number_in(Load load, u32 word) {
  if (load == Load::tensor_int8) return static_cast<std::int8_t>(word);
  if (load == Load::tensor_fp8) return floating(word, 4, 3);
  if (load == Load::tensor_fp16) return floating(word, 5, 10);
  return floating(word, 8, load == Load::tensor_bf16 ? 7 : 23);
}

// kernels/tensor.cuh has the layout.
bool tensor_agrees(const Operands& of, u32 result, u32 word) {
  const Format format = format_of(of.load);
  const u32 first_of_row = of.thread - of.thread % 4;
  const u32 column = of.thread % 4 * 2 + word % 2;
  double sum = 0;
  double sizes = 0;
  for (u32 n = 0; n < 8 * products; ++n) {
    const u32 product = n / 8;
    const u32 half = n / 4 % 2;
    const u32 a = operand(format, of.seed, first_of_row + n % 4,
                          4 * product + 2 * half + word / 2 % 2, of.change);
    const u32 b = b_word(
        format, of.seed,
        (first_b(of.pass) + product) * b_words + word / 4 * 64 + half * 32 + column * 4 + n % 4);
    for (int shift = 0; shift < 32; shift += operand_bits(of.load)) {
      const double term = number_in(of.load, a >> shift) * number_in(of.load, b >> shift);
      sum += term;
      sizes += std::abs(term);
    }
  }
  if (of.load == Load::tensor_int8) return static_cast<std::int32_t>(result) == sum;
  // Tensor cores cut each term to the bits of the largest: about 24, but 13 for FP8.
  const double share = of.load == Load::tensor_fp8 ? 0x1p-9 : 0x1p-18;
  return std::abs(std::bit_cast<float>(result) - sum) <= share * sizes;
}

// The PTX manual allows these instructions up to 2^-20.
bool special_agrees(double x, int function, u32 result) {
  const std::array<double, special_functions> right = {1 / x,        1 / std::sqrt(x), std::exp2(x),
                                                       std::log2(x), std::sin(x),      std::cos(x)};
  const double y = right.at(function);
  return std::abs(std::bit_cast<float>(result) - y) <= 0x1p-18 * std::max(1.0, std::abs(y));
}

// The signature that more than half have.
std::optional<u32> majority(std::span<const Signature> blocks) {
  std::vector<u32> values;
  for (const Signature& block : blocks) values.push_back(block.value);
  std::sort(values.begin(), values.end());
  const u32 middle = values.at(values.size() / 2);
  if (2 * std::ranges::count(values, middle) <= std::ssize(values)) return std::nullopt;
  return middle;
}

}  // namespace

bool host_agrees(Load load, const Work& work, const u32* sample, int word) {
  const Operands of(load, work);
  const u32 result = sample[word];
  const u32 n = load == Load::fp64 ? word / 2 : word;
  const u32 a = n % side;
  const u32 b = side + n / side;
  switch (load) {
    case Load::fp32:
      return result == std::bit_cast<u32>(std::fma(of.single(a), of.single(b), of.single(addend)));
    case Load::fp64: {
      const auto right = std::bit_cast<u64>(std::fma(of.wide(a), of.wide(b), of.wide(wide_addend)));
      return result == static_cast<u32>(right >> (word % 2 * 32));
    }
    case Load::int32:
      return result == of.word(a) * of.word(b) + of.word(addend);
    case Load::special:
      return special_agrees(of.single(a), word / side, result);
    default:
      return tensor_agrees(of, result, word);
  }
}

std::vector<std::optional<int>> wrong_sms(Load load, const Work& work, const Outcome& outcome,
                                          int blocks) {
  const std::span<const Signature> signatures(outcome.blocks, blocks);
  const std::optional<u32> usual = majority(signatures);
  if (!usual) return {std::nullopt};
  std::vector<std::optional<int>> wrong;
  for (const Signature& block : signatures) {
    if (block.value != *usual) wrong.emplace_back(block.sm);
  }
  if (signatures.front().value != *usual) return wrong;  // then the sample speaks for no other SM
  // Only a few words, since the card waits.
  constexpr int every = 16;
  for (auto word = static_cast<int>(work.seed % every); word < result_words(load); word += every) {
    if (!host_agrees(load, work, outcome.sample, word)) return {std::nullopt};
  }
  return wrong;
}

}  // namespace gpuprobe::burn
