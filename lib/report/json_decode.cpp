#include "report/json_decode.hpp"

#include <charconv>
#include <cmath>
#include <gpuprobe/error.hpp>
#include <limits>

#include "report/codes.hpp"
#include "report/fields.hpp"

namespace gpuprobe::json {
namespace {

class Decoder {
 public:
  Decoder(const Document& document, const Node& root) : document_(document), root_(root) {}

  [[nodiscard]] Report report() const {
    int version = 0;
    read_member(root_, "version", version, Presence::required);
    if (version != format_version) {
      const std::string known = std::to_string(format_version);
      throw Error(ErrorCode::invalid_report,
                  "the report has format version " + std::to_string(version) +
                      (version > format_version
                           ? ", which is newer than this release's (" + known + "); update gpuprobe"
                           : ", but the first version is " + known));
    }
    Report report;
    read(root_, report);
    if (report.memory_map) check_segments(*report.memory_map);
    return report;
  }

 private:
  [[noreturn]] void fail(const Node& node, const std::string& cause) const {
    const std::string path = document_.path(root_, node);
    throw Error(ErrorCode::invalid_report, (path.empty() ? "the report" : path) + " " + cause);
  }

  void expect(const Node& node, Kind kind, const char* wanted) const {
    if (node.kind == kind) return;
    fail(node,
         std::string("must be ") + wanted + (node.kind == Kind::string ? ", not a string" : ""));
  }

  // Tools that know only doubles write 132 as 132.0.
  template <class T>
  [[nodiscard]] T whole_number(const Node& node) const {
    using Limits = std::numeric_limits<T>;
    if (node.kind == Kind::count && node.count <= Limits::max()) return static_cast<T>(node.count);
    if (node.kind == Kind::number && node.number == std::floor(node.number) &&
        node.number >= Limits::min() && node.number < std::ldexp(1, Limits::digits)) {
      return static_cast<T>(node.number);
    }
    if (node.kind != Kind::count) expect(node, Kind::number, "a whole number");
    fail(node, "must be a whole number from " + std::to_string(Limits::min()) + " to " +
                   std::to_string(Limits::max()));
  }

  [[nodiscard]] std::uint64_t identity(const Node& node) const {
    if (node.kind != Kind::string) return whole_number<std::uint64_t>(node);
    const std::string_view digits = document_.text(node.text);
    const char* const end = digits.data() + digits.size();
    std::uint64_t value = 0;
    const auto result = std::from_chars(digits.data(), end, value);
    if (result.ec != std::errc{} || result.ptr != end) fail(node, "must be a whole number");
    return value;
  }

  template <class T>
  void read_member(const Node& object, std::string_view key, T& value, Presence presence) const {
    const Node* found = nullptr;
    for_each_child(object, [&](const Node& child) {
      if (child.key.length != key.size() || document_.text(child.key) != key) return;
      if (found != nullptr) fail(child, "appears twice");
      found = &child;
    });
    if (presence == Presence::required) {
      if (found == nullptr) fail(object, "has no \"" + std::string(key) + "\"");
    } else if (found == nullptr || found->kind == Kind::null) {
      return;
    }
    if constexpr (A<T, std::optional<std::uint64_t>>) {
      if (presence == Presence::identity) {
        value = identity(*found);
        return;
      }
    }
    read(*found, value);
  }

  template <class T>
  void read(const Node& node, T& value) const {
    if constexpr (A<T, bool>) {
      expect(node, Kind::boolean, "true or false");
      value = node.count != 0;
    } else if constexpr (std::is_integral_v<T>) {
      value = whole_number<T>(node);
    } else if constexpr (A<T, double>) {
      if (node.kind != Kind::count) expect(node, Kind::number, "a finite number");
      value = node.number;
    } else if constexpr (A<T, std::string>) {
      expect(node, Kind::string, "a string");
      value = document_.text(node.text);
    } else if constexpr (std::is_enum_v<T>) {
      expect(node, Kind::string, "a string");
      value = codes::parse<T>(document_.text(node.text));
    } else if constexpr (Optional<T>) {
      read(node, value.emplace());
    } else if constexpr (Record<T>) {
      expect(node, Kind::object, "an object");
      fields(value,
             [&](std::string_view key, auto& member, Presence presence = Presence::if_known) {
               read_member(node, key, member, presence);
             });
    } else if constexpr (Map<T>) {
      expect(node, Kind::object, "an object");
      for_each_child(node, [&](const Node& child) {
        if (child.kind == Kind::null) return;
        const std::size_t before = value.size();
        const auto entry = value.try_emplace(value.end(), std::string(document_.text(child.key)));
        if (value.size() == before) fail(child, "appears twice");
        read(child, entry->second);
      });
    } else {
      expect(node, Kind::array, "an array");
      for_each_child(node, [&](const Node& child) { read(child, value.emplace_back()); });
    }
  }

  // Users of a map index its chunks by its segments.
  void check_segments(const MemoryMap& map) const {
    for (const MemorySegment& segment : map.segments) {
      if (segment.first_chunk > map.chunks.size() ||
          segment.chunk_count > map.chunks.size() - segment.first_chunk) {
        fail(*document_.member(root_, "memory_map"), "has a segment beyond its last chunk");
      }
    }
  }

  const Document& document_;
  const Node& root_;
};

}  // namespace

bool claims_to_be_report(const Document& document, const Node& node) {
  const Node* const format = node.kind == Kind::object ? document.member(node, "format") : nullptr;
  return format != nullptr && document.text(format->text) == format_name;
}

Report decode(const Document& document, const Node& report) {
  return Decoder(document, report).report();
}

}  // namespace gpuprobe::json
