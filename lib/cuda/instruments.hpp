// Notices what, in this process, changes how kernels run.
#pragma once

namespace gpuprobe::cuda {

// Whether CUDA_LAUNCH_BLOCKING makes every launch wait.
bool launches_block();

// Whether Nsight Compute, Nsight Systems or compute-sanitizer is injected.
bool instrumented();

}  // namespace gpuprobe::cuda
