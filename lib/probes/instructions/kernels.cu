#include <utility>

#include "cuda/launch.cuh"
#include "probes/instructions/kernels.hpp"
#include "probes/instructions/tensor_forms.cuh"

namespace gpuprobe::instructions {

namespace row {
#define GPUPROBE_ROW_TYPE(name, Form, architecture, instruction, operands) \
  struct name : form::Form {                                               \
    using Base = form::Form;                                               \
    using Base::Base;                                                      \
    static constexpr Loop how = loop::Form;                                \
    static constexpr Needs needs = Needs::architecture;                    \
    __device__ __forceinline__ void issue() {                              \
      GPUPROBE_ISSUE_##Form(instruction " " operands ";");                 \
    }                                                                      \
  };
GPUPROBE_EACH_INSTRUCTION(GPUPROBE_ROW_TYPE)
}  // namespace row

namespace {

// Whether this pass of the compiler has the instruction.
constexpr bool compiles([[maybe_unused]] Needs needs) {
#ifdef __CUDA_ARCH__
#ifndef __CUDA_ARCH_FEAT_SM90_ALL
  if (needs == Needs::sm_90a) return false;
#endif
  if (CUDART_VERSION < 12040 && __CUDA_ARCH__ == 890 && needs >= Needs::sm_89) return false;
  return provides(__CUDA_ARCH__ / 10, needs);
#else
  return false;
#endif
}

template <class Row>
constexpr bool is_built = compiles(Row::needs);

// The host tells a kernel that lacks its instruction by this.
template <class Row>
constexpr int most_threads = !is_built<Row>              ? 1
                             : Row::how.rate_threads > 0 ? Row::how.rate_threads
                                                         : Row::how.latency_threads;

template <class Row, int... chain>
__device__ __forceinline__ void time_chains(std::integer_sequence<int, chain...> /*chains*/,
                                            u32 ones, SampleRecord* record) {
  constexpr int rounds = Row::how.unroll / Row::at_once / int{sizeof...(chain)};
  Row chains[] = {Row(ones, chain, reinterpret_cast<u32*>(&record->proof))...};
  u32 cycles = 0;
  u32 earlier = 0;
#pragma unroll 1
  for (int run = 0; run < 3; ++run) {
    int passes = run == 0 ? 1 : short_passes + (run - 1) * timed_passes;
    earlier = cycles;
    __syncthreads();
    const auto began = static_cast<u32>(now_cycles());
    if (Row::takes_part()) {
#pragma unroll 1
      do {
#pragma unroll
        for (int i = 0; i < rounds; ++i) (chains[chain].issue(), ...);
      } while (--passes != 0);
      chains[0].wait();
    }
    __syncthreads();
    cycles = static_cast<u32>(now_cycles()) - began;
  }
  // Never so, but the end of every chain must seem to be needed.
  if (ones == 0) record->displaced = ((chains[chain].result() ^ chains[chain].rest()) + ...);
  if (threadIdx.x != 0) return;
  record->extra = earlier;
  record->cycles = cycles;
  record->proof = chains[0].result();
}

// Isolates one instruction on one SM. `unroll` is in the kernel's name so that a test can hold the
// machine code against it.
template <class Row, int unroll>
__global__ void __launch_bounds__(most_threads<Row>, 1)
    time_instruction([[maybe_unused]] u32 ones, [[maybe_unused]] bool independent,
                     [[maybe_unused]] SampleRecord* record) {
  if constexpr (is_built<Row>) {
    SampleTimer timer(record);
    Row::prepare(ones);
    if (Row::how.chains > 1 && independent) {
      time_chains<Row>(std::make_integer_sequence<int, Row::how.chains>{}, ones, record);
    } else {
      time_chains<Row>(std::integer_sequence<int, 0>{}, ones, record);
    }
    timer.finish();
  }
}

}  // namespace

Kernel load_kernel(std::size_t index) {
#define GPUPROBE_KERNEL(name, ...) time_instruction<row::name, row::name::how.unroll>,
  static const Kernel kernels[] = {GPUPROBE_EACH_INSTRUCTION(GPUPROBE_KERNEL)};
  return cuda::attributes_of(kernels[index]).maxThreadsPerBlock > 1 ? kernels[index] : nullptr;
}

}  // namespace gpuprobe::instructions
