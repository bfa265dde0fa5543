// The few constants and the one struct below are NVML's stable binary interface. They are declared
// here because some toolkits ship without nvml.h.
#include "cuda/nvml.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace gpuprobe::cuda {
namespace {

struct ProcessInfo {
  unsigned pid;
  unsigned long long used_memory;
  unsigned gpu_instance;
  unsigned compute_instance;
};

struct ThrottleBits {
  std::uint64_t mask;
  const char* code;
};

constexpr std::array<ThrottleBits, 4> throttle_bits = {{{0x04, throttle::power_cap},
                                                        {0x20 | 0x40, throttle::thermal},
                                                        {0x80, throttle::power_brake},
                                                        {0x08, throttle::hardware}}};
constexpr int gpu_sensor = 0;
constexpr int uncorrected_errors = 1;
constexpr int volatile_counter = 0;

std::optional<double> watts(std::optional<unsigned> milliwatts) {
  if (!milliwatts) return std::nullopt;
  return *milliwatts / 1e3;
}

}  // namespace

template <class... Arguments>
bool Nvml::call(const char* name, Arguments... arguments) const {
  if (library_ == nullptr) return false;
  auto* function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library_, name));
  return function != nullptr && function(arguments...) == 0;
}

template <class Value, class... Arguments>
std::optional<Value> Nvml::query(const char* name, Arguments... arguments) const {
  Value value{};
  if (device_ == nullptr || !call(name, device_, arguments..., &value)) return std::nullopt;
  return value;
}

// NVML keeps memory and threads from its first start, so it is never unloaded.
Nvml::Nvml(const std::string& uuid)
    : library_(dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE)) {
  if (library_ != nullptr && !call("nvmlInit_v2")) {
    dlclose(library_);
    library_ = nullptr;
  }
  if (!call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &device_)) device_ = nullptr;
}

Nvml::~Nvml() {
  if (library_ == nullptr) return;
  call("nvmlShutdown");
  dlclose(library_);
}

std::string Nvml::driver_version() const {
  std::array<char, 96> text{};
  const auto length = static_cast<unsigned>(text.size() - 1);
  return call("nvmlSystemGetDriverVersion", text.data(), length) ? text.data() : "";
}

std::optional<double> Nvml::power_limit_watts() const {
  return watts(query<unsigned>("nvmlDeviceGetEnforcedPowerLimit"));
}

std::optional<std::vector<std::string>> Nvml::throttle_reasons() const {
  auto bits = query<std::uint64_t>("nvmlDeviceGetCurrentClocksEventReasons");
  if (!bits) bits = query<std::uint64_t>("nvmlDeviceGetCurrentClocksThrottleReasons");
  if (!bits) return std::nullopt;
  std::vector<std::string> codes;
  for (const ThrottleBits& known : throttle_bits) {
    if ((*bits & known.mask) != 0) codes.emplace_back(known.code);
  }
  return codes;
}

std::optional<int> Nvml::other_processes(bool we_have_context) const {
  std::vector<ProcessInfo> processes(512);
  auto count = static_cast<unsigned>(processes.size());
  if (device_ == nullptr ||
      !call("nvmlDeviceGetComputeRunningProcesses_v3", device_, &count, processes.data())) {
    return std::nullopt;
  }
  processes.resize(count);
  const auto us = static_cast<unsigned>(getpid());
  const auto ours = std::count_if(processes.begin(), processes.end(),
                                  [us](const ProcessInfo& process) { return process.pid == us; });
  const int own_entries = std::max(static_cast<int>(ours), we_have_context ? 1 : 0);
  return std::max(0, static_cast<int>(count) - own_entries);
}

DeviceStatus Nvml::link_limits() const {
  DeviceStatus status;
  status.pcie_max_generation = query<int>("nvmlDeviceGetMaxPcieLinkGeneration");
  status.pcie_max_width = query<int>("nvmlDeviceGetMaxPcieLinkWidth");
  return status;
}

DeviceStatus Nvml::status(bool we_have_context) const {
  DeviceStatus status = link_limits();
  status.other_processes = other_processes(we_have_context);
  status.throttle_reasons = throttle_reasons();
  status.temperature_celsius = query<unsigned>("nvmlDeviceGetTemperature", gpu_sensor);
  status.power_watts = watts(query<unsigned>("nvmlDeviceGetPowerUsage"));
  status.pcie_generation = query<int>("nvmlDeviceGetCurrPcieLinkGeneration");
  status.pcie_width = query<int>("nvmlDeviceGetCurrPcieLinkWidth");
  status.uncorrected_ecc_errors =
      query<std::uint64_t>("nvmlDeviceGetTotalEccErrors", uncorrected_errors, volatile_counter);
  return status;
}

}  // namespace gpuprobe::cuda
