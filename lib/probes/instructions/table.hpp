// The instructions, one to a row. Host and device code are both made from this table.
#pragma once

namespace gpuprobe::instructions {

// What a row asks of the architecture that its kernel was compiled for.
enum class Needs { sm_75 = 75, sm_80 = 80, sm_89 = 89, sm_90 = 90, sm_90a, fp8_mma };

// sm_90 and sm_90a have one number, so for wgmma only the loaded kernel has the last word.
constexpr bool provides(int architecture, Needs needs) {
  if (needs == Needs::sm_90a) return architecture == 90;
  // For Hopper and the data-centre Blackwells, the compiler builds an FP8 mma from FP16 ones.
  if (needs == Needs::fp8_mma) return architecture == 89 || architecture >= 120;
  return architecture >= static_cast<int>(needs);
}

// What a rate counts of one instruction.
enum class Counts { threads, one_lane, bytes, multiply_adds };

// How an instruction is looped.
struct Loop {
  int unroll;           // instructions in one pass of the loop
  int latency_threads;  // 0: it has no latency
  int rate_threads;     // 0: it has no rate
  int chains;           // independent ones in each thread, for the rate
  Counts counts = Counts::threads;
  bool leaves_sm = false;
};

// Each has a namesake in forms.cuh or tensor_forms.cuh, which holds the operands.
namespace loop {
// So long, because the loop's own three instructions take issue slots.
inline constexpr Loop quick{256, 32, 512, 4};
inline constexpr Loop slow{64, 32, 512, 4};
inline constexpr Loop wide = slow;
inline constexpr Loop vote = quick;
inline constexpr Loop matrix_load{32, 32, 512, 4, Counts::bytes};
inline constexpr Loop transposed_load = matrix_load;
inline constexpr Loop matrix_store{32, 0, 512, 1, Counts::bytes};
inline constexpr Loop matrix_round_trip{32, 32, 0, 1};
inline constexpr Loop block_barrier{32, 32, 1024, 1};
inline constexpr Loop mbarrier{32, 32, 1024, 1, Counts::one_lane};
inline constexpr Loop fence{4, 32, 0, 1, Counts::threads, true};
inline constexpr Loop proxy_fence{16, 32, 0, 1};
inline constexpr Loop mma{32, 32, 512, 4, Counts::multiply_adds};
inline constexpr Loop mma_fp16_sums = mma;
inline constexpr Loop mma_fp64{16, 32, 512, 4, Counts::multiply_adds};
inline constexpr Loop wgmma{8, 128, 384, 1, Counts::multiply_adds};
inline constexpr Loop wgmma_wait{8, 128, 0, 1, Counts::multiply_adds};
}  // namespace loop

}  // namespace gpuprobe::instructions

// clang-format off

// row(name, form, needs, instruction, operands). forms.cuh says what each form's %0, %1... are.
// A `;` in the operands adds what the chain needs to lead from a result to the next operand.
#define GPUPROBE_EACH_INSTRUCTION(row) \
  row(add_int32,     quick, sm_75, "add.s32",              "%0, %1, %2") \
  row(mad_int32,     quick, sm_75, "mad.lo.s32",           "%0, %1, %1, %3") \
  row(mul_hi_int32,  slow,  sm_75, "mul.hi.u32",           "%0, %1, %3") \
  row(lop3,          quick, sm_75, "lop3.b32",             "%0, %1, %2, %3, 0x6a") \
  row(shf,           quick, sm_75, "shf.l.wrap.b32",       "%0, %1, %1, %3") \
  row(prmt,          quick, sm_75, "prmt.b32",             "%0, %1, %1, %3") \
  row(dp4a,          quick, sm_75, "dp4a.s32.s32",         "%0, %1, %3, %1") \
  row(popc,          slow,  sm_75, "popc.b32",             "%0, %1") \
  \
  row(add_fp32,      quick, sm_75, "add.rn.f32",           "%0, %1, %3") \
  row(fma_fp32,      quick, sm_75, "fma.rn.f32",           "%0, %1, %1, 0f3e000000") \
  row(max_fp32,      quick, sm_75, "max.f32",              "%0, %1, %2") \
  row(fma_fp16,      quick, sm_75, "fma.rn.f16x2",         "%0, %1, %1, %1") \
  row(fma_bf16,      quick, sm_80, "fma.rn.bf16x2",        "%0, %1, %1, %1") \
  row(fma_fp64,      wide,  sm_75, "fma.rn.f64",           "%0, %1, %1, 0d3fc0000000000000") \
  \
  row(int32_to_fp32, slow,  sm_75, "cvt.rn.f32.s32",       "%0, %1") \
  row(fp32_to_int32, slow,  sm_75, "cvt.rzi.s32.f32",      "%0, %1") \
  row(fp32_to_fp64,  slow,  sm_75, "cvt.f64.f32",          "pair, %1; mov.b64 {_, %0}, pair") \
  row(fp32_to_fp16,  slow,  sm_80, "cvt.rn.f16x2.f32",     "%0, %1, %3") \
  row(fp32_to_bf16,  slow,  sm_80, "cvt.rn.bf16x2.f32",    "%0, %1, %3") \
  row(fp32_to_fp8,   slow,  sm_89, "cvt.rn.satfinite.e4m3x2.f32", "half, %1, %3; mov.b32 %0, {half, 0}") \
  \
  row(ex2,           slow,  sm_75, "ex2.approx.ftz.f32",   "%0, %1") \
  row(lg2,           slow,  sm_75, "lg2.approx.ftz.f32",   "%0, %1") \
  row(rsqrt,         slow,  sm_75, "rsqrt.approx.ftz.f32", "%0, %1") \
  row(sin,           slow,  sm_75, "sin.approx.ftz.f32",   "%0, %1") \
  row(tanh,          slow,  sm_75, "tanh.approx.f32",      "%0, %1") \
  \
  row(shfl,          slow,  sm_75, "shfl.sync.bfly.b32",   "%0, %1, 1, 31, -1") \
  row(vote,          vote,  sm_75, "vote.sync.any.pred",   "flag, !flag, -1") \
  row(redux,         slow,  sm_80, "redux.sync.add.u32",   "%0, %1, -1") \
  \
  row(ldmatrix,       matrix_load,  sm_75, "ldmatrix.sync.aligned.m8n8.x4.shared.b16",       "{%0, %1, %2, %3}, [%0]") \
  row(ldmatrix_x1,    matrix_load,  sm_75, "ldmatrix.sync.aligned.m8n8.x1.shared.b16",       "{%0}, [%0]") \
  row(ldmatrix_trans, transposed_load, sm_75, "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16", "{%0, %1, %2, %3}, [%0]") \
  row(stmatrix,       matrix_store, sm_90, "stmatrix.sync.aligned.m8n8.x4.shared.b16",       "[%4], {%0, %1, %2, %3}") \
  row(stmatrix_ldmatrix, matrix_round_trip, sm_90, "stmatrix.sync.aligned.m8n8.x4.shared.b16", \
      "[%4], {%0, %1, %2, %3}; ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4]") \
  \
  row(syncthreads,     block_barrier, sm_75, "bar.sync", "0") \
  row(mbarrier,        mbarrier, sm_80, "mbarrier.arrive.shared.b64", "phase, [%0]; mbarrier.test_wait.shared.b64 done, [%0], phase") \
  row(mbarrier_wait,   mbarrier, sm_80, "mbarrier.test_wait.parity.shared.b64", "done, [%0], 1") \
  row(fence_block,     fence, sm_75, "fence.acq_rel.cta",     "") \
  row(fence_cluster,   fence, sm_90, "fence.acq_rel.cluster", "") \
  row(fence_device,    fence, sm_75, "fence.acq_rel.gpu",     "") \
  row(fence_system,    fence, sm_75, "fence.acq_rel.sys",     "") \
  row(fence_sc_block,  fence, sm_75, "fence.sc.cta",          "") \
  row(fence_sc_device, fence, sm_75, "fence.sc.gpu",          "") \
  row(fence_sc_system, fence, sm_75, "fence.sc.sys",          "") \
  row(fence_proxy_async, proxy_fence, sm_90, "fence.proxy.async.shared::cta", "") \
  \
  row(mma,             mma, sm_80,   "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32",   GPUPROBE_MMA_FULL) \
  row(mma_k8,          mma, sm_75,   "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32",    GPUPROBE_MMA_HALF) \
  row(mma_fp16_sums,   mma_fp16_sums, sm_80, "mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16", GPUPROBE_MMA_PACKED) \
  row(mma_bf16,        mma, sm_80,   "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32", GPUPROBE_MMA_FULL) \
  row(mma_tf32,        mma, sm_80,   "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32",  GPUPROBE_MMA_FULL) \
  row(mma_int8,        mma, sm_80,   "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32",     GPUPROBE_MMA_FULL) \
  row(mma_fp8,         mma, fp8_mma, "mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32", GPUPROBE_MMA_FULL) \
  row(mma_fp64,        mma_fp64, sm_80, "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64",  "{%0, %1}, {%4}, {%8}, {%0, %1}") \
  row(mma_fp64_m16,    mma_fp64, sm_90a, "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64", \
      "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3}") \
  row(mma_sparse,      mma, sm_80,   GPUPROBE_MMA_SP ".sync.aligned.m16n8k32.row.col.f32.f16.f16.f32", GPUPROBE_MMA_SPARSE) \
  row(mma_sparse_int8, mma, sm_80,   GPUPROBE_MMA_SP ".sync.aligned.m16n8k64.row.col.s32.s8.s8.s32",   GPUPROBE_MMA_SPARSE) \
  \
  row(wgmma,                  wgmma, sm_90a, "wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16",    GPUPROBE_SS(256) "1, 1, 1, 0, 0") \
  row(wgmma_n128,             wgmma, sm_90a, "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16",    GPUPROBE_SS(128) "1, 1, 1, 0, 0") \
  row(wgmma_n64,              wgmma, sm_90a, "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16",     GPUPROBE_SS(64)  "1, 1, 1, 0, 0") \
  row(wgmma_n32,              wgmma, sm_90a, "wgmma.mma_async.sync.aligned.m64n32k16.f32.f16.f16",     GPUPROBE_SS(32)  "1, 1, 1, 0, 0") \
  row(wgmma_n8,               wgmma, sm_90a, "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16",      GPUPROBE_SS(8)   "1, 1, 1, 0, 0") \
  row(wgmma_registers,        wgmma, sm_90a, "wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16",    GPUPROBE_RS(256) "1, 1, 1, 0") \
  row(wgmma_n128_registers,   wgmma, sm_90a, "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16",    GPUPROBE_RS(128) "1, 1, 1, 0") \
  row(wgmma_n64_registers,    wgmma, sm_90a, "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16",     GPUPROBE_RS(64)  "1, 1, 1, 0") \
  row(wgmma_n32_registers,    wgmma, sm_90a, "wgmma.mma_async.sync.aligned.m64n32k16.f32.f16.f16",     GPUPROBE_RS(32)  "1, 1, 1, 0") \
  row(wgmma_n8_registers,     wgmma, sm_90a, "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16",      GPUPROBE_RS(8)   "1, 1, 1, 0") \
  row(wgmma_bf16,             wgmma, sm_90a, "wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16",  GPUPROBE_SS(256) "1, 1, 1, 0, 0") \
  row(wgmma_tf32,             wgmma, sm_90a, "wgmma.mma_async.sync.aligned.m64n256k8.f32.tf32.tf32",   GPUPROBE_SS(256) "1, 1, 1") \
  row(wgmma_int8,             wgmma, sm_90a, "wgmma.mma_async.sync.aligned.m64n256k32.s32.s8.s8",      GPUPROBE_SS(256) "1") \
  row(wgmma_fp8,              wgmma, sm_90a, "wgmma.mma_async.sync.aligned.m64n256k32.f32.e4m3.e4m3",  GPUPROBE_SS(256) "1, 1, 1") \
  row(wgmma_sparse,           wgmma, sm_90a, "wgmma.mma_async.sp.sync.aligned.m64n256k32.f32.f16.f16", GPUPROBE_SS(256) GPUPROBE_SP "1, 1, 1, 0, 0") \
  row(wgmma_sparse_registers, wgmma, sm_90a, "wgmma.mma_async.sp.sync.aligned.m64n256k32.f32.f16.f16", GPUPROBE_RS(256) GPUPROBE_SP "1, 1, 1, 0") \
  row(wgmma_wait,        wgmma_wait, sm_90a, "wgmma.mma_async.sync.aligned.m64n256k16.f32.f16.f16",    GPUPROBE_SS(256) "1, 1, 1, 0, 0") \
  row(wgmma_n64_wait,    wgmma_wait, sm_90a, "wgmma.mma_async.sync.aligned.m64n64k16.f32.f16.f16",     GPUPROBE_SS(64)  "1, 1, 1, 0, 0")

// clang-format on

// CUDA 12.5 brought a second spelling, which later cards need for full speed.
#if defined(__CUDACC__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1205
#define GPUPROBE_MMA_SP "mma.sp::ordered_metadata"
#else
#define GPUPROBE_MMA_SP "mma.sp"
#endif
