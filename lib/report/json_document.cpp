#include "report/json_document.hpp"

#include <algorithm>
#include <clocale>
#include <iterator>
#include <nlohmann/json.hpp>
#include <utility>

namespace gpuprobe::json {
namespace {

// The parser converts numbers with strtod(), which heeds the thread's locale.
class ClassicLocale {
 public:
  ClassicLocale() = default;
  ClassicLocale(const ClassicLocale&) = delete;
  ClassicLocale& operator=(const ClassicLocale&) = delete;
  ~ClassicLocale() {
    uselocale(previous_);
    if (classic_ != nullptr) freelocale(classic_);
  }

 private:
  locale_t classic_ = newlocale(LC_ALL_MASK, "C", nullptr);
  locale_t previous_ = uselocale(classic_);
};

// An iterator that shows its owner how far the parser has read.
struct Cursor {
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char** at;

  reference operator*() const { return **at; }
  Cursor& operator++() {
    ++*at;
    return *this;
  }
  bool operator==(const Cursor& other) const { return *at == *other.at; }
};

}  // namespace

// The parser's event handler.
class Document::Builder {
 public:
  explicit Builder(Document& document) : document_(document) {}

  bool null() { return add({.kind = Kind::null}); }
  bool boolean(bool value) { return add({.kind = Kind::boolean, .count = value ? 1U : 0U}); }
  bool number_integer(std::int64_t value) { return number_float(static_cast<double>(value), {}); }
  bool number_unsigned(std::uint64_t value) {
    return add({.kind = Kind::count, .count = value, .number = static_cast<double>(value)});
  }
  bool number_float(double value, const std::string& /*spelling*/) {
    return add({.kind = Kind::number, .number = value});
  }
  bool string(const std::string& value) { return add({.kind = Kind::string, .text = keep(value)}); }
  static bool binary(const nlohmann::json::binary_t& /*never in text*/) { return false; }
  bool key(const std::string& name) {
    key_ = keep(name);
    return true;
  }
  bool start_object(std::size_t /*size*/) { return open(Kind::object); }
  bool start_array(std::size_t /*size*/) { return open(Kind::array); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }

  // The position counts the offending character, or one past the end.
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const nlohmann::json::exception& error) {
    constexpr int number_overflow = 406;
    document_.overflowed_ = error.id == number_overflow;
    document_.stopped_at_ = position - 1;
    document_.nodes_.push_back({.kind = Kind::broken, .key = key_});
    while (!open_.empty()) {
      document_.nodes_[open_.back()].cut_off = true;
      close();
    }
    return stop(Status::broken);
  }

  [[nodiscard]] Status status() const { return status_; }

 private:
  Node::Text keep(const std::string& text) {
    const std::size_t offset = document_.strings_.size();
    document_.strings_ += text;
    return {static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(text.size())};
  }

  bool add(Node node) {
    if (document_.nodes_.size() + 1 == max_values) return stop(Status::too_many_values);
    node.key = std::exchange(key_, {});
    document_.nodes_.push_back(node);
    return true;
  }

  bool open(Kind kind) {
    if (open_.size() == max_depth) return stop(Status::too_deep);
    open_.push_back(document_.nodes_.size());
    return add({.kind = kind});
  }

  bool close() {
    document_.nodes_[open_.back()].size =
        static_cast<std::uint32_t>(document_.nodes_.size() - open_.back());
    open_.pop_back();
    return true;
  }

  bool stop(Status status) {
    status_ = status;
    return false;
  }

  Document& document_;
  std::vector<std::size_t> open_;
  Node::Text key_;
  Status status_ = Status::complete;
};

Document::Status Document::parse(std::string_view text) {
  nodes_.clear();
  strings_.clear();
  const char* at = text.data();
  const char* end = at + text.size();
  const ClassicLocale locale;
  Builder builder(*this);
  nlohmann::json::sax_parse(Cursor{&at}, Cursor{&end}, &builder,
                            nlohmann::json::input_format_t::json, /*strict=*/false);
  if (builder.status() != Status::broken) stopped_at_ = at - text.data();
  return builder.status();
}

const Node* Document::member(const Node& object, std::string_view key) const {
  const Node* const end = &object + object.size;
  for (const Node* child = &object + 1; child != end; child += child->size) {
    if (child->key.length == key.size() && text(child->key) == key) return child;
  }
  return nullptr;
}

std::string Document::path(const Node& from, const Node& to) const {
  constexpr std::size_t longest_key = 60;
  std::string out;
  for (const Node* parent = &from; parent != &to;) {
    const Node* child = parent + 1;
    std::size_t index = 0;
    for (; child + child->size <= &to; child += child->size) ++index;
    const std::string key(text(child->key).substr(0, longest_key));
    if (parent->kind == Kind::array) {
      out += "[" + std::to_string(index) + "]";
    } else if (key.find_first_of(". ") != std::string::npos) {
      out += "[\"" + key + "\"]";
    } else if (!key.empty()) {
      out += (out.empty() ? "" : ".") + key;
    }
    parent = child;
  }
  return out;
}

}  // namespace gpuprobe::json
