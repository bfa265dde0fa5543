// The forms of the tensor cores' instructions, as forms.cuh has the others.
//
// Every element of A and B is 1, so an instruction adds its depth to each sum. result() is the
// first sum, as an integer or a float, by which the host counts the instructions that ran.
#pragma once

#include "probes/instructions/forms.cuh"

namespace gpuprobe::instructions::form {

// Separate registers for the words of A and B, as a real product has. After a shuffle the compiler
// can neither tell that they are equal, nor make them again inside the loop.
__device__ __forceinline__ u32 opaque(u32 word, int lane) {
  return __shfl_sync(all_lanes, word + blockIdx.x * threadIdx.x, lane);  // block 0
}

template <int count>
struct Ones {
  __device__ explicit Ones(u32 ones) {
#pragma unroll
    for (int i = 0; i < count; ++i) words[i] = opaque(ones, i);
  }
  u32 words[count];
  u32 sparsity = opaque(0x44444444, 0);  // the first two of every four elements
};

// %0 to %3 are the sums, %4 to %7 are A, and %8 to %11 are B.
struct mma : Plain {
  __device__ mma(u32 ones, int chain, u32* /*global*/) : in(ones) { d[0] = chain; }
  __device__ u32 result() const { return d[0]; }
  __device__ u32 rest() const { return d[1] ^ d[2] ^ d[3]; }
  Ones<8> in;
  u32 d[4] = {};
};
#define GPUPROBE_IN_4(i) \
  "r"(in.words[i]), "r"(in.words[i + 1]), "r"(in.words[i + 2]), "r"(in.words[i + 3])
#define GPUPROBE_ISSUE_mma(text) \
  asm volatile(text : GPUPROBE_INOUT_4(d, 0) : GPUPROBE_IN_4(0), GPUPROBE_IN_4(4), "r"(in.sparsity))
#define GPUPROBE_MMA_FULL "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3}"
#define GPUPROBE_MMA_HALF "{%0, %1, %2, %3}, {%4, %5}, {%8}, {%0, %1, %2, %3}"
#define GPUPROBE_MMA_PACKED "{%0, %1}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1}"
#define GPUPROBE_MMA_SPARSE \
  "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9, %10, %11}, {%0, %1, %2, %3}, %12, 0"

// %0 and %1 hold two sums each.
struct mma_fp16_sums : mma {
  using mma::mma;
  __device__ u32 result() const {
    u32 single;
    asm("{.reg .b16 low; mov.b32 {low, _}, %1; cvt.f32.f16 %0, low;}" : "=r"(single) : "r"(d[0]));
    return single;
  }
};
#define GPUPROBE_ISSUE_mma_fp16_sums GPUPROBE_ISSUE_mma

// %0 to %3 are the sums, %4 to %7 are A, and %8 and %9 are B.
struct mma_fp64 : Plain {
  __device__ mma_fp64(u32 ones, int chain, u32* /*global*/) {
#pragma unroll
    for (int i = 0; i < 6; ++i) in[i] = __hiloint2double(opaque(ones, i), opaque(0, i));
    d[0] = __hiloint2double(0, chain);
  }
  __device__ u32 result() const {
    return __float_as_uint(static_cast<float>(d[0]));
  }
  __device__ u32 rest() const {
    return __double2hiint(d[1]);
  }
  double in[6];
  double d[4] = {};
};
#define GPUPROBE_ISSUE_mma_fp64(text)                           \
  asm volatile(text                                             \
               : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3]) \
               : "d"(in[0]), "d"(in[1]), "d"(in[2]), "d"(in[3]), "d"(in[4]), "d"(in[5]))

// %0 to %127 are the sums, of which a narrower shape uses only the first. %128 to %131 are A in
// registers; %132 and %133 describe A and B in shared memory, swizzled by 128 bytes.
struct wgmma : Plain {
  static constexpr int at_once = 8;  // so many operands are slow to compile
  static constexpr u32 row_bytes = 128;
  static constexpr u32 rows_of_a = 64;
  static constexpr u32 rows = rows_of_a + 256;

  __device__ static uint4* tiles() {
    __shared__ alignas(1024) uint4 all[rows * row_bytes / sizeof(uint4)];
    return all;
  }
  __device__ static void prepare(u32 ones) {
#pragma unroll 1
    for (u32 i = threadIdx.x; i < rows * row_bytes / sizeof(uint4); i += blockDim.x) {
      tiles()[i] = {ones, ones, ones, ones};
    }
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  }
  __device__ static u64 descriptor(u32 row) {
    constexpr u64 swizzled = u64{1} << 62;
    constexpr u64 next_eight_rows = u64{8 * row_bytes / 16} << 32;
    return (kernels::shared_address(tiles()) + row * row_bytes & 0x3ffff) / 16 | next_eight_rows |
           swizzled;
  }

  __device__ wgmma(u32 ones, int /*chain*/, u32* /*global*/) : in(ones) {}
  __device__ void wait() {
    asm volatile("wgmma.wait_group.sync.aligned 0;" : "+r"(d[0])::"memory");
  }
  __device__ u32 result() const {
    return d[0];
  }
  Ones<4> in;
  u32 d[128] = {};
};
#define GPUPROBE_INOUT_16(d, i)                                                   \
  GPUPROBE_INOUT_4(d, i), GPUPROBE_INOUT_4(d, i + 4), GPUPROBE_INOUT_4(d, i + 8), \
      GPUPROBE_INOUT_4(d, i + 12)
#define GPUPROBE_INOUT_64(d, i)                                                        \
  GPUPROBE_INOUT_16(d, i), GPUPROBE_INOUT_16(d, i + 16), GPUPROBE_INOUT_16(d, i + 32), \
      GPUPROBE_INOUT_16(d, i + 48)
#define GPUPROBE_WGMMAS(text)                                                      \
  asm volatile(text                                                                \
               : GPUPROBE_INOUT_64(d, 0), GPUPROBE_INOUT_64(d, 64)                 \
               : GPUPROBE_IN_4(0), "l"(descriptor(0)), "l"(descriptor(rows_of_a)), \
                 "r"(in.sparsity)                                                  \
               : "memory")
#define GPUPROBE_8_TIMES(text) text text text text text text text text
#define GPUPROBE_GROUP(text) "wgmma.fence.sync.aligned;" text "wgmma.commit_group.sync.aligned;"
#define GPUPROBE_ISSUE_wgmma(text) GPUPROBE_WGMMAS(GPUPROBE_GROUP(GPUPROBE_8_TIMES(text)))

// Each instruction is waited for, as before its sums are read.
using wgmma_wait = wgmma;
#define GPUPROBE_ISSUE_wgmma_wait(text) \
  GPUPROBE_WGMMAS(GPUPROBE_8_TIMES(GPUPROBE_GROUP(text) "wgmma.wait_group.sync.aligned 0;"))

// By the shape's N.
#define GPUPROBE_SUMS_8 "%0, %1, %2, %3"
#define GPUPROBE_SUMS_32 GPUPROBE_SUMS_8 ", %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15"
#define GPUPROBE_SUMS_64 \
  GPUPROBE_SUMS_32       \
  ", %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define GPUPROBE_SUMS_128                                                            \
  GPUPROBE_SUMS_64                                                                   \
  ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47" \
  ", %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define GPUPROBE_SUMS_256                                                                    \
  GPUPROBE_SUMS_128                                                                          \
  ", %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79"         \
  ", %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"         \
  ", %96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, " \
  "%111"                                                                                     \
  ", %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, "   \
  "%126, %127"
#define GPUPROBE_SS(n) "{" GPUPROBE_SUMS_##n "}, %132, %133, "
#define GPUPROBE_RS(n) "{" GPUPROBE_SUMS_##n "}, {%128, %129, %130, %131}, %133, "
#define GPUPROBE_SP "%134, 0, "

}  // namespace gpuprobe::instructions::form
