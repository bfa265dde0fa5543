#include "cuda/slabs.hpp"

#include <algorithm>
#include <array>
#include <random>

#include "support/catch.hpp"

using gpuprobe::cuda::Slabs;

TEST_CASE("buffers stack in the first slab with room") {
  std::array<std::byte, 300> memory{};
  Slabs slabs;
  CHECK(slabs.take(1) == nullptr);
  slabs.add(memory.data(), 100);
  slabs.add(&memory[100], 200);
  CHECK(slabs.take(60) == memory.data());
  CHECK(slabs.take(60) == &memory[100]);
  CHECK(slabs.take(40) == &memory[60]);
  CHECK(slabs.largest_room().bytes == 140);
  CHECK(slabs.take(141) == nullptr);
  CHECK(slabs.total_bytes() == 300);
}

TEST_CASE("a hole comes back with what lies above it, and then the slab") {
  std::array<std::byte, 100> memory{};
  Slabs slabs;
  slabs.add(memory.data(), memory.size());
  std::byte* const lower = slabs.take(50);
  std::byte* const upper = slabs.take(30);
  slabs.give_back(lower);
  CHECK(slabs.largest_room().bytes == 20);
  CHECK(slabs.empty_bytes() == 0);
  CHECK_FALSE(slabs.remove_empty());
  slabs.give_back(upper);
  CHECK(slabs.largest_room().bytes == 100);
  CHECK(slabs.empty_bytes() == 100);
  const gpuprobe::DeviceSpan empty = slabs.remove_empty().value_or(gpuprobe::DeviceSpan{});
  CHECK(empty.data == memory.data());
  CHECK(empty.bytes == 100);
  CHECK(slabs.total_bytes() == 0);
}

TEST_CASE("live buffers never overlap or leave their slab, in any order of returning") {
  std::mt19937 random(GENERATE(1U, 2U, 3U));
  std::vector<std::byte> memory(3000);
  Slabs slabs;
  slabs.add(memory.data(), 1000);
  slabs.add(&memory[2000], 1000);
  std::fill_n(&memory[1000], 1000, std::byte{1});
  std::vector<std::pair<std::byte*, std::size_t>> live;
  for (int step = 0; step < 2000; ++step) {
    const std::size_t bytes = 1 + random() % 300;
    const bool fits = slabs.largest_room().bytes >= bytes;
    std::byte* const data = slabs.take(bytes);
    REQUIRE((data != nullptr) == fits);
    if (fits) {
      REQUIRE(data + bytes <= memory.data() + memory.size());
      REQUIRE(std::count(data, data + bytes, std::byte{1}) == 0);
      std::fill_n(data, bytes, std::byte{1});
      live.emplace_back(data, bytes);
    }
    if (fits && random() % 2 == 0) continue;
    std::swap(live[random() % live.size()], live.back());
    std::fill_n(live.back().first, live.back().second, std::byte{0});
    slabs.give_back(live.back().first);
    live.pop_back();
  }
}
