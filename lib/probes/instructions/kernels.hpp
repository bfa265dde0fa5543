// The instructions' kernels, as the host sees them.
#pragma once

#include <cstddef>

#include "measure/record.hpp"

namespace gpuprobe::instructions {

// A kernel runs its loop three times. The first warms the instruction cache. What the third takes
// longer than the second is the time of `timed_passes`, with no start or end in it.
inline constexpr int short_passes = 2;
inline constexpr int timed_passes = 8;
inline constexpr int all_passes = 1 + 2 * short_passes + timed_passes;

// One block. `independent` picks the loop with several chains. It leaves the second run's cycles in
// the record's `extra`, the third's in `cycles`, and thread 0's first result in `proof`.
using Kernel = void (*)(u32 ones, bool independent, SampleRecord* record);

// Loads the kernel of a row of the table. Null if it was compiled without its instruction.
Kernel load_kernel(std::size_t row);

}  // namespace gpuprobe::instructions
