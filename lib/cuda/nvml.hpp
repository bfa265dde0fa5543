// NVML, loaded at run time. It may be missing, and so may any answer.
#pragma once

#include <gpuprobe/device.hpp>
#include <optional>
#include <string>
#include <vector>

namespace gpuprobe::cuda {

class Nvml {
 public:
  // Finds the card by UUID, since NVML numbers the cards differently from CUDA.
  explicit Nvml(const std::string& uuid);
  ~Nvml();
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;

  [[nodiscard]] std::string driver_version() const;
  [[nodiscard]] std::optional<double> power_limit_watts() const;
  [[nodiscard]] std::optional<std::vector<std::string>> throttle_reasons() const;

  // Fills only the fields of the PCIe link's ceiling, which are quick to read.
  [[nodiscard]] DeviceStatus link_limits() const;

  // `we_have_context` tells our own entry from the others in a container, where NVML's process
  // numbers are the host's.
  [[nodiscard]] DeviceStatus status(bool we_have_context) const;

 private:
  template <class... Arguments>
  bool call(const char* name, Arguments... arguments) const;
  template <class Value, class... Arguments>
  std::optional<Value> query(const char* name, Arguments... arguments) const;
  [[nodiscard]] std::optional<int> other_processes(bool we_have_context) const;

  void* library_ = nullptr;
  void* device_ = nullptr;
};

}  // namespace gpuprobe::cuda
