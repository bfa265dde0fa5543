// The values that GridBarrier's reductions give. grid_barrier_header.cu tests what they order.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "grid_barrier_support.cuh"

using namespace gpuprobe;
using namespace gpuprobe::test;

namespace {

template <class T>
struct Results {
  T sum;
  T max;
  T min;

  bool operator==(const Results& other) const {
    return sum == other.sum && max == other.max && min == other.min;
  }
};

// The seed decides which blocks come late.
template <class T>
__global__ void __launch_bounds__(1024)
    reduce_all(GridBarrier barrier, const T* values, unsigned seed, Results<T>* results) {
  const unsigned own = thread_in_grid();
  __nanosleep(mix(seed, own / volume(blockDim)) % 4096);
  results[own].sum = barrier.sync_sum(values[own]);
  results[own].max = barrier.sync_max(values[own]);
  results[own].min = barrier.sync_min(values[own]);
}

// Checks that all threads got the same.
template <class T>
Results<T> reduced(GridBarrier barrier, const Shape& shape, const std::vector<T>& values,
                   unsigned seed = 0) {
  const std::size_t count = values.size();
  const auto input = device_zeros<T>(count);
  const auto output = device_zeros<Results<T>>(count);
  REQUIRE(cudaMemcpy(input.get(), values.data(), count * sizeof(T), cudaMemcpyHostToDevice) ==
          cudaSuccess);
  launch_co_resident(reduce_all<T>, shape.grid, shape.block, 0, nullptr, barrier, input.get(), seed,
                     output.get());
  const std::vector<Results<T>> all = read(output, count);
  const auto agrees = [&](Results<T> one) {
    if (std::isnan(one.sum) && std::isnan(all[0].sum)) return one.max == all[0].max;
    return one == all[0];
  };
  CHECK(std::all_of(all.begin(), all.end(), agrees));
  return all[0];
}

template <class T, class Make>
std::vector<T> values_for(const Shape& shape, Make make) {
  std::vector<T> values(volume(shape.grid) * volume(shape.block));
  for (unsigned i = 0; i < values.size(); ++i) values[i] = make(mix(i, 7));
  return values;
}

// Whole numbers of one sign, so that every sum is exact and a stray zero shows. The extremes are in
// the first and the last thread.
template <class T>
void check_exact(GridBarrier barrier, T unit) {
  for (const Shape& shape : shapes(reduce_all<T>)) {
    std::vector<T> values = values_for<T>(shape, [=](unsigned x) { return unit * T(2 + x % 16); });
    values.front() = unit;
    values.back() = unit * 20;
    CAPTURE(volume(shape.grid), volume(shape.block), unit);
    const Results<T> results = reduced(barrier, shape, values);
    CHECK(results.sum == std::accumulate(values.begin(), values.end(), T{}));
    CHECK(results.max == *std::max_element(values.begin(), values.end()));
    CHECK(results.min == *std::min_element(values.begin(), values.end()));
  }
}

template <class T>
__global__ void reduce_often(GridBarrier barrier, T value, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    value = barrier.sync_max(value);
    if (round % 3 == 0) barrier.sync();
  }
}

}  // namespace

TEST_CASE("every thread gets the sum, the maximum and the minimum", "[barrier]") {
  const GridBarrierState state;
  check_exact(state.barrier(), -1);
  check_exact(state.barrier(), 0x100000003ULL);
  check_exact(state.barrier(), 1.0F);
  check_exact(state.barrier(), -4294967297.0 / 1024);
}

TEST_CASE("a floating-point sum does not depend on which block comes first", "[barrier]") {
  const GridBarrierState state;
  for (const Shape& shape : shapes(reduce_all<float>)) {
    const auto values = values_for<float>(shape, [](unsigned x) { return 1e3F / (1 + x % 9973); });
    const float sum = reduced(state.barrier(), shape, values).sum;
    CHECK(std::abs(sum / std::accumulate(values.begin(), values.end(), 0.0) - 1) < 1e-5);
    for (const unsigned seed : {1, 2, 3}) {
      CHECK(reduced(state.barrier(), shape, values, seed).sum == sum);
    }
  }
}

TEST_CASE("a NaN spoils the sum, but not the maximum or the minimum", "[barrier]") {
  const GridBarrierState state;
  for (const Shape& shape : {Shape{9, 64}, Shape{9, 7}}) {
    auto values =
        values_for<float>(shape, [](unsigned) { return std::numeric_limits<float>::quiet_NaN(); });
    values[20] = -3;
    values[50] = -2;
    const Results<float> results = reduced(state.barrier(), shape, values);
    CHECK(std::isnan(results.sum));
    CHECK(results.max == -2);
    CHECK(results.min == -3);
  }
}

// A reader would take an old total for a new one only in a rare race, so this looks at the state.
TEST_CASE("no word keeps a round's number until that number recurs", "[barrier]") {
  using detail::grid_barrier::Cell;
  using detail::grid_barrier::round_step;
  constexpr unsigned period = ~0U / round_step + 1;
  constexpr std::size_t count = GridBarrier::state_bytes / sizeof(Cell);
  const auto state = device_zeros<Cell>(count);
  unsigned rounds = 0;
  const auto check_after = [&](auto value, int blocks, int more) {
    launch_co_resident(reduce_often<decltype(value)>, blocks, 64, 0, nullptr,
                       GridBarrier(state.get()), value, more);
    rounds += more;
    const std::vector<Cell> cells = read(state, count);
    unsigned oldest = 0;
    for (unsigned i = 0; i < detail::grid_barrier::tagged_words; ++i) {
      for (const auto& buffer : cells[i / Cell::words].tagged) {
        const auto tag = static_cast<unsigned>(buffer[i % Cell::words] >> 32);
        oldest = std::max(oldest, (rounds - tag / round_step) % period);
      }
    }
    CAPTURE(blocks, rounds);
    CHECK(oldest <= period / 2);
  };
  check_after(1.0, 12, 3001);
  check_after(1.0F, 12, 3001);  // leaves half of those words unused
  check_after(1.0F, 2, 3001);
}

TEST_CASE("a state may start at any multiple of 4 bytes, and is not overrun", "[barrier]") {
  constexpr std::size_t margin = 256;
  constexpr std::size_t bytes = GridBarrier::state_bytes + 2 * margin;
  for (const std::size_t offset : {margin - 4, margin + 4}) {
    const auto memory = device_zeros<char>(bytes);
    check_exact(GridBarrier(memory.get() + offset), 0x100000003ULL);
    std::vector<char> outside = read(memory, bytes);
    outside.erase(outside.begin() + offset, outside.begin() + offset + GridBarrier::state_bytes);
    CHECK(outside == std::vector<char>(2 * margin));
  }
}
