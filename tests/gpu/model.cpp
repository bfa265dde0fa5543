#include <unistd.h>

#include <filesystem>

#include "gpu_test.hpp"

namespace gpuprobe::test {

TEST_CASE("A live profile answers every question, and is then read from its file", "[figures]") {
  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("gpuprobe-model-" + std::to_string(getpid()));
  const std::string path = folder / "card.json";
  Session& session = shared_session();

  const Report cut_short =
      load_or_profile(session, path, {.time_budget = std::chrono::milliseconds{5}});
  CHECK_FALSE(cut_short.skipped.empty());
  CHECK_FALSE(std::filesystem::exists(path));

  const Report measured = load_or_profile(session, path);
  CHECK(to_json(load_or_profile(session, path, {.mode = Mode::quick})) == to_json(measured));
  std::filesystem::remove_all(folder);

  const CostModel model(measured);
  constexpr std::size_t bytes = std::size_t{4} << 30;
  const KernelPrediction read = model.predict_kernel({.bytes_read = bytes});
  CHECK(read.bound == Bound::dram);
  CHECK(bytes / read.microseconds.value_or(1) / 1e3 ==
        Approx(value_of(model.dram_read)).epsilon(0.01));
  CHECK(model.predict_kernel({.bytes_read = 4096}).bound == Bound::launch);
  CHECK(model.predict_kernel({.bytes_read = bytes, .footprint = model.device.l2_bytes / 4}).bound ==
        Bound::cache);
  CHECK(model.predict_kernel({.operations = 1e12}).bound == Bound::arithmetic);
  CHECK(model.predict_transfer({bytes}).microseconds > read.microseconds);
  CHECK(model.predict_steps({1000, 1, 8}).microseconds.size() >= 3);
}

}  // namespace gpuprobe::test
