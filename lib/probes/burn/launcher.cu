#include <algorithm>

#include "probes/burn/launcher.hpp"
#include "probes/burn/operands.hpp"

namespace gpuprobe::burn {
namespace {

// Of one result, in 10^12 operations or 10^9 bytes.
double work_in_result(Load load) {
  if (is_memory(load)) return 8e-9;  // read, and written again
  if (load == Load::special) return 1e-12;
  return 2e-12 * (operand_bits(load) == 0 ? 1 : products * 256 / operand_bits(load));
}

}  // namespace

Launcher::Launcher(Gpu& gpu, const Plan& plan)
    : gpu_(gpu), flip_(plan.flip), on_card_(gpu.allocate(sizeof(Outcome))) {
  load_arithmetic(gpu);
  load_memory(gpu);
  take_memory(plan);
  gpu.wait();
}

Piece Launcher::allocate(std::size_t bytes, std::size_t offset) {
  const Piece piece{buffers_.emplace_back(gpu_.allocate(bytes)).data(), bytes, offset};
  launch_march(gpu_, piece, {gpu_.facts().seed}, on_card_.data<Outcome>());
  return piece;
}

void Launcher::take_memory(const Plan& plan) {
  const auto wanted = [&plan](Load load) {
    return std::any_of(plan.turns.begin(), plan.turns.end(),
                       [load](const Turn& turn) { return turn.load == load; });
  };
  const auto at_most = [](std::size_t bytes, std::size_t room) {
    return round_down(std::min(bytes, room), Piece::tile_bytes);
  };
  const std::size_t l2_bytes = at_most(plan.l2_bytes, gpu_.memory().available() / 4);
  if (wanted(Load::l2) && l2_bytes > 0) l2_ = allocate(l2_bytes, 0);

  // A launch for each piece; any card goes through one in a few milliseconds.
  const std::size_t longest = round_up(gpu_.facts().dram_bytes_in(1000), 32 * mib);
  std::size_t total = 0;
  while (wanted(Load::dram)) {
    gpu_.pacer().checkpoint();
    const std::size_t bytes = at_most(longest, gpu_.memory().available());
    if (bytes == 0) break;
    const Clock::time_point began = Clock::now();
    dram_.push_back(allocate(bytes, total));
    total += bytes;
    // Returning it takes the driver about as long again, and then it is wiped.
    gpu_.pacer().reserve(Clock::now() - began + gpu_.memory().wiping_time(bytes));
  }
}

bool Launcher::has_memory_for(Load load) const {
  return load == Load::dram ? !dram_.empty() : load != Load::l2 || l2_.has_value();
}

std::size_t Launcher::checked_dram_bytes() const {
  std::size_t bytes = 0;
  // The first pass that reads goes down.
  for (std::size_t i = 0; i < std::min(marched_, dram_.size()); ++i) {
    bytes += dram_[dram_.size() - 1 - i].bytes;
  }
  return bytes;
}

void Launcher::flip_in_memory(Load load) {
  for (const Piece& piece : load == Load::l2 ? std::vector{*l2_} : dram_) {
    if (flip_.address < piece.offset || flip_.address >= piece.offset + piece.bytes) continue;
    std::byte* const place = piece.data + (flip_.address - piece.offset);
    u32 word = 0;
    gpu_.download(&word, place, sizeof word);
    word ^= flip_.bits;
    gpu_.upload(place, &word, sizeof word);
    gpu_.wait();
  }
}

// Goes on where the last call ended, and gives the bytes.
u64 Launcher::march_through_dram(u32 pieces) {
  u64 bytes = 0;
  for (u32 n = 0; n < pieces; ++n, ++marched_) {
    const auto pass = static_cast<u32>(1 + marched_ / dram_.size());
    const std::size_t i = marched_ % dram_.size();
    const Piece& piece = dram_[pass % 2 == 0 ? i : dram_.size() - 1 - i];
    launch_march(gpu_, piece, {gpu_.facts().seed, pass}, on_card_.data<Outcome>());
    bytes += piece.bytes;
  }
  return bytes;
}

void Launcher::start(Load load, double seconds) {
  const DeviceInfo& device = gpu_.device();
  Outcome* const outcome = on_card_.data<Outcome>();
  Pace& pace = pace_of(load);
  const u32 passes = pace.passes == 0 ? 1 : next_passes(pace.passes, pace.seconds, seconds);
  if (flip_.bits != 0 && (load == Load::dram || load == Load::l2)) flip_in_memory(load);
  Work work{gpu_.facts().seed, pace.next_pass, passes, std::exchange(flip_, {})};
  pace.passes = passes;
  pace.next_pass += passes;

  gpu_.zero(outcome, sizeof(Outcome));
  cuda::check(cudaEventRecord(began_.get(), gpu_.stream()), "timing a load");
  u64 words = 0;
  if (load == Load::dram) {
    words = march_through_dram(passes) / 4;
  } else if (load == Load::l2) {
    launch_march(gpu_, *l2_, work, outcome);
    words = l2_->bytes / 4 * passes;
  } else if (load == Load::shared) {
    launch_shared(gpu_, work, outcome);
    words = shared_bytes(device) / 4 * device.sm_count * passes;
  } else {
    work.seed = kernels::scramble(work.seed) + ++launches_;
    launch_arithmetic(gpu_, kernel_of(load), work, outcome);
    words = u64{block_threads} * result_words(load) * device.sm_count * passes;
  }
  cuda::check(cudaEventRecord(ended_.get(), gpu_.stream()), "timing a load");
  running_ = {load, work, device.sm_count, load == Load::fp64 ? words / 2 : words};
}

Launches Launcher::finish() {
  gpu_.download(outcome_.get(), on_card_.data(), sizeof(Outcome));
  float milliseconds = 0;
  cuda::check(cudaEventElapsedTime(&milliseconds, began_.get(), ended_.get()), "timing a load");
  pace_of(running_.load).seconds = running_.seconds = milliseconds / 1e3;
  if (milliseconds >= 2) {  // else starting them is too much of it
    running_.speed = static_cast<double>(running_.checked) *
                     work_in_result(kernel_of(running_.load)) / running_.seconds;
  }
  return running_;
}

}  // namespace gpuprobe::burn
