// Where, when and by which release a report is made.
#pragma once

#include <gpuprobe/report.hpp>

namespace gpuprobe {

// The host's name, the time now and the library's version; all else unknown.
Environment here_and_now();

}  // namespace gpuprobe
