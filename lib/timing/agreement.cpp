#include "timing/agreement.hpp"

#include <algorithm>

#include "support/require.hpp"
#include "support/text.hpp"

namespace gpuprobe::timing {
namespace {

struct TypeRule {
  Encoding encoding;
  double relative = 0;
  double absolute = 0;  // the least step, or what flushing to zero loses
};

// FP32 leaves room for TF32, which libraries use unasked. The 16-bit types leave it for a chain of
// operators that each round to the type, and the 8-bit ones for a step or two.
constexpr std::array<TypeRule, 15> type_rules{
    {{{8, Encoding::real}, 0x1p-30, 0x1p-1022},
     {{4, Encoding::real, 23}, 0x1p-8, 0x1p-126},
     {{2, Encoding::real, 10, 0x1p112F}, 0x1p-6, 0x1p-24},
     {{2, Encoding::real, 7}, 0x1p-4, 0x1p-126},
     {{1, Encoding::finite_real, 3, 0x1p120F}, 0.25, 0x1p-9},
     {{1, Encoding::real, 2, 0x1p112F}, 0.5, 0x1p-16},
     {{1, Encoding::signed_integer}},
     {{2, Encoding::signed_integer}},
     {{4, Encoding::signed_integer}},
     {{8, Encoding::signed_integer}},
     {{1, Encoding::unsigned_integer}},
     {{2, Encoding::unsigned_integer}},
     {{4, Encoding::unsigned_integer}},
     {{8, Encoding::unsigned_integer}},
     {{1, Encoding::unsigned_integer}}}};

const TypeRule& rule_of(ElementType type) {
  require(static_cast<std::size_t>(type) < type_rules.size(), "an array's type is unknown");
  return type_rules[static_cast<std::size_t>(type)];
}

std::string bracketed(const std::vector<std::int64_t>& numbers) {
  std::vector<std::string> parts;
  parts.reserve(numbers.size());
  for (const std::int64_t number : numbers) parts.push_back(std::to_string(number));
  return "[" + text::join(parts, ", ") + "]";
}

std::string place_in(std::vector<std::int64_t> shape, std::uint64_t index) {
  for (auto extent = shape.rbegin(); extent != shape.rend(); ++extent) {
    const auto length = static_cast<std::uint64_t>(*extent);
    *extent = static_cast<std::int64_t>(index % length);
    index /= length;
  }
  return bracketed(shape);
}

std::string element_text(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
  return text::stored_number(value);
}

std::pair<const std::byte*, const std::byte*> address_range(const Elements& all) {
  if (all.count == 0) return {};
  std::pair<const std::byte*, const std::byte*> range{all.data, all.data + all.encoding.bytes};
  if (all.rank == 0) range.second = all.at(all.count);
  for (int i = 0; i < all.rank; ++i) {
    const std::int64_t reach =
        static_cast<std::int64_t>(all.extents[i] - 1) * all.strides[i] * all.encoding.bytes;
    (reach < 0 ? range.first : range.second) += reach;
  }
  return range;
}

}  // namespace

Encoding encoding_of(ElementType type) {
  return rule_of(type).encoding;
}

Elements elements_of(const DeviceArray& array) {
  require(array.strides.empty() || array.strides.size() == array.shape.size(),
          "an array needs a stride for each dimension, or none");
  Elements all{static_cast<std::byte*>(array.data), 1, encoding_of(array.type)};
  for (std::size_t i = array.shape.size(); i-- > 0;) {
    constexpr std::uint64_t most_elements = std::uint64_t{1} << 48;
    const auto extent = static_cast<std::uint64_t>(array.shape[i]);
    require(extent <= most_elements / std::max<std::uint64_t>(all.count, 1),
            "an array's shape is negative or absurd");
    all.count *= extent;
    if (array.strides.empty() || extent == 1) continue;
    const int last = all.rank - 1;
    if (last >= 0 &&
        array.strides[i] == all.strides[last] * static_cast<std::int64_t>(all.extents[last])) {
      all.extents[last] *= extent;
      continue;
    }
    require(all.rank < Elements::most_dimensions, "an array has strides in over 16 dimensions");
    all.extents[all.rank] = extent;
    all.strides[all.rank++] = array.strides[i];
  }
  if (all.count == 0 || (all.rank == 1 && all.strides[0] == 1)) all.rank = 0;
  require(all.count == 0 || reinterpret_cast<std::uintptr_t>(all.data) % all.encoding.bytes == 0,
          "an array is not aligned to its elements");
  return all;
}

bool overlap(const DeviceArray& one, const DeviceArray& other) {
  const auto [begin, end] = address_range(elements_of(one));
  const auto [others_begin, others_end] = address_range(elements_of(other));
  return std::less{}(begin, others_end) && std::less{}(others_begin, end);
}

Allowance allowance_for(ElementType one, ElementType other, std::optional<double> rtol,
                        std::optional<double> atol) {
  const double own = std::max(rule_of(one).relative, rule_of(other).relative);
  // One rtol serves all outputs, and must not excuse a wrong index beside the values.
  const double relative = own > 0 ? rtol.value_or(own) : 0;
  if (atol) return {*atol, relative};
  if (own == 0) return {.bitwise = one == other};
  const double absolute = std::max(rule_of(one).absolute, rule_of(other).absolute);
  if (rtol) return {relative > 0 ? absolute : 0, relative, relative};
  return {.absolute = absolute,
          .relative = own,
          .of_usual = own,
          .on_average = own / 4,
          .of_nearest = own};
}

bool alike(const Arrays& one, const Arrays& other) {
  return std::ranges::equal(one, other, [](const DeviceArray& a, const DeviceArray& b) {
    return a.shape == b.shape && encoding_of(a.type).integer() == encoding_of(b.type).integer();
  });
}

std::string misfit(const DeviceArray& got, const DeviceArray& want, bool same_type) {
  if (got.shape != want.shape)
    return "in shape: it is " + bracketed(got.shape) + ", not " + bracketed(want.shape);
  if (!same_type || got.type == want.type) return "";
  return std::string("in type: it is ") + codes::name(got.type) + ", not " + codes::name(want.type);
}

std::string in_words(const Differences& differences, const DeviceArray& array) {
  const std::uint64_t count = elements_of(array).count;
  std::string words = "in its one element";
  if (count > 1) {
    const std::string first = place_in(array.shape, differences.first);
    words = "in " + std::to_string(differences.count) + " of " + std::to_string(count) +
            " elements, " +
            (differences.count == 1
                 ? "at " + first
                 : "from " + first + " to " + place_in(array.shape, differences.last));
  }
  const bool several = differences.count > 1;
  if (differences.largest > 0)
    words += (several ? ", by up to " : ", by ") + element_text(differences.largest);
  words += (several ? ": the first is " : ": it is ") + element_text(differences.first_got) +
           ", not " + element_text(differences.first_wanted);
  if (several && differences.not_finite > 0)
    words += "; " + std::to_string(differences.not_finite) + " are NaN, infinite or unwritten";
  return words;
}

}  // namespace gpuprobe::timing
