// Holds a burn's memory, and turns "this load, for about so long" into launches.
#pragma once

#include "probes/burn/kernels.hpp"
#include "probes/burn/plan.hpp"

namespace gpuprobe::burn {

class Launcher {
 public:
  // Takes all the memory that the session may have, and writes the first pattern.
  Launcher(Gpu& gpu, const Plan& plan);

  [[nodiscard]] bool has_memory_for(Load load) const;

  // Enqueues the work, and returns at once.
  void start(Load load, double seconds);

  // Waits for it. Then outcome() is its own.
  Launches finish();
  [[nodiscard]] const Outcome& outcome() const { return *outcome_; }

  // The DRAM that has been read back at least once.
  [[nodiscard]] std::size_t checked_dram_bytes() const;

 private:
  // What the last launches of a load did, to size the next.
  struct Pace {
    u32 passes = 0;  // for DRAM, pieces
    double seconds = 0;
    u32 next_pass = 1;  // of the patterns
  };

  Piece allocate(std::size_t bytes, std::size_t offset);
  void take_memory(const Plan& plan);
  void flip_in_memory(Load load);
  u64 march_through_dram(u32 pieces);
  Pace& pace_of(Load load) { return paces_.at(static_cast<std::size_t>(kernel_of(load))); }

  Gpu& gpu_;
  Flip flip_;
  cuda::Buffer on_card_;
  std::unique_ptr<Outcome> outcome_ = std::make_unique<Outcome>();
  cuda::Event began_ = cuda::make_event();
  cuda::Event ended_ = cuda::make_event();
  std::vector<cuda::Buffer> buffers_;
  std::optional<Piece> l2_;
  std::vector<Piece> dram_;
  std::size_t marched_ = 0;  // pieces, since the first pattern was written
  std::array<Pace, loads.size()> paces_;
  u32 launches_ = 0;
  Launches running_;
};

}  // namespace gpuprobe::burn
