// The attainable time of each row of a trace.
#pragma once

#include <functional>
#include <gpuprobe/trace_result.hpp>

namespace gpuprobe::model {

struct Pace {
  double microseconds = 0;
  Bound bound = Bound::dram;
};

// What a trace is held against.
struct CardPaces {
  // Of the best kernel for that work, in that state. Absent if unknown.
  std::function<std::optional<Pace>(const KernelWork&, Cache)> kernel;
  // GB/s from or to pinned memory. Absent if unknown.
  std::function<std::optional<double>(bool to_device)> host_link;

  // With that share of the data in L2. Since that share is an estimate, a kernel that took less
  // shows that more was there, as far as all of it, or that it found room there to leave its
  // writes.
  [[nodiscard]] std::optional<Pace> of(const KernelWork& work, double cached_share,
                                       double took) const;
};

// What the row's operator does in one call. The row must have work.
KernelWork work_of_one_pass(const KernelResult& row);

// Sets the rows' attainable and recoverable times, and puts those with the most to gain first.
void add_attainable_times(TraceResult& trace, const CardPaces& card);

}  // namespace gpuprobe::model
