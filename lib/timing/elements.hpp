// The elements of an array: where each is, what it is worth, and when two differ. The comparing
// kernel and the host share these.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <gpuprobe/device_array.hpp>

#ifdef __CUDACC__
#define GPUPROBE_ON_BOTH __host__ __device__
#else
#define GPUPROBE_ON_BOTH
#endif

namespace gpuprobe::timing {

struct Encoding {
  enum Kind { real, finite_real, signed_integer, unsigned_integer };
  int bytes;
  Kind kind;              // a finite_real has no infinity, and one NaN of each sign
  int fraction_bits = 0;  // of a real
  float rebias = 1;       // 2 to the power of FP32's exponent bias less its own

  [[nodiscard]] GPUPROBE_ON_BOTH bool integer() const { return kind >= signed_integer; }

  [[nodiscard]] GPUPROBE_ON_BOTH double value(std::uint64_t bits) const {
    const int width = 8 * bytes;
    if (kind == unsigned_integer) return static_cast<double>(bits);
    if (kind == signed_integer)
      return static_cast<double>(static_cast<std::int64_t>(bits << (64 - width)) >> (64 - width));
    double wide = 0;
    memcpy(&wide, &bits, sizeof wide);
    if (bytes == 8) return wide;
    const auto word = static_cast<std::uint32_t>(bits);
    const std::uint32_t all = ~0U >> (33 - width);
    const std::uint32_t size = word & all;
    const bool special = kind == real ? size >> fraction_bits == all >> fraction_bits : size == all;
    const std::uint32_t moved =
        size << (23 - fraction_bits) | (special ? 0x7f800000U : 0) | word >> (width - 1) << 31;
    float narrow = 0;
    memcpy(&narrow, &moved, sizeof narrow);
    return narrow * rebias;
  }
};

// An array's elements in row-major order, with the dimensions that can be merged merged.
struct Elements {
  static constexpr int most_dimensions = 16;
  std::byte* data;
  std::uint64_t count;
  Encoding encoding;
  int rank = 0;                                 // 0 if it is dense
  std::uint64_t extents[most_dimensions] = {};  // the fastest first
  std::int64_t strides[most_dimensions] = {};

  [[nodiscard]] GPUPROBE_ON_BOTH std::byte* at(std::uint64_t index) const {
    auto offset = static_cast<std::int64_t>(rank == 0 ? index : 0);
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int i = 0; i < rank; index /= extents[i++])
      offset += static_cast<std::int64_t>(index % extents[i]) * strides[i];
    return data + offset * encoding.bytes;
  }
};

// Fewer elements may all be near zero, or equal, by chance.
constexpr int few_elements = 64;

// The wanted values of some neighbouring elements.
struct Wanted {
  const double* values;
  int count;

  // Whether it is neither in a constant run, such as padding, nor as low as masks are.
  [[nodiscard]] GPUPROBE_ON_BOTH bool varies(int i) const {
    constexpr double highest_mask = -8192;  // the usual -10,000, with room for what is added to it
    if (count >= few_elements && values[i] <= highest_mask) return false;
    return (i == 0 || values[i] != values[i - 1]) && (i + 1 == count || values[i] != values[i + 1]);
  }

  // The mean size of the nearest that vary.
  [[nodiscard]] GPUPROBE_ON_BOTH double size_near(int i) const {
    constexpr int nearest = 32;
    const int first = i - i % nearest;
    double size = 0;
    int summed = 0;
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
    for (int j = first; j < first + nearest && j < count; ++j) {
      if (!varies(j) || !(fabs(values[j]) < HUGE_VAL)) continue;
      size += fabs(values[j]);
      ++summed;
    }
    return summed > 0 ? size / summed : 0.0;
  }
};

// Sums over some neighbouring elements that are finite on both sides.
struct Neighbours {
  static constexpr int most = 2048;
  double size = 0;     // of the wanted values
  double varying = 0;  // of those that vary
  double error = 0;
  int count = 0;
  int varying_count = 0;

  GPUPROBE_ON_BOTH Neighbours operator+(const Neighbours& other) const {
    return {size + other.size, varying + other.varying, error + other.error, count + other.count,
            varying_count + other.varying_count};
  }
};

// The rounding error of a sum follows the size of its terms and not its own, so an element's
// allowance grows with the usual size of its neighbours too. The nearest of them show a row whose
// terms are larger than the rest's, as where attention falls on a few keys.
struct Allowance {
  double absolute = 0;
  double relative = 0;     // of the wanted value
  double of_usual = 0;     // of its neighbours' usual size
  double on_average = 0;   // of their summed size, for their summed error; 0 is no limit
  double of_nearest = 0;   // of its nearest neighbours' size
  double least_usual = 0;  // for an array that is too small to show its usual size
  bool bitwise = false;

  [[nodiscard]] GPUPROBE_ON_BOTH Neighbours sums(double got, const Wanted& wanted, int i) const {
    const double want = wanted.values[i];
    const double error = fabs(got - want);
    if (!(error < HUGE_VAL)) return {};
    const bool varies = wanted.varies(i);
    return {fabs(want), varies ? fabs(want) : 0, fmax(0.0, error - absolute), 1, varies ? 1 : 0};
  }

  [[nodiscard]] GPUPROBE_ON_BOTH double usual(const Neighbours& all) const {
    return fmax(least_usual, all.varying_count > 0 ? all.varying / all.varying_count : 0.0);
  }

  [[nodiscard]] GPUPROBE_ON_BOTH bool exceeded(double got, const Wanted& wanted, int i,
                                               double usual_size) const {
    const double want = wanted.values[i];
    if (got == want || (got != got && want != want)) return false;
    const double error = fabs(got - want);
    if (!(error < HUGE_VAL)) return true;
    const double excess = error - (absolute + relative * fabs(want) + of_usual * usual_size);
    return excess > 0 && (of_nearest == 0 || excess > of_nearest * wanted.size_near(i));
  }

  // Rounding is seldom near its worst. Errors that always are have another cause.
  [[nodiscard]] GPUPROBE_ON_BOTH bool exceeded_on_average(const Neighbours& all) const {
    return on_average > 0 && all.error > on_average * fmax(all.size, least_usual * all.count);
  }

  // Which elements are to blame for that.
  [[nodiscard]] GPUPROBE_ON_BOTH Allowance average() const { return {absolute, on_average}; }
};

struct Differences {
  std::uint64_t count = 0;
  std::uint64_t not_finite = 0;  // of those: NaN or infinite in the array that is judged
  std::uint64_t first = ~std::uint64_t{0};
  std::uint64_t last = 0;
  double largest = 0;  // of the finite ones
  double usual = 0;    // the size of the first wanted elements
  double first_got = 0;
  double first_wanted = 0;
};

}  // namespace gpuprobe::timing
