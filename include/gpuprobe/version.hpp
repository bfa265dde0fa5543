/// @file
/// The version of the library that is loaded.
#pragma once

#include <gpuprobe/export.h>

/// Measures what an NVIDIA GPU really does.
namespace gpuprobe {

/// The loaded library's version, such as "1.0.0". Needs no GPU.
GPUPROBE_API const char* version() noexcept;

}  // namespace gpuprobe
