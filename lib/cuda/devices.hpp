// What the driver says about a card, without a context.
#pragma once

#include <cuda_runtime_api.h>

#include <gpuprobe/device.hpp>

#include "cuda/driver.hpp"
#include "cuda/nvml.hpp"

namespace gpuprobe::cuda {

// Throws Error(invalid_device) unless there is such a card.
void require_device(const Driver& driver, int ordinal);

// Zero where the driver has no answer.
int attribute(cudaDeviceAttr which, int ordinal);

std::string device_uuid(const Driver& driver, int ordinal);
DeviceInfo read_device(const Driver& driver, const Nvml& nvml, int ordinal);
DeviceStatus read_status(const Driver& driver, const Nvml& nvml, int ordinal, bool we_have_context);

}  // namespace gpuprobe::cuda
