#include "cuda/launch.cuh"
#include "kernels/tensor.cuh"
#include "measure/timers.cuh"
#include "probes/burn/kernels.hpp"
#include "probes/burn/operands.hpp"

namespace gpuprobe::burn {
namespace {

using Results = u32[pass_words];

// A product of 16 x 128 for each warp, from zero. Its B comes from shared memory and changes with
// every instruction, which is what draws the power.
template <Load load_, Arithmetic kind>
class Tensor {
 public:
  static constexpr Load load = load_;

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  static constexpr bool available = true;
#else
  static constexpr bool available = kernels::has_mma(kind);
#endif

  __device__ explicit Tensor(u32 seed) {
    extern __shared__ __align__(128) u32 b[];
    for (u32 i = threadIdx.x; i < b_count * b_words; i += block_threads) {
      b[i] = b_word(format_of(load), seed, i);
    }
#pragma unroll
    for (int i = 0; i < 4 * products; ++i) {
      first_a_[i] = operand(format_of(load), seed, threadIdx.x, i, 0);
      kernels::keep(first_a_[i]);
    }
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    b_ = kernels::describe_b(b);
#else
    __syncthreads();
    b_ = b + threadIdx.x % 32;
#endif
  }

  __device__ void run(u32 pass, u32 change, Results& d) const {
    u32 a[4 * products];
#pragma unroll
    for (int i = 0; i < 4 * products; ++i) {
      a[i] = first_a_[i] ^ (change & format_of(load).random);
      kernels::keep(a[i]);
    }
#pragma unroll
    for (u32& sum : d) {
      sum = 0;
      kernels::keep(sum);
    }
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    static_assert(4 * b_words == kernels::wgmma_b_bytes);
    kernels::begin_wgmma();
#pragma unroll
    for (int i = 0; i < products; ++i) {
      kernels::wgmma<kind>(d, a + 4 * i, b_ + (first_b(pass) + i) * (kernels::wgmma_b_bytes / 16));
    }
    kernels::end_wgmma(d);
#else
    const u32* from = b_ + first_b(pass) * b_words;
#pragma unroll
    for (int i = 0; i < products; ++i) {
#pragma unroll
      for (int tile = 0; tile < pass_words / 4; ++tile, from += 64) {
        const u32 b[] = {from[0], from[32]};
        kernels::mma<kind>(d + 4 * tile, a + 4 * i, b);
      }
    }
#endif
  }

 private:
  u32 first_a_[4 * products];
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  u64 b_;
#else
  const u32* b_;
#endif
};

// Independent instructions and no chain, in which a later rounding could hide a wrong last bit.
template <Load load_>
class Scalar {
 public:
  static constexpr Load load = load_;
  static constexpr bool available = true;

  __device__ explicit Scalar(u32 seed) {
#pragma unroll
    for (int i = 0; i < words; ++i) {
      first_[i] = operand(format(i), seed, threadIdx.x, i, 0);
      kernels::keep(first_[i]);
    }
  }

  __device__ void run(u32 /*pass*/, u32 change, Results& results) const {
    const auto word = [&](int i) { return first_[i] ^ (change & format(i).random); };
    const auto single = [&](int i) { return __uint_as_float(word(i)); };
    const auto wide = [&](int i) { return __hiloint2double(word(2 * i + 1), word(2 * i)); };
#pragma unroll
    for (int n = 0; n < result_words(load); ++n) {
      const int a = n % side;
      const int b = side + n / side;
      if constexpr (load == Load::fp32) {
        results[n] = __float_as_uint(fmaf(single(a), single(b), single(addend)));
      } else if constexpr (load == Load::int32) {
        // The compiler would multiply the sum of the operands instead.
        asm volatile("mad.lo.u32 %0, %1, %2, %3;"
                     : "=r"(results[n])
                     : "r"(word(a)), "r"(word(b)), "r"(word(addend)));
      } else if constexpr (load == Load::fp64) {
        const double result = fma(wide(n / 2 % side), wide(side + n / 2 / side), wide(wide_addend));
        results[n] = n % 2 == 0 ? __double2loint(result) : __double2hiint(result);
      } else {
        results[n] = special(n / side, word(a));
      }
    }
  }

 private:
  static constexpr int words = load == Load::fp64 ? 2 * (wide_addend + 1) : addend + 1;

  __device__ static constexpr Format format(int i) {
    return format_of(load == Load::fp64 && i % 2 == 0 ? Load::int32 : load);
  }

  __device__ static u32 special(int function, u32 x) {
    u32 y = 0;
    if (function == 0) asm("rcp.approx.ftz.f32 %0, %1;" : "=r"(y) : "r"(x));
    if (function == 1) asm("rsqrt.approx.ftz.f32 %0, %1;" : "=r"(y) : "r"(x));
    if (function == 2) asm("ex2.approx.ftz.f32 %0, %1;" : "=r"(y) : "r"(x));
    if (function == 3) asm("lg2.approx.ftz.f32 %0, %1;" : "=r"(y) : "r"(x));
    if (function == 4) asm("sin.approx.ftz.f32 %0, %1;" : "=r"(y) : "r"(x));
    if (function == 5) asm("cos.approx.ftz.f32 %0, %1;" : "=r"(y) : "r"(x));
    return y;
  }

  u32 first_[words];
};

// Every block does the same work, and folds every bit of every result into its signature. Each step
// of the folding is one to one, so a single wrong result always shows.
template <class Unit>
__global__ void __launch_bounds__(block_threads, 1) arithmetic(Work work, Outcome* outcome) {
  [[maybe_unused]] constexpr int words = result_words(Unit::load);
  if constexpr (Unit::available) {
    const Unit unit(work.seed);
    const bool flips = work.flip.bits != 0 && work.flip.sm == sm_id();
    const u32 flipped_pass = flips && work.flip.thread == threadIdx.x ? work.passes / 2 : ~0U;
    const u64 began_cycles = now_cycles();
    const u64 began_ns = now_ns();
    Results results;
    u32 signature = threadIdx.x;
    u32 pass = 0;
#pragma unroll 1
    do {
      unit.run(pass, change_in(work.seed, pass), results);
      if (pass == flipped_pass) {
        u32 word = work.flip.address / 4;
        kernels::keep(word);  // or a mask for each word would be kept in registers
#pragma unroll
        for (int i = 0; i < words; ++i) {
          if (i == word) results[i] ^= work.flip.bits;
        }
      }
      signature = __funnelshift_l(signature, signature, 5);
#pragma unroll
      for (int i = 0; i < words; ++i) signature += results[i];
    } while (++pass < work.passes);

    atomicAdd(&outcome->blocks[blockIdx.x].value, kernels::scramble(signature));
    if (threadIdx.x != sample_thread(work.seed)) return;
    outcome->blocks[blockIdx.x].sm = sm_id();
    if (blockIdx.x != 0) return;
    outcome->cycles = now_cycles() - began_cycles;
    outcome->nanoseconds = now_ns() - began_ns;
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    outcome->by_wgmma = 1;
#endif
#pragma unroll
    for (int i = 0; i < words; ++i) outcome->sample[i] = results[i];
  }
}

using Kernel = void (*)(Work, Outcome*);

Kernel kernel_for(Load load) {
  switch (load) {
    case Load::tensor_bf16:
      return arithmetic<Tensor<Load::tensor_bf16, Arithmetic::tensor_bf16>>;
    case Load::tensor_tf32:
      return arithmetic<Tensor<Load::tensor_tf32, Arithmetic::tensor_tf32>>;
    case Load::tensor_int8:
      return arithmetic<Tensor<Load::tensor_int8, Arithmetic::tensor_int8>>;
    case Load::tensor_fp8:
      return arithmetic<Tensor<Load::tensor_fp8, Arithmetic::tensor_fp8>>;
    case Load::fp32:
      return arithmetic<Scalar<Load::fp32>>;
    case Load::fp64:
      return arithmetic<Scalar<Load::fp64>>;
    case Load::int32:
      return arithmetic<Scalar<Load::int32>>;
    case Load::special:
      return arithmetic<Scalar<Load::special>>;
    default:
      return arithmetic<Tensor<Load::tensor_fp16, Arithmetic::tensor_fp16>>;
  }
}

}  // namespace

void load_arithmetic(const Gpu& gpu) {
  for (const LoadInfo& each : loads) {
    cuda::load_with_largest_l1(kernel_for(each.load), gpu.device().shared_bytes_per_block);
  }
}

// A block takes all the shared memory that it can, so that no SM gets two.
void launch_arithmetic(const Gpu& gpu, Load load, const Work& work, Outcome* outcome) {
  const DeviceInfo& device = gpu.device();
  cuda::launch(gpu.stream(),
               {static_cast<std::size_t>(device.sm_count), block_threads, shared_bytes(device)},
               kernel_for(load), work, outcome);
}

}  // namespace gpuprobe::burn
