// One warpgroup's 64 x columns x 16 product of FP16 tiles in shared memory.
#pragma once

#include "measure/record.hpp"

namespace gpuprobe::tiling {

// A tile whose rows are 128 bytes of its depth, swizzled as a tensor copy leaves them.
__device__ __forceinline__ u64 tile_descriptor(u32 address) {
  constexpr u64 swizzle_128 = 1;
  constexpr u64 eight_rows = 1024;
  return swizzle_128 << 62 | eight_rows / 16 << 32 | (address & 0x3ffff) / 16;
}

// clang-format off
#define SUMS_8 "%2, %3, %4, %5, %6, %7, %8, %9"
#define SUMS_16 SUMS_8 ", %10, %11, %12, %13, %14, %15, %16, %17"
#define SUMS_32 SUMS_16 ", " \
  "%18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33 "
#define SUMS_64 SUMS_32 ", " \
  "%34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, " \
  "%51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, %65 "
#define SUMS_128 SUMS_64 ", " \
  "%66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, %82, " \
  "%83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, %98, %99, " \
  "%100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, %112, %113, " \
  "%114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127, " \
  "%128, %129 "
#define BIND_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define BIND_8(i) BIND_4(i), BIND_4(i + 4)
#define BIND_16(i) BIND_8(i), BIND_8(i + 8)
#define BIND_32(i) BIND_16(i), BIND_16(i + 16)
#define BIND_64(i) BIND_32(i), BIND_32(i + 32)
#define BIND_128(i) BIND_64(i), BIND_64(i + 64)
#define DEFINE_WGMMA(columns, count)                                              \
  __device__ __forceinline__ void wgmma(float (&sums)[count], u64 a, u64 b) {     \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #columns "k16.f32.f16.f16 {" \
                 SUMS_##count "}, %0, %1, 1, 1, 1, 0, 0;"                         \
                 : "+l"(a), "+l"(b), BIND_##count(0));                            \
  }
DEFINE_WGMMA(16, 8)
DEFINE_WGMMA(32, 16)
DEFINE_WGMMA(64, 32)
DEFINE_WGMMA(128, 64)
DEFINE_WGMMA(256, 128)
// clang-format on

}  // namespace gpuprobe::tiling
