// Writes JSON in the order given, with stored_number()'s digits and valid UTF-8.
#pragma once

#include <cstddef>
#include <cstdint>
#include <gpuprobe/report_io.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace gpuprobe::json {

class Writer {
 public:
  explicit Writer(JsonLayout layout) : layout_(layout) {}

  // A container opened as `one_line` keeps all that it holds on one line.
  void open_object(JsonLayout layout = JsonLayout::indented) { open('{', '}', layout); }
  void open_array(JsonLayout layout = JsonLayout::indented) { open('[', ']', layout); }
  void close();

  Writer& key(std::string_view name);
  void string(std::string_view value);
  void number(double value);  // null if it is not finite
  void integer(std::int64_t value) { literal(std::to_string(value)); }
  void count(std::uint64_t value) { literal(std::to_string(value)); }
  void boolean(bool value) { literal(value ? "true" : "false"); }
  void report(const Report& report);

  // The text, with a final newline.
  [[nodiscard]] std::string finish() const { return out_ + '\n'; }

 private:
  struct Container {
    char closer;
    bool one_line;
    bool empty;
  };

  void open(char opener, char closer, JsonLayout layout);
  void literal(std::string_view token);
  void new_line();

  JsonLayout layout_;
  std::string out_;
  std::vector<Container> open_;
  bool after_key_ = false;
};

}  // namespace gpuprobe::json
