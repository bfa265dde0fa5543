#include "start_line.hpp"

#include <future>

#include "child.hpp"
#include "support/catch.hpp"

using namespace gpuprobe::cli;
using namespace std::chrono_literals;

TEST_CASE("nobody starts until all have arrived, from a thread or from a child") {
  const std::atomic<bool> never = false;
  StartLine line(3);
  line.arrive(0);
  line.arrive(0);
  const auto in_a_child = [&] {
    line.arrive(1);
    return line.wait(1ms, never) ? "started" : "held";
  };
  CHECK(in_child(in_a_child, 1min) == "held");
  CHECK_FALSE(line.wait(1ms, never));
  CHECK_FALSE(line.wait(1h, std::atomic<bool>(true)));

  auto waiting = std::async(std::launch::async, [&] { return line.wait(1min, never); });
  line.arrive(2);
  CHECK(waiting.get());
}
