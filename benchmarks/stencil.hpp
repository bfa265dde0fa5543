// Jacobi iteration on a square of floats, with its steps joined in each way that CostModel knows.
#pragma once

#include <gpuprobe/cost_model.hpp>

namespace gpuprobe::stencil {

struct Run {
  int side;
  int steps;  // even
  int blocks;
  int threads;
};

// One four-point word a thread, on no more blocks than the card holds at once.
Run shape(int side, int steps, int threads);

// Microseconds from the first launch to the end of the last step; a graph is built beforehand.
// Throws unless the result is that of plain launches, bit for bit.
double measure(const Run& run, Strategy strategy);

}  // namespace gpuprobe::stencil
