// One JSON value from the start of a text, as a flat list of nodes. A broken value keeps the nodes
// before the break, so that a cut-off report can be told from a log line with a brace in it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gpuprobe::json {

inline constexpr std::size_t max_depth = 64;
// A large report has some ten thousand. This bounds the memory that a 64 MiB file can take.
inline constexpr std::size_t max_values = std::size_t{1} << 23;

enum class Kind : std::uint8_t { null, boolean, count, number, string, array, object, broken };

// Nodes lie in the order of the text, each container before what it holds.
struct Node {
  struct Text {
    std::uint32_t offset = 0;
    std::uint32_t length = 0;
  };

  Kind kind = Kind::null;
  bool cut_off = false;    // a container that was still open at the break
  std::uint32_t size = 1;  // this node and all within it
  Text key;
  Text text;
  std::uint64_t count = 0;  // a whole number of zero or more, or a boolean
  double number = 0;        // any number
};

// Calls `visit` for each node directly within a container.
template <class Visit>
void for_each_child(const Node& container, Visit visit) {
  const Node* const end = &container + container.size;
  for (const Node* child = &container + 1; child != end; child += child->size) visit(*child);
}

class Document {
 public:
  enum class Status { complete, broken, too_deep, too_many_values };

  // Forgets the last value. The text begins with a bracket or a brace, and is at most 4 GiB.
  Status parse(std::string_view text);

  // The value's length, or the position of the character at which it broke.
  [[nodiscard]] std::size_t stopped_at() const { return stopped_at_; }
  // Whether it broke at a number too large for a double.
  [[nodiscard]] bool overflowed() const { return overflowed_; }
  // After a break the last node is Kind::broken, and stands for what could not be read.
  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }

  [[nodiscard]] std::string_view text(Node::Text text) const {
    return {strings_.data() + text.offset, text.length};
  }
  // An object's first member of that name, or null.
  [[nodiscard]] const Node* member(const Node& object, std::string_view key) const;
  // For messages: `metrics["dram.read"].flags[0]`.
  [[nodiscard]] std::string path(const Node& from, const Node& to) const;

 private:
  class Builder;

  std::vector<Node> nodes_;
  std::string strings_;
  std::size_t stopped_at_ = 0;
  bool overflowed_ = false;
};

}  // namespace gpuprobe::json
