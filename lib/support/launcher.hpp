// What a process learns from the environment that its launcher gave it.
#pragma once

#include <charconv>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <utility>

namespace gpuprobe {

// Set by `gpuprobe trace`: where to leave reports, the nanosecond of the epoch to trace from, and
// whether to take counters.
inline constexpr const char* trace_folder_variable = "GPUPROBE_TRACE_FOLDER";
inline constexpr const char* trace_from_variable = "GPUPROBE_TRACE_FROM";
inline constexpr const char* trace_counters_variable = "GPUPROBE_TRACE_COUNTERS";

// This process's rank under torchrun, mpirun or srun, if there are several. The first of these may
// have been started by a later one.
inline std::optional<int> launcher_rank() {
  const auto number = [](const char* name) {
    const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
    int value = -1;
    if (text != nullptr) std::from_chars(text, text + std::strlen(text), value);
    return value;
  };
  for (const auto& [rank, size] : {std::pair("RANK", "WORLD_SIZE"),
                                   {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                   {"PMI_RANK", "PMI_SIZE"},
                                   {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}) {
    if (number(rank) >= 0 && number(size) > 1) return number(rank);
  }
  return std::nullopt;
}

}  // namespace gpuprobe
