// How the model's enumerations are spelled on the command line and in JSON.
#pragma once

#include <array>
#include <gpuprobe/cost_model.hpp>

namespace gpuprobe::codes {

inline constexpr std::array timings = {"stream", "graph", "wait"};
inline constexpr std::array bounds = {"launch", "cache", "dram", "arithmetic"};
inline constexpr std::array directions = {"to_device", "from_device"};
inline constexpr std::array strategies = {"stream", "stream_pdl", "graph", "graph_pdl", "barrier"};
inline constexpr std::array arithmetics = {"fp32",        "fp64",        "fp16",
                                           "int32",       "tensor_tf32", "tensor_bf16",
                                           "tensor_fp16", "tensor_int8", "tensor_fp8"};

// Each list above is in the order of its enumeration.
constexpr const char* name(Timing value) {
  return timings.at(static_cast<std::size_t>(value));
}
constexpr const char* name(Bound value) {
  return bounds.at(static_cast<std::size_t>(value));
}
constexpr const char* name(Direction value) {
  return directions.at(static_cast<std::size_t>(value));
}
constexpr const char* name(Strategy value) {
  return strategies.at(static_cast<std::size_t>(value));
}
constexpr const char* name(Arithmetic value) {
  return arithmetics.at(static_cast<std::size_t>(value));
}

// Doubt::code for a figure that a report neither has nor explains.
inline constexpr const char* missing = "missing";
inline constexpr const char* too_few = "too_few";

}  // namespace gpuprobe::codes
