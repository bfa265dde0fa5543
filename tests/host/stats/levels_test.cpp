#include <algorithm>
#include <cmath>
#include <gpuprobe/error.hpp>
#include <gpuprobe/levels.hpp>
#include <limits>

#include "random.hpp"
#include "support/catch.hpp"

namespace gpuprobe {
namespace {

using test::Random;
using Curve = std::vector<LatencyPoint>;

constexpr std::size_t kib = 1024;
constexpr std::size_t mib = 1024 * kib;

// A made-up card. Sizes are in octaves: log2 of bytes.
struct Card {
  std::vector<double> cycles;  // of each level, before drift
  std::vector<double> knees;   // the middle of each knee
  double knee_width = 0.4;
  double drift = 0;  // the rise of every plateau in an octave, as a fraction
  double end = 31;

  [[nodiscard]] double at(double octave) const {
    double latency = cycles[0];
    for (std::size_t i = 0; i < knees.size(); ++i) {
      const double missed = std::clamp((octave - knees[i]) / knee_width + 0.5, 0.0, 1.0);
      latency += missed * (cycles[i + 1] - cycles[i]);
    }
    return latency * std::pow(1 + drift, octave - 11);
  }

  [[nodiscard]] Curve sweep(Random& random, double points_an_octave, double noise) const {
    Curve curve;
    const double start = 11 + random.between(0, 1) / points_an_octave;
    for (int i = 0; start + i / points_an_octave <= end; ++i) {
      const double octave = start + i / points_an_octave;
      curve.push_back({static_cast<std::size_t>(std::exp2(octave)),
                       at(octave) * (1 + noise * random.normal())});
    }
    return curve;
  }
};

// Three or four levels, with knees at least four octaves apart.
Card random_card(Random& random) {
  Card card{{random.between(25, 120)}, {}};
  const std::size_t knees = 2 + random.below(2);
  for (std::size_t i = 0; i < knees; ++i) {
    card.cycles.push_back(card.cycles.back() * random.between(1.6, 4));
    card.knees.push_back(15.5 + 5 * static_cast<double>(i) + random.between(0, 1));
  }
  return card;
}

// Each latency lies on its plateau, and each capacity holds its knee and at most `slack` octaves
// on either side.
void check_levels(const Curve& curve, const Card& card, double tolerance, double slack) {
  const std::vector<Level> levels = find_levels(curve);
  REQUIRE(levels.size() == card.cycles.size());
  const double half = card.knee_width / 2;
  for (std::size_t i = 0; i < levels.size(); ++i) {
    CAPTURE(i);
    const bool last = i == card.knees.size();
    CHECK(levels[i].cycles >= (1 - tolerance) * card.at(i == 0 ? 11 : card.knees[i - 1] + half));
    CHECK(levels[i].cycles <= (1 + tolerance) * card.at(last ? card.end : card.knees[i] - half));
    REQUIRE(levels[i].capacity.has_value() == !last);
    if (last) break;
    const double before = card.knees[i] - std::log2(levels[i].capacity->low);
    const double after = std::log2(levels[i].capacity->high) - card.knees[i];
    CHECK(std::min(before, after) > 0);
    CHECK(std::max(before, after) <= half + slack);
  }
}

std::vector<double> latencies(const Curve& curve) {
  std::vector<double> result;
  for (const Level& level : find_levels(curve)) result.push_back(level.cycles);
  return result;
}

TEST_CASE("a curve that cannot be read is an error") {
  const double bad = GENERATE(0.0, -1.0, std::numeric_limits<double>::infinity(),
                              std::numeric_limits<double>::quiet_NaN());
  for (const Curve& curve : {Curve{}, Curve{{0, 30}}, Curve{{kib, 30}, {mib, bad}}}) {
    try {
      find_levels(curve);
      FAIL("no error");
    } catch (const Error& error) {
      CHECK(error.code() == ErrorCode::invalid_argument);
    }
  }
}

TEST_CASE("a flat curve is one level") {
  CHECK(latencies({{kib, 23}}) == std::vector<double>{23});
  CHECK(latencies({{kib, 23}, {kib, 900}, {kib, 23}}) == std::vector<double>{23});
  const int seed = GENERATE(range(0, 30));
  CAPTURE(seed);
  Random random(seed);
  Card card{{200}, {}};
  card.drift = random.between(0, 0.02);
  check_levels(card.sweep(random, random.between(1, 16), 0.03), card, 0.03, 0);
}

TEST_CASE("a sharp step lies between its two neighbours") {
  const auto levels = find_levels({{kib, 30}, {2 * kib, 30}, {4 * kib, 200}, {8 * kib, 200}});
  REQUIRE(levels.size() == 2);
  CHECK(levels[0].capacity->low == 2 * kib);
  CHECK(levels[0].capacity->high == 4 * kib);
}

TEST_CASE("levels are found on made-up cards") {
  const int seed = GENERATE(range(0, 100));
  CAPTURE(seed);
  Random random(seed);
  Card card = random_card(random);

  SECTION("one point an octave") {
    check_levels(card.sweep(random, 1, 0.005), card, 0.02, 1);
  }
  SECTION("noise") {
    check_levels(card.sweep(random, random.between(4, 20), 0.03), card, 0.05, 2);
  }
  SECTION("slow knees") {
    card.knee_width = random.between(1, 2.5);
    check_levels(card.sweep(random, random.between(4, 20), 0.01), card, 0.02, 0.5);
  }
  SECTION("drifting plateaus") {
    card.drift = random.between(0.01, 0.05);
    check_levels(card.sweep(random, random.between(4, 20), 0.005), card, 0.02, 0.6);
  }
  SECTION("spikes and a dip, at the ends too") {
    Curve curve = card.sweep(random, random.between(4, 20), 0.005);
    curve.front().cycles *= 10;
    curve.back().cycles *= 3;
    curve[3 + random.below(curve.size() - 6)].cycles *= random.between(1.3, 10);
    curve[3 + random.below(curve.size() - 6)].cycles *= random.between(0.1, 0.7);
    check_levels(curve, card, 0.02, 0.8);
  }
  SECTION("three sweeps shuffled together, one of them disturbed") {
    Curve curve;
    for (const LatencyPoint& point : card.sweep(random, 4, 0.005)) {
      curve.insert(curve.end(), {point, point, {point.bytes, point.cycles * random.between(1, 5)}});
    }
    const std::vector<double> in_order = latencies(curve);
    random.shuffle(curve);
    CHECK(latencies(curve) == in_order);
    check_levels(curve, card, 0.02, 0.5);
  }
}

TEST_CASE("noise on slow knees seldom makes a level") {
  constexpr int curves = 300;
  int wrong = 0;
  for (int seed = 0; seed < curves; ++seed) {
    Random random(seed);
    Card card = random_card(random);
    card.knee_width = random.between(1, 2.5);
    const Curve curve = card.sweep(random, random.between(2, 20), 0.03);
    if (find_levels(curve).size() != card.cycles.size()) ++wrong;
  }
  CHECK(wrong <= 0.02 * curves);
}

TEST_CASE("a narrow far half of L2 is a level") {
  const int seed = GENERATE(range(0, 50));
  CAPTURE(seed);
  Random random(seed);
  const Card card{{32, 280, 520, 680}, {18, 24.6, 25.65}, 0.45, 0, 28};
  check_levels(card.sweep(random, random.between(5, 20), 0.005), card, 0.03, 0.3);
}

TEST_CASE("three points make a narrow level between refined knees, and two the last") {
  Curve curve{{16 * kib, 32},   {64 * kib, 32},   {240 * kib, 33}, {256 * kib, 110},
              {280 * kib, 190}, {320 * kib, 279}, {mib, 280},      {4 * mib, 280},
              {20 * mib, 281},  {24 * mib, 340},  {28 * mib, 450}, {32 * mib, 519},
              {40 * mib, 524},  {48 * mib, 530},  {96 * mib, 684}, {256 * mib, 685}};
  if (GENERATE(false, true)) curve.insert(curve.end(), {{52 * mib, 590}, {56 * mib, 650}});
  const auto levels = find_levels(curve);
  REQUIRE(levels.size() == 4);
  CHECK(levels[2].cycles == 524);
  CHECK(levels[3].cycles == Approx(684).margin(1));
  CHECK(levels[1].capacity->low == 20 * mib);
  CHECK(levels[1].capacity->high == 32 * mib);
  CHECK(levels[2].capacity->low == 48 * mib);
}

TEST_CASE("a shelf is not a level") {
  Random random(1);
  SECTION("a short one halfway up a knee") {
    const Card card{{200, 330, 550}, {22, 22.3}, 0.1};
    CHECK(latencies(card.sweep(random, 20, 0)) == std::vector<double>{200, 550});
  }
  SECTION("a long one just under a plateau") {
    const Card card{{200, 610, 680}, {22, 23.5}, 0.2};
    CHECK(latencies(card.sweep(random, 20, 0)) == std::vector<double>{200, 680});
  }
  SECTION("a knee that the sweep ends on") {
    const Card card{{30, 200, 600}, {17, 24}, 1, 0, 24.2};
    CHECK(latencies(card.sweep(random, 8, 0)) == std::vector<double>{30, 200});
  }
}

TEST_CASE("the long tail of a cache that evicts at random is one knee") {
  Curve curve;
  for (std::size_t bytes = 4 * kib; bytes < 4096 * mib; bytes += bytes / 10) {
    const double hits = std::min(1.0, 4.0 * mib / static_cast<double>(bytes));
    curve.push_back({bytes, std::lerp(800, 200, hits)});
  }
  const auto levels = find_levels(curve);
  REQUIRE(levels.size() == 2);
  CHECK(levels[0].cycles == 200);
  CHECK(levels[1].cycles == Approx(800).epsilon(0.02));
  CHECK(levels[0].capacity->low == Approx(4 * mib).epsilon(0.1));
}

TEST_CASE("any curve at all gives rising levels and ordered capacities") {
  const int seed = GENERATE(range(0, 300));
  CAPTURE(seed);
  Random random(seed);
  const double scatter = std::exp(random.between(-5, 3));
  const double slope = random.between(-0.1, 0.3);
  Curve curve(1 + random.below(80));
  for (LatencyPoint& point : curve) {
    const double octave = random.between(0, 63);
    point = {static_cast<std::size_t>(std::exp2(octave)),
             std::exp(slope * octave + scatter * random.normal())};
  }
  const auto levels = find_levels(curve);
  REQUIRE(!levels.empty());
  CHECK(!levels.back().capacity);
  std::size_t reached = 0;
  for (std::size_t i = 0; i + 1 < levels.size(); ++i) {
    CHECK(levels[i].cycles < levels[i + 1].cycles);
    REQUIRE(levels[i].capacity);
    CHECK(reached <= levels[i].capacity->low);
    CHECK(levels[i].capacity->low < levels[i].capacity->high);
    reached = levels[i].capacity->high;
  }
}

}  // namespace
}  // namespace gpuprobe
