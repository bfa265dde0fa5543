#include "timing/agreement.hpp"

#include <bit>
#include <numeric>
#include <random>

#include "host/probes/recorded.hpp"
#include "timing/plan.hpp"

using namespace gpuprobe;
using namespace gpuprobe::test;

namespace {

using Values = std::vector<double>;

// How many of these neighbours differ, by the steps that the comparing kernel takes.
int count_differing(const Values& got, const Values& want, const timing::Allowance& allowance) {
  const timing::Wanted wanted{want.data(), static_cast<int>(want.size())};
  timing::Neighbours all;
  for (int i = 0; i < wanted.count; ++i) all = all + allowance.sums(got[i], wanted, i);
  const auto beyond = [&](const timing::Allowance& limit) {
    int count = 0;
    for (int i = 0; i < wanted.count; ++i)
      count += limit.exceeded(got[i], wanted, i, allowance.usual(all)) ? 1 : 0;
    return count;
  };
  const int outliers = beyond(allowance);
  return outliers == 0 && allowance.exceeded_on_average(all) ? beyond(allowance.average())
                                                             : outliers;
}

timing::Allowance allowance_of(ElementType type, std::optional<double> rtol = {},
                               std::optional<double> atol = {}) {
  return timing::allowance_for(type, type, rtol, atol);
}

Values normal_values(double scale, unsigned seed = 1,
                     std::size_t count = timing::Neighbours::most) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal(0, scale);
  Values values(count);
  for (double& value : values) value = normal(random);
  return values;
}

Values times(Values values, double factor) {
  for (double& value : values) value *= factor;
  return values;
}

double rounded_to_bits(double value, int bits) {
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent);
  return std::ldexp(std::round(std::ldexp(fraction, bits)), exponent - bits);
}

// Attention over 256 keys for 32 queries, of which the first has larger scores. The scores, the
// weights and the answers are rounded to so many bits.
Values attention(unsigned seed, int bits) {
  constexpr std::size_t keys = 256;
  constexpr std::size_t width = 64;
  const Values values = normal_values(1, 0, keys * width);
  const Values scores = normal_values(1, seed, keys * timing::Neighbours::most / width);
  Values answers;
  for (std::size_t query = 0; query < scores.size() / keys; ++query) {
    Values weights(keys);
    for (std::size_t key = 0; key < keys; ++key) {
      weights[key] =
          std::exp(rounded_to_bits(scores[query * keys + key] * (query == 0 ? 3 : 1), bits));
    }
    const double total = std::reduce(weights.begin(), weights.end());
    for (double& weight : weights) weight = rounded_to_bits(weight / total, bits);
    for (std::size_t column = 0; column < width; ++column) {
      const double sum =
          std::inner_product(weights.begin(), weights.end(), &values[column * keys], 0.0);
      answers.push_back(rounded_to_bits(sum, bits));
    }
  }
  return answers;
}

}  // namespace

TEST_CASE("each type's bits are read as its numbers") {
  const auto value = [](ElementType type, std::uint64_t bits) {
    return timing::encoding_of(type).value(bits);
  };
  using enum ElementType;
  for (const float number : {0.0F, -1.5F, 1e-40F, 3e38F, HUGE_VALF})
    CHECK(value(float32, std::bit_cast<std::uint32_t>(number)) == number);
  CHECK(value(float64, std::bit_cast<std::uint64_t>(-1e300)) == -1e300);
  CHECK(value(float16, 0x7bff) == 65504);
  CHECK(value(float16, 0x8001) == -0x1p-24);
  CHECK(value(float16, 0xfc00) == -HUGE_VAL);
  CHECK(value(bfloat16, 0xc0a0) == -5);
  CHECK(value(float8_e4m3, 0x7e) == 448);
  CHECK(value(float8_e4m3, 0x01) == 0x1p-9);
  CHECK(value(float8_e5m2, 0x7b) == 57344);
  CHECK(value(float8_e5m2, 0x7c) == HUGE_VAL);
  CHECK(value(int8, 0x80) == -128);
  CHECK(value(uint16, 0xffff) == 65535);
  CHECK(value(int64, ~std::uint64_t{0}) == -1);
  for (const ElementType type : {float64, float32, float16, bfloat16, float8_e4m3, float8_e5m2})
    CHECK(std::isnan(value(type, ~std::uint64_t{0} >> (64 - 8 * timing::encoding_of(type).bytes))));
  static_assert(element_type_of<std::int64_t>() == int64 && element_type_of<short>() == int16 &&
                element_type_of<unsigned>() == uint32 && element_type_of<std::uint8_t>() == uint8);
}

TEST_CASE("sums in another order pass at any scale, and one wrong element does not") {
  const auto [type, bits] =
      GENERATE(std::pair(ElementType::float32, 11),  // TF32's
               std::pair(ElementType::float16, 11), std::pair(ElementType::bfloat16, 8));
  const double scale = GENERATE(1e-3, 1.0, 1e3);
  Values want(timing::Neighbours::most);
  Values got = want;
  for (unsigned part = 0; part < 4; ++part) {
    const Values terms = normal_values(scale, part);
    for (std::size_t i = 0; i < terms.size(); ++i) {
      want[i] += terms[i];
      got[i] = rounded_to_bits(got[i] + rounded_to_bits(terms[i], bits), bits);
    }
  }
  CHECK(count_differing(got, want, allowance_of(type)) == 0);
  got[7] += scale;
  CHECK(count_differing(got, want, allowance_of(type)) == 1);
}

TEST_CASE("attention in BF16 passes where it falls on a few keys, and one wrong element does not") {
  const unsigned seed = GENERATE(range(1U, 31U));
  const Values want = attention(seed, 53);
  Values got = attention(seed, 8);
  CHECK(count_differing(got, want, allowance_of(ElementType::bfloat16)) == 0);
  got[1000] += 0.05;
  CHECK(count_differing(got, want, allowance_of(ElementType::bfloat16)) == 1);
}

TEST_CASE("a small error in every element is found, unless rtol allows it") {
  const Values want = normal_values(1);
  CHECK(count_differing(times(want, 1.02), want, allowance_of(ElementType::bfloat16)) == 2048);
  CHECK(count_differing(times(want, 1.002), want, allowance_of(ElementType::float32)) == 2048);
  CHECK(count_differing(times(want, 1.02), want, allowance_of(ElementType::float32, 0.02)) == 0);
  CHECK(count_differing(times(want, 1.00001), want, allowance_of(ElementType::float32, 0)) > 0);
  CHECK(count_differing({1.05, 0.5}, {1, 0}, allowance_of(ElementType::float32, 0, 0.1)) == 1);
  CHECK(allowance_of(ElementType::int32, 0.1).bitwise);
}

TEST_CASE("a mask's huge values excuse nothing beside them") {
  Values want = normal_values(1);
  const auto [from, to] = GENERATE(std::pair(1024, 2048), std::pair(31, 65), std::pair(5, 6));
  const double mask = GENERATE(-1e4, -1e30);
  std::fill(want.begin() + from, want.begin() + to, mask);
  Values got = want;
  got[3] += 0.1;
  CHECK(count_differing(got, want, allowance_of(ElementType::float32)) == 1);
}

TEST_CASE("NaN and infinity agree only with themselves") {
  const timing::Allowance loose = allowance_of(ElementType::float32, 10, 10);
  CHECK(count_differing({NAN, HUGE_VAL}, {NAN, HUGE_VAL}, loose) == 0);
  CHECK(count_differing({NAN, HUGE_VAL, 1, 1}, {1, -HUGE_VAL, NAN, HUGE_VAL}, loose) == 4);
}

TEST_CASE("a view's elements are found by its strides") {
  std::array<float, 24> memory{};
  DeviceArray view(memory.data() + 3, {4, 1, 6});
  view.strides = {-1, 99, 4};
  const timing::Elements all = timing::elements_of(view);
  CHECK(all.count == 24);
  CHECK(all.at(2 * 6 + 5) == reinterpret_cast<std::byte*>(&memory[3 - 2 + 5 * 4]));
  CHECK(timing::overlap(view, {memory.data(), 1}));
  CHECK_FALSE(timing::overlap({memory.data(), 3}, {memory.data() + 3, 3}));
  view.strides = {6, 0, 1};
  CHECK(timing::elements_of(view).rank == 0);
  view.shape[0] = -4;
  CHECK_THROWS_AS(timing::elements_of(view), Error);
}

TEST_CASE("a difference is put in words") {
  float real = 0;
  const DeviceArray rows(&real, {16, 4096});
  CHECK(timing::in_words({4096, 0, 3 * 4096, 4 * 4096 - 1, 2.5, 0, 0, 1.25}, rows) ==
        "in 4096 of 65536 elements, from [3, 0] to [3, 4095], by up to 2.5: the first is 0, not "
        "1.25");
  CHECK(timing::in_words({1, 1, 5, 5, 0, 0, NAN, 2}, rows) ==
        "in 1 of 65536 elements, at [0, 5]: it is NaN, not 2");
  double wide = 0;
  CHECK(timing::misfit({&wide, {16, 4096}}, rows, true) == "in type: it is float64, not float32");
  CHECK(timing::misfit({&real, 7}, rows, false) == "in shape: it is [7], not [16, 4096]");
  CHECK(timing::alike({{&wide, {16, 4096}}}, {rows}));
}

TEST_CASE("a wrong entrant does not win, and nobody does if outputs disagree") {
  const KernelCall idle = [](CUstream_st* /*stream*/) {};
  const std::vector<Entrant> entrants = {{"a", idle}, {"b", idle}};
  const timing::Plan plan = timing::plan({}, entrants, h100());
  Samples samples;
  for (const double entrant : {0, 1}) samples.add(timing::card_time, entrant, {{100}});
  const auto outcome_with = [&](const timing::Verdicts& verdicts) {
    return timing::analyse(plan, samples, {.ranking = {0, 0}, .verdicts = verdicts});
  };
  CHECK(outcome_with({.wrong = {{1, "off"}}}).fastest == "a");
  const RaceResult race = outcome_with({.wrong = {{0, "off"}}});
  CHECK_FALSE(race.fastest);
  CHECK(race.wrong.at("a") == std::get<std::string>(race.entrants[0].figures.at("wrong")));
  CHECK_FALSE(outcome_with({.disagrees = {{1, "off"}}}).fastest);

  KernelProbe probe{.reference = "a", .time_reference = false};
  CHECK(timing::plan(probe, entrants, h100()).entrants.size() == 1);
  probe.reference = "c";
  CHECK_THROWS_AS(timing::plan(probe, entrants, h100()), Error);
  CHECK_THROWS_AS(timing::plan({.rtol = NAN}, entrants, h100()), Error);
}
