"""Timing the calls of PyTorch, Triton, CuPy and JAX on a quiet card."""

import itertools
import os
import subprocess
import sys
import warnings
from pathlib import Path
from time import perf_counter

import gpuprobe
import pytest

MIB = 1 << 20


# First, so that the session too is opened on a full card.
def test_when_pytorch_has_cached_all_the_memory(torch, spin, lasts):
    spin(1000)()
    workspace = torch.empty(1024 * MIB, dtype=torch.uint8, device="cuda")
    torch.cuda.synchronize()
    torch.empty(torch.cuda.mem_get_info()[0] - 64 * MIB, dtype=torch.uint8, device="cuda")
    try:
        assert torch.cuda.mem_get_info()[0] <= 64 * MIB
        assert lasts(gpuprobe.time(spin(100_000), workspace=workspace), 100_000)
        assert gpuprobe.peaks("fp32", workspace=workspace).bandwidth > 50
        assert gpuprobe.do_bench(spin(100_000)) > 0.02
        with pytest.raises(gpuprobe.Error, match="workspace=") as caught:
            gpuprobe.time(spin(100_000))
        assert caught.value.code == "out_of_memory"
    finally:
        torch.cuda.empty_cache()
        torch.cuda.synchronize()
    # The driver wipes so much memory for a while, which a measurement rightly flags.
    for _ in range(20):
        if not gpuprobe.run("bandwidth", only="dram")["dram.read"].flags:
            break


def test_a_workspace_is_all_that_is_written(torch, spin):
    whole = torch.full((258 * MIB,), 7, dtype=torch.uint8, device="cuda")
    gpuprobe.time(spin(1000), workspace=whole[MIB:-MIB])
    gpuprobe.run("bandwidth", only="dram", workspace=(whole.data_ptr() + MIB, 256 * MIB))
    assert (whole[:MIB] == 7).all() and (whole[-MIB:] == 7).all() and (whole != 7).any()


@pytest.mark.parametrize("cache", ["cold", "warm"])
def test_a_kernel_of_known_length(spin, lasts, cache):
    time = gpuprobe.time(spin(200_000), cache=cache)
    assert lasts(time, 200_000), time
    assert time.low <= time.value <= time.high and time.cache == cache
    assert len(time.values) == time.samples and min(time.values) <= time.value <= max(time.values)
    assert 0 < time.host_time.value < time.value


def test_the_floor_and_the_report(torch):
    x = torch.randn(64 * MIB, device="cuda")
    y = torch.empty_like(x)
    work = {"bytes_read": x.nbytes, "bytes_written": y.nbytes, "operations": x.numel()}
    time = gpuprobe.time(lambda: torch.neg(x, out=y), name="neg", **work)
    assert 0.5 < time.share_of_floor < 1 and time.bound == "dram", time
    assert time.report["kernel.neg"].value == time.value == time.rows()[0]["value"] == time.to_dict()["value"]
    assert 0.9 < time.share_of_attainable < 1.05 and "of attainable; " in str(time) and "GB/s" in str(time)
    assert "of the floor" in str(time) and "<svg" in time._repr_html_()
    twice = gpuprobe.time(lambda: (torch.neg(x, out=y), torch.neg(x, out=y)), name="neg", **work)
    assert gpuprobe.compare(time.report, twice.report).verdict == "fail"


def test_a_race(spin, lasts):
    race = gpuprobe.race({"slow": spin(110_000), ("quick", 1): spin(100_000)})
    assert race.fastest == ("quick", 1), race
    assert lasts(race.times["quick", 1], 100_000)
    assert race.times["slow"].ratio.value == pytest.approx(1.1, abs=0.02)
    assert "Fastest: ('quick', 1)" in str(race) and len(race.rows()) == 2
    assert gpuprobe.race({"a": spin(100_000), "b": spin(100_010)}).fastest is None


def test_set_up_comes_before_each_call_and_is_not_timed(spin, lasts):
    order = []
    time = gpuprobe.time(lambda: (order.append("call"), spin(50_000)()),
                         set_up=lambda: (order.append("set up"), spin(200_000)()))
    assert lasts(time, 50_000), time
    assert order == ["set up", "call"] * (len(order) // 2)


def test_streams(torch, spin, lasts):
    side = torch.cuda.Stream()

    class Protocol:
        def __cuda_stream__(self):
            return 0, side.cuda_stream

    def on_side():
        assert torch.cuda.current_stream().cuda_stream == side.cuda_stream
        spin(100_000)()

    with torch.cuda.stream(side):
        assert lasts(gpuprobe.time(on_side), 100_000)
        assert lasts(gpuprobe.time(spin(100_000), stream=0), 100_000)
    for stream in (side, side.cuda_stream, Protocol()):
        assert lasts(gpuprobe.time(on_side, stream=stream, device=side.device), 100_000)
    assert torch.cuda.current_stream() == torch.cuda.default_stream()


def test_other_streams_are_timed_and_traps_are_flagged(torch, spin, lasts):
    side = torch.cuda.Stream()

    def strays():
        with torch.cuda.stream(side):
            spin(100_000)()

    assert lasts(gpuprobe.time(strays), 103_000)
    assert "no_work" in gpuprobe.time(lambda: None).flags
    assert {"no_work", "other_stream"} & set(gpuprobe.time(strays, stream_only=True).flags)
    torch.cuda.synchronize()
    assert "host_paced" in gpuprobe.time(lambda: (spin(100_000)(), torch.cuda.synchronize())).flags
    with pytest.warns(gpuprobe.MeasurementWarning, match="no_work"):
        gpuprobe.do_bench(lambda: None)


def test_a_slow_host_is_what_do_bench_and_a_race_go_by(torch, spin):
    def eager():
        until = perf_counter() + 0.002  # a shared host's own pace moves by a third
        for _ in range(100):
            spin(100)()
        while perf_counter() < until:
            pass

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        eager()
        spin(150_000)()
    race = gpuprobe.race({"eager": eager, "graph": graph.replay}, cache="warm")
    slow = race.times["eager"]
    assert (race.fastest, race.clock, slow.clock) == ("graph", "wall", "wall"), race
    assert "by the wall clock; on the card" in str(slow) and "by the wall clock" in str(race)
    assert 1000 * gpuprobe.do_bench(eager) == pytest.approx(slow.wall_time.value, rel=0.1)
    assert 1000 * gpuprobe.do_bench(eager, clock="card") == pytest.approx(slow.value, rel=0.1)


def test_do_benchs_mean_is_a_mean(spin):
    calls = itertools.count()
    even = gpuprobe.do_bench(spin(200_000))
    with pytest.warns(gpuprobe.MeasurementWarning, match="uneven"):
        uneven = gpuprobe.do_bench(lambda: spin(10_000 if next(calls) % 15 else 2_860_000)())
    assert uneven == pytest.approx(even, rel=0.07)


def test_a_workspace_is_left_alone_until_its_stream_is_done(torch, spin):
    memory, side = torch.zeros(256 * MIB, dtype=torch.uint8, device="cuda"), torch.cuda.Stream()

    class Lent:
        __cuda_array_interface__ = dict(memory.__cuda_array_interface__, version=3, stream=side.cuda_stream)

    gpuprobe.time(spin(1000), workspace=Lent())
    with torch.cuda.stream(side):
        spin(200_000_000)()
    done = []
    gpuprobe.time(lambda: (done.append(side.query()), spin(1000)()), workspace=Lent(), stream_only=True)
    assert all(done)


def test_a_capture_is_refused_and_goes_on(torch, spin):
    count = torch.zeros(1, device="cuda")
    count.add_(0)
    gpuprobe.time(spin(1000))
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for action in (gpuprobe.peaks, lambda: gpuprobe.time(lambda: count.add_(100))):
            with pytest.raises(gpuprobe.Error) as caught:
                action()
            assert caught.value.code == "stream_capturing"
        count.add_(1)
    graph.replay()
    assert count.item() == 1
    assert 0.3 < gpuprobe.time(graph.replay, cache="warm").value < 20


def test_do_bench_gives_tritons_shapes_and_clears_gradients(torch, spin):
    microseconds = gpuprobe.time(spin(200_000)).value
    assert gpuprobe.do_bench(spin(200_000)) == pytest.approx(microseconds / 1000, rel=0.03)
    middle, low, high = gpuprobe.do_bench(spin(200_000), quantiles=(0.5, 0.2, 0.8))
    assert low <= middle <= high and middle == pytest.approx(microseconds / 1000, rel=0.03)
    assert len(gpuprobe.do_bench(spin(200_000), return_mode="all")) >= 5

    x = torch.ones(MIB, device="cuda", requires_grad=True)
    y = (3 * x).sum()
    assert 0.001 < gpuprobe.do_bench(lambda: y.backward(retain_graph=True), grad_to_none=[x]) < 1
    assert x.grad[0].item() == 3


def test_triton_autotunes_with_it_even_inside_a_timed_call(torch):
    triton = pytest.importorskip("triton")
    from triton_kernels_for_tests import add_one

    x = torch.zeros(16 * MIB, device="cuda")
    y = torch.empty_like(x)
    configs = [triton.Config({"block": block}, num_warps=4) for block in (32, 1024, 128)]
    tuned = triton.autotune(configs, key=["count"], do_bench=gpuprobe.do_bench)(add_one)
    with warnings.catch_warnings():
        warnings.simplefilter("error", gpuprobe.MeasurementWarning)
        time = gpuprobe.time(lambda: tuned[lambda meta: (x.numel() // meta["block"],)](x, y, x.numel()))
    assert tuned.best_config.kwargs["block"] == 1024 and (y == 1).all()
    assert time.value == pytest.approx(1000 * tuned.configs_timings[tuned.best_config][0], rel=0.05)


def test_torch_compile(torch, monkeypatch):
    pytest.importorskip("triton")
    monkeypatch.setenv("TORCHINDUCTOR_COMPILE_THREADS", "1")
    x = torch.randn(16 * MIB, device="cuda")

    def eager(x):
        return (x * 2 + 1).relu()

    compiled = torch.compile(eager)
    race = gpuprobe.race({"eager": lambda: eager(x), "compiled": lambda: compiled(x)})
    assert race.fastest == "compiled" and race.times["eager"].ratio.value > 2, race


def test_cupy_on_its_current_stream(card):
    cupy = pytest.importorskip("cupy")
    x = cupy.ones(16 * MIB, dtype=cupy.float32)
    stream = cupy.cuda.Stream(non_blocking=True)

    def negate():
        cupy.negative(x, out=x)

    usual = gpuprobe.time(negate, bytes_read=x.nbytes, bytes_written=x.nbytes)
    assert not usual.flags and 0.1 < usual.share_of_floor < 1, usual
    with stream:
        times = [gpuprobe.time(negate)]
    times.append(gpuprobe.time(negate, stream=stream, workspace=cupy.empty(64 * MIB, dtype=cupy.float32)))
    times.append(gpuprobe.time(negate, stream=stream.ptr, device=cupy.cuda.Device()))
    for time in times:
        assert not time.flags and time.value == pytest.approx(usual.value, rel=0.05), time
    assert cupy.cuda.get_current_stream().ptr == 0


def test_the_grid_barrier_under_nvrtc(card):
    cupy = pytest.importorskip("cupy")
    source = """
#include <gpuprobe/device/grid_barrier.cuh>
extern "C" __global__ void pass_on(void* state, int* values, int rounds) {
  const gpuprobe::GridBarrier barrier(state);
  for (int round = 0; round < rounds; ++round) {
    const int next = values[(blockIdx.x + 1) % gridDim.x];
    barrier.sync();
    if (threadIdx.x == 0) values[blockIdx.x] = next + 1;
    barrier.sync();
  }
}"""
    kernel = cupy.RawKernel(source, "pass_on", ("-std=c++17", f"-I{gpuprobe.get_include()}"),
                            enable_cooperative_groups=True)
    state = cupy.zeros(gpuprobe.GRID_BARRIER_BYTES, dtype=cupy.uint8)
    for blocks in (card["sm_count"], 8 * card["sm_count"]):
        values = cupy.asarray([1000 * block for block in range(blocks)], dtype=cupy.int32)
        kernel((blocks,), (64,), (state, values, cupy.int32(500)))
        assert values.tolist() == [1000 * ((block + 500) % blocks) + 500 for block in range(blocks)]


def test_the_training_example(torch):
    example = Path(__file__).resolve().parents[3] / "examples/pytorch_training.py"
    done = subprocess.run([sys.executable, example], capture_output=True, text=True)
    assert done.returncode == 0 and "the losses are the same" in done.stdout, done.stdout + done.stderr


def test_jax_is_timed_in_a_stream_of_its_own():
    program = """
import sys, gpuprobe
try:
    import jax
    jax.devices("gpu")
except (ImportError, RuntimeError):
    sys.exit(77)
x = jax.numpy.ones(1 << 26)
double = jax.jit(lambda x: 2 * x)
time = gpuprobe.time(lambda: double(x), bytes_read=x.nbytes, bytes_written=x.nbytes)
assert not time.flags and 0.65 < time.share_of_floor < 1, time
"""
    environment = {**os.environ, "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    status = subprocess.run([sys.executable, "-c", program], env=environment).returncode
    if status == 77:
        pytest.skip("no JAX with CUDA")
    assert status == 0
