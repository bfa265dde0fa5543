#include "trace/counters.hpp"

#include <algorithm>
#include <cmath>
#include <gpuprobe/error.hpp>
#include <map>
#include <memory>
#include <string_view>
#include <utility>

#include "cuda/cupti.hpp"
#include "cuda/cupti_counters.hpp"
#include "trace/recorder.hpp"

namespace gpuprobe::tracing {
namespace {

// Calls a function whose parameters are all words, and returns them with its answers filled in.
template <class... Arguments>
auto ask_cupti(const char* name, Arguments... arguments) {
  const auto word = []<class T>(T value) {
    if constexpr (std::is_pointer_v<T>) {
      return reinterpret_cast<std::uintptr_t>(value);
    } else {
      return static_cast<std::uintptr_t>(value);
    }
  };
  cupti::Words<sizeof...(Arguments)> parameters{.words = {word(arguments)...}};
  cupti::Library::get().call(name, &parameters);
  return std::to_array(parameters.words);
}

constexpr int answer = 0;  // a word that CUPTI fills in

// Some metrics, and how one chip collects them.
struct MetricSet {
  std::vector<std::string> names;
  std::vector<std::size_t> counters;  // of each
  // If not zero, DRAM's metrics are in percent of so many bytes a cycle, and the last is its
  // cycles.
  double dram_width = 0;
  std::vector<const char*> pointers;
  std::uintptr_t host = 0;
  std::vector<std::uint8_t> config;

  // A counter that has several metrics is the greatest of them.
  [[nodiscard]] Counts evaluate(const std::vector<std::uint8_t>& image, std::size_t index) const {
    std::vector<double> values(names.size());
    ask_cupti("cuptiProfilerHostEvaluateToGpuValues", host, image.data(), image.size(), index,
              pointers.data(), pointers.size(), values.data());
    Counts counts;
    counts.fill(std::nan(""));
    for (std::size_t i = 0; i < counters.size(); ++i) {
      double& count = counts[counters[i]];
      count = std::fmax(count, values[i] / (is_share(counters[i]) ? 100 : 1));
    }
    if (dram_width > 0) {
      for (const Counter way : {dram_read, dram_written})
        counts[way] *= dram_width * values.back() / 100;
    }
    return counts;
  }
};

MetricSet metrics_of(const DeviceInfo& device, std::string_view chip, bool sampled) {
  const std::string share = ".avg.pct_of_peak_sustained_elapsed";
  MetricSet set;
  const auto add = [&](std::size_t counter, std::initializer_list<std::string> names) {
    for (const std::string& name : names) {
      set.counters.push_back(counter);
      set.names.push_back(name + (!is_share(counter)       ? ".sum"
                                  : counter >= first_stall ? "_per_warp_active.pct"
                                                           : share));
    }
  };
  const std::string dram = chip.starts_with("GB2") ? "dram__bytes_op_" : "dram__bytes_";
  add(dram_read, {dram + "read"});
  add(dram_written, {dram + "write"});
  if (sampled) {
    if (!chip.starts_with("TU")) add(tensor_share, {"sm__pipe_tensor_cycles_active_realtime"});
    add(issue_share, {"sm__inst_executed_realtime"});
    // Before CUDA 12.9 the bytes themselves cannot be sampled.
    if (cupti::Library::get().version() < 28) {
      set.names[dram_read] = "dram__read_throughput" + share;
      set.names[dram_written] = "dram__write_throughput" + share;
      set.names.emplace_back("dram__cycles_elapsed.avg");
      set.dram_width = 2.0 * device.memory_bus_bits.value_or(0) / 8;
      if (set.dram_width == 0) throw Error(ErrorCode::no_tracing, "the width of DRAM is unknown");
    }
    return set;
  }
  add(tensor_share, {"sm__pipe_tensor_cycles_active"});
  add(issue_share, {"sm__issue_active"});
  add(bank_conflicts, {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared"});
  add(load_sectors, {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld"});
  add(load_requests, {"l1tex__t_requests_pipe_lsu_mem_global_op_ld"});
  // The parts of sm__throughput and l1tex__throughput that limit kernels. All take twice the
  // passes.
  add(first_unit,
      {"sm__issue_active", "sm__pipe_tensor_cycles_active", "sm__pipe_alu_cycles_active",
       "sm__pipe_fma_cycles_active", "sm__pipe_fp64_cycles_active", "sm__inst_executed_pipe_xu"});
  add(first_unit + 1, {"sm__inst_executed_pipe_lsu", "l1tex__data_pipe_lsu_wavefronts",
                       "l1tex__lsu_writeback_active", "l1tex__m_l1tex2xbar_req_cycles_active"});
  add(first_unit + 2, {"lts__throughput"});
  add(first_unit + 3, {"dram__throughput"});
  for (std::size_t i = 0; i < stall_names.size(); ++i)
    add(first_stall + i, {std::string("smsp__warp_issue_stalled_") + stall_names[i]});
  return set;
}

// Making one takes a fifth of a second, so it is kept. Only one thread traces at a time.
const MetricSet& metric_set(const DeviceInfo& device, bool sampled) {
  static auto* const sets = new std::map<std::pair<int, bool>, MetricSet>;
  if (const auto found = sets->find({device.ordinal, sampled}); found != sets->end())
    return found->second;
  const auto chip = ask_cupti("cuptiDeviceGetChipName", device.ordinal, answer)[1];
  MetricSet set = metrics_of(device, reinterpret_cast<const char*>(chip), sampled);
  for (const std::string& name : set.names) set.pointers.push_back(name.c_str());
  set.host = ask_cupti("cuptiProfilerHostInitialize", sampled, chip, 0, answer)[3];
  ask_cupti("cuptiProfilerHostConfigAddMetrics", set.host, set.pointers.data(), set.names.size());
  set.config.resize(ask_cupti("cuptiProfilerHostGetConfigImageSize", set.host, answer)[1]);
  ask_cupti("cuptiProfilerHostGetConfigImage", set.host, set.config.size(), set.config.data());
  return (*sets)[{device.ordinal, sampled}] = std::move(set);
}

constexpr Time least_interval = 3000;
constexpr Time most_samples = 10'000;
constexpr Time time_to_stop = 3'000'000;

void start_profiler() {
  // That of CUDA 12.6 has the functions, but counts too little of DRAM on a card with unused
  // channels.
  if (cupti::Library::get().version() < 26)
    throw Error(ErrorCode::no_tracing, "they need the CUPTI of CUDA 12.8 or later");
  cupti::NoParameters none;
  cupti::Library::get().call("cuptiProfilerInitialize", &none);
}

void release_counters(const char* function, std::uintptr_t object) {
  cupti::Words<1> parameters{.words = {object}};
  cupti::Library::get().attempt(function, &parameters);
}

}  // namespace

CounterSampler::CounterSampler(const DeviceInfo& device, Time duration)
    : device_(device),
      interval_(std::max(least_interval, duration / most_samples)),
      duration_(duration) {
  // On 132 SMs a sample takes more than 8 KiB, and less than 11.
  const std::size_t bytes_of_a_sample = std::max(96 * device.sm_count, 8192);
  const auto samples = static_cast<std::size_t>((duration + time_to_stop) / interval_);
  // Turing and the A100 count their system clock instead, which stays under 2 GHz.
  const bool by_time = device.compute_capability > 80;

  start_profiler();
  const MetricSet& set = metric_set(device_, true);
  sampler_ = ask_cupti("cuptiPmSamplingEnable", device_.ordinal, answer)[1];
  try {
    cupti::SamplingConfig config{
        .sampler = sampler_,
        .config_size = set.config.size(),
        .config = set.config.data(),
        .buffer_bytes = (samples * bytes_of_a_sample / (1 << 20) + 1) << 20,
        .interval = static_cast<std::uint64_t>(interval_ * (by_time ? 1 : 2)),
        .by_time = by_time ? 1 : 0};
    cupti::Library::get().call("cuptiPmSamplingSetConfig", &config);
  } catch (...) {
    release_counters("cuptiPmSamplingDisable", sampler_);
    throw;
  }
}

void CounterSampler::start() {
  began_ = now();
  ask_cupti("cuptiPmSamplingStart", sampler_);
  // If the card's buffer overflows, all samples are lost.
  stopped_ = std::async(std::launch::async, [this, ended = ended_.get_future()] {
    if (ended.wait_for(std::chrono::nanoseconds(duration_)) == std::future_status::ready)
      return false;
    release_counters("cuptiPmSamplingStop", sampler_);
    return true;
  });
}

void CounterSampler::stop_sampling() {
  if (!stopped_.valid()) return;
  ended_.set_value();
  if (!stopped_.get()) release_counters("cuptiPmSamplingStop", sampler_);
}

CounterSampler::~CounterSampler() {
  stop_sampling();
  if (sampler_ != 0) release_counters("cuptiPmSamplingDisable", sampler_);
}

std::vector<Sample> CounterSampler::stop() {
  stop_sampling();
  const MetricSet& set = metric_set(device_, true);
  const Time room = std::min(now() - began_, duration_ + time_to_stop) / interval_ + 2;
  std::vector<std::uint8_t> image(ask_cupti("cuptiPmSamplingGetCounterDataSize", sampler_,
                                            set.pointers.data(), set.names.size(), room,
                                            answer)[4]);
  ask_cupti("cuptiPmSamplingCounterDataImageInitialize", sampler_, image.size(), image.data());
  cupti::SamplingDecode decode{
      .sampler = sampler_, .image = image.data(), .image_size = image.size()};
  // It fails where the room ran out, and then gives no samples.
  cupti::Library::get().attempt("cuptiPmSamplingDecodeData", &decode);
  const std::size_t count = ask_cupti("cuptiPmSamplingGetCounterDataInfo", image.data(),
                                      image.size(), answer, answer, answer)[4];
  std::vector<Sample> samples;
  // The first has no true start.
  for (std::size_t i = 1; i < count; ++i) {
    const auto times = ask_cupti("cuptiPmSamplingCounterDataGetSampleInfo", sampler_, image.data(),
                                 image.size(), i, answer, answer);
    samples.push_back({static_cast<Time>(times[4]), static_cast<Time>(times[5])});
  }
  // The driver takes as long to release the counters as the host does for the rest.
  const auto released = std::async(std::launch::async, release_counters, "cuptiPmSamplingDisable",
                                   std::exchange(sampler_, 0));
  for (std::size_t i = 0; i < samples.size(); ++i)
    std::copy_n(set.evaluate(image, i + 1).begin(), sampled_count, samples[i].values.begin());
  return samples;
}

std::vector<Counts> count_kernels(const DeviceInfo& device, void* context, std::size_t kernels,
                                  const std::function<void()>& step) {
  constexpr int most_passes = 64;
  start_profiler();
  const MetricSet& set = metric_set(device, false);
  const std::uintptr_t profiler = ask_cupti("cuptiRangeProfilerEnable", context, answer)[1];
  const auto release = [](const std::uintptr_t* object) {
    release_counters("cuptiRangeProfilerStop", *object);
    release_counters("cuptiRangeProfilerDisable", *object);
  };
  const std::unique_ptr<const std::uintptr_t, decltype(release)> owner(&profiler);

  // One more shows whether the step launches more than it did.
  const std::size_t room = kernels + 1;
  std::vector<std::uint8_t> image(ask_cupti("cuptiRangeProfilerGetCounterDataSize", profiler,
                                            set.pointers.data(), set.names.size(), room, room,
                                            answer)[5]);
  ask_cupti("cuptiRangeProfilerCounterDataImageInitialize", profiler, image.size(), image.data());
  cupti::RangeConfig config{.profiler = profiler,
                            .config_size = set.config.size(),
                            .config = set.config.data(),
                            .image_size = image.size(),
                            .image = image.data(),
                            .most_ranges = room};
  cupti::Library::get().call("cuptiRangeProfilerSetConfig", &config);
  cupti::RangeStop stop{.profiler = profiler};
  for (int pass = 0; stop.finished == 0; ++pass) {
    if (pass == most_passes) throw Error(ErrorCode::no_tracing, "the counters' passes never ended");
    ask_cupti("cuptiRangeProfilerStart", profiler);
    step();
    cupti::Library::get().call("cuptiRangeProfilerStop", &stop);
  }
  ask_cupti("cuptiRangeProfilerDecodeData", profiler, answer);

  std::vector<Counts> counts(
      ask_cupti("cuptiRangeProfilerGetCounterDataInfo", image.data(), image.size(), answer)[2]);
  if (counts.empty())
    throw Error(ErrorCode::no_tracing,
                "CUPTI counted no kernel, as when it is older than the driver");
  for (std::size_t i = 0; i < counts.size(); ++i) counts[i] = set.evaluate(image, i);
  return counts;
}

}  // namespace gpuprobe::tracing
