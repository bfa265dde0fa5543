/// @file
/// Every probe of the card.
#pragma once

// This is the one list of probes: the build reads it, and expects each in lib/probes/NAME/.
// A profile runs them in this order. The most useful come first, in case time runs out;
// arithmetic comes last, since it can heat the card into lowering its clock.
// clang-format off
#include <gpuprobe/bandwidth.hpp>
#include <gpuprobe/pointer_chase.hpp>
#include <gpuprobe/launch_overhead.hpp>
#include <gpuprobe/grid_barrier.hpp>
#include <gpuprobe/divergence.hpp>
#include <gpuprobe/cache_geometry.hpp>
#include <gpuprobe/bank_conflict.hpp>
#include <gpuprobe/access_pattern.hpp>
#include <gpuprobe/sm_latency.hpp>
#include <gpuprobe/load_path.hpp>
#include <gpuprobe/tlb.hpp>
#include <gpuprobe/loaded_latency.hpp>
#include <gpuprobe/async_copy.hpp>
#include <gpuprobe/topology.hpp>
#include <gpuprobe/atomic.hpp>
#include <gpuprobe/memory_map.hpp>
#include <gpuprobe/instructions.hpp>
#include <gpuprobe/compute.hpp>
#include <gpuprobe/burn.hpp>
// clang-format on
