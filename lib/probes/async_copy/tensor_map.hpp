// What tells a tensor copy the shape of its matrix.
#pragma once

#include <cudaTypedefs.h>

#include "cuda/driver.hpp"
#include "cuda/errors.hpp"
#include "probes/async_copy/plan.hpp"

namespace gpuprobe::async_copy {

// A buffer as a matrix of bytes with `matrix_pitch`, whose tiles have the 128-byte swizzle that
// wgmma reads.
inline CUtensorMap tensor_map(std::byte* data, std::size_t bytes, std::size_t tile_bytes) {
  const auto encode = reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(
      cuda::find_in_driver("cuTensorMapEncodeTiled", 12000));
  if (encode == nullptr) cuda::fail(cudaErrorInsufficientDriver, "looking up a driver function");
  const cuuint64_t matrix[] = {matrix_pitch, bytes / matrix_pitch};
  const cuuint64_t pitch = matrix_pitch;
  const cuuint32_t tile[] = {tile_row_bytes, static_cast<cuuint32_t>(tile_bytes / tile_row_bytes)};
  const cuuint32_t steps[] = {1, 1};
  CUtensorMap map{};
  cuda::check(encode(&map, CU_TENSOR_MAP_DATA_TYPE_UINT8, 2, data, matrix, &pitch, tile, steps,
                     CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                     CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
              "describing a matrix for tensor copies");
  return map;
}

}  // namespace gpuprobe::async_copy
