"""gpuprobe.trace() on PyTorch's kernels."""

import csv
import io
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import gpuprobe
import pytest


def random(torch, *shape):
    return torch.randn(*shape, device="cuda", dtype=torch.bfloat16)


def rows_of(trace, operator):
    return [row for row in trace.rows() if row["operator"] == operator]


def total(rows, column):
    return sum(row[column] or 0 for row in rows)


def need_counters(trace):
    for note in trace.notes:
        if note.startswith("There are no counters"):
            pytest.skip(note)


def kernels_by_torch_profiler(torch, step):
    with torch.profiler.profile() as profile:
        step()
        torch.cuda.synchronize()
    return sum(each.device_type.name == "CUDA" for each in profile.events())


def test_a_row_has_its_operator_line_and_work(torch):
    a, b = random(torch, 4096, 2048), random(torch, 2048, 1024)
    trace, line = gpuprobe.trace(lambda: (a @ b).relu(), counters=False), sys._getframe().f_lineno
    product, (relu,) = rows_of(trace, "aten.mm"), rows_of(trace, "aten.relu")
    assert total(product, "operations") == 2 * 4096 * 2048 * 1024
    assert (relu["source"], relu["calls"]) == (f"trace_test.py:{line}", 1)
    assert (relu["bytes_read"], relu["bytes_written"], relu["operations"]) == (8 << 20, 8 << 20, None)
    assert (
        relu["dram_bytes_read"] is None and 0 < relu["attainable_microseconds"] < 1.1 * relu["microseconds"]
    )
    assert trace.busy_microseconds == pytest.approx(total(trace.rows(), "microseconds"), rel=0.02)
    assert trace.flags == []


def test_overlap_counts_once(torch):
    streams = torch.cuda.Stream(), torch.cuda.Stream()

    def step():
        for stream in streams:
            with torch.cuda.stream(stream):
                torch.cuda._sleep(4_000_000)

    trace = gpuprobe.trace(step, counters=False)
    (row,) = trace.rows()
    assert row["calls"] == 2 and row["bytes_read"] is None
    assert trace.busy_microseconds == pytest.approx(row["microseconds"] / 2, rel=0.1)


def test_a_block_runs_once_and_knows_the_backward_pass(torch):
    layer, x = torch.nn.Linear(1024, 512, bias=False).cuda().bfloat16(), random(torch, 256, 1024)
    with gpuprobe.trace() as trace:
        layer(x).sum().backward()
    products = rows_of(trace, "aten.mm")
    assert total(products, "operations") == pytest.approx(2 * 2 * 256 * 1024 * 512)
    assert {row["source"].partition(" ")[2] for row in products} == {"(Linear)", "(Linear), backward"}
    assert "instrumented" in trace.flags and "host_bound" not in [each.code for each in trace.advice]


def test_a_graph_that_was_captured_in_a_trace_has_its_operators(torch):
    x, seen, unseen = random(torch, 1 << 20), torch.cuda.CUDAGraph(), torch.cuda.CUDAGraph()
    with gpuprobe.trace(counters=False), torch.cuda.graph(seen):
        x.sin()[: 1 << 10].cos()
    with torch.cuda.graph(unseen):
        x.sin().cos()
    rows = gpuprobe.trace(lambda: seen.replay(), counters=False).rows()
    assert {row["operator"]: row["bytes_read"] for row in rows} == {"aten.sin": 2 << 20, "aten.cos": 2 << 10}
    assert [row["bytes_read"] for row in gpuprobe.trace(unseen.replay, counters=False).rows()] == [None, None]


def test_a_graphs_own_replay_method_can_be_the_step(torch):
    x, graph = random(torch, 1 << 20), torch.cuda.CUDAGraph()
    with gpuprobe.trace(counters=False), torch.cuda.graph(graph):
        x.sin()
    assert [row["operator"] for row in gpuprobe.trace(graph.replay, counters=False).rows()] == ["aten.sin"]


def test_declared_work_covers_what_is_inside(torch):
    x = random(torch, 1 << 24)

    def step():
        with gpuprobe.trace_range("=mine<b>", bytes_read=x.nbytes, bytes_written=x.nbytes):
            x.sin().cos()

    trace = gpuprobe.trace(step, counters=False)
    assert total(rows_of(trace, "=mine<b>"), "bytes_read") == pytest.approx(x.nbytes)
    assert "=mine&lt;b&gt;" in trace.to_text("html") and "mine<b>" not in trace.to_text("html")
    assert next(csv.DictReader(io.StringIO(trace.to_text("csv"))))["operator"] == "'=mine<b>"
    assert len(json.loads(trace.to_text("chrome"))["traceEvents"]) == 3


def test_a_wait_is_named_by_its_line(torch):
    a = random(torch, 3072, 3072)

    def step():
        for _ in range(10):
            (a @ a @ a @ a)[0, 0].item()
            sum(range(3000))

    (first, *_) = gpuprobe.trace(step, counters=False).advice
    assert (
        first.code == "synchronises" and f"trace_test.py:{step.__code__.co_firstlineno + 2}" in first.message
    )


def test_a_tuned_step_gets_no_advice(torch):
    a, x = random(torch, 8192, 4096), random(torch, 1 << 27)
    assert gpuprobe.trace(lambda: (a @ a.T, x + 1)).advice == []


def test_counters_give_the_true_traffic_of_long_kernels(torch):
    a, x, short = random(torch, 8192, 4096), random(torch, 1 << 28), random(torch, 16)
    trace = gpuprobe.trace(lambda: (x.sin(), short.cos(), a @ a.T))
    need_counters(trace)
    (sine,), (cosine,) = rows_of(trace, "aten.sin"), rows_of(trace, "aten.cos")
    assert sine["dram_bytes_read"] == pytest.approx(x.nbytes, rel=0.02) and sine["tensor_share"] < 0.01
    assert 0.7 < max(row["tensor_share"] or 0 for row in rows_of(trace, "aten.mm")) < 1
    assert cosine["dram_bytes_read"] is None


def test_the_full_counters_tell_coalesced_loads_from_others(torch):
    x = torch.randn(1 << 22, 16, device="cuda")
    trace = gpuprobe.trace(lambda: (x[:, 0].sin(), x[:, :15].cos()), counters="full")
    need_counters(trace)
    (apart,), (together,) = rows_of(trace, "aten.sin"), rows_of(trace, "aten.cos")
    assert apart["sectors_per_load"] == pytest.approx(32, rel=0.05) and together["sectors_per_load"] < 6
    assert (apart["busiest_unit"], apart["stall"]) == ("dram", "long_scoreboard")


def test_the_full_counters_give_short_kernels_their_traffic_and_a_graph_its_samples(torch):
    x, graph = random(torch, 1 << 28), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        x.sin()
    trace = gpuprobe.trace(lambda: (x.sin(), x[: 1 << 22].cos()), counters="full")
    need_counters(trace)
    for operator in ("aten.sin", "aten.cos"):
        (row,) = rows_of(trace, operator)
        assert row["dram_bytes_read"] == pytest.approx(row["bytes_read"], rel=0.02)
    trace = gpuprobe.trace(graph.replay, counters="full")
    assert trace.rows()[0]["dram_bytes_read"] == pytest.approx(x.nbytes, rel=0.02)
    assert "no graph" in trace.notes[0]


def test_the_full_counters_leave_no_copy_out_of_the_total(torch):
    x, y = random(torch, 1 << 28), random(torch, 1 << 28)
    trace = gpuprobe.trace(lambda: (y.copy_(x), x[:1024].sin()), counters="full")
    need_counters(trace)
    assert trace.to_dict()["trace"]["dram_bytes_read"] == pytest.approx(x.nbytes, rel=0.05)


def test_a_long_block_keeps_the_counters_of_its_start(torch):
    x = random(torch, 1 << 28)
    x.sin().cos()
    with gpuprobe.trace(operators=False) as trace:
        x.sin()
        time.sleep(0.2)
        x.cos()
    need_counters(trace)
    read = {"sin_kernel" in row["name"]: row["dram_bytes_read"] for row in trace.rows()}
    assert read == {True: pytest.approx(x.nbytes, rel=0.02), False: None}
    assert trace.flags == ["counters_overflowed"]


# With no PyTorch in the process, CUPTI has to be found on the disk.
TRACES_NOTHING = """
import gpuprobe
try:
    print(gpuprobe.trace(lambda: None).notes, open("/proc/self/maps").read())
except gpuprobe.Error as error:
    print(error)
"""


def output_of(*launcher):
    command = [*launcher, sys.executable, "-c", TRACES_NOTHING]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, timeout=60, check=True).stdout


def test_counters_that_another_process_holds_cost_only_a_note(torch):
    with gpuprobe.trace(operators=False):
        notes = output_of()
    assert "Nothing ran" in notes and "There are no counters: another tool holds" in notes


def test_nvidias_pip_package_is_found_beside_ours(torch, tmp_path, monkeypatch):
    theirs = next(Path(torch.__file__).parents[1].glob("nvidia/*/lib/libcupti.so.*"), None)
    ours = Path(gpuprobe.__file__).parent
    if theirs is None or not (ours / "lib").exists():
        pytest.skip("these are no wheels")
    shutil.copytree(ours, tmp_path / "gpuprobe")
    (tmp_path / "nvidia").symlink_to(theirs.parents[2])
    monkeypatch.chdir(tmp_path)
    assert str(theirs.resolve()) in output_of()


@pytest.mark.skipif(not shutil.which("ncu"), reason="there is no Nsight Compute")
def test_a_trace_is_refused_under_nsight_compute():
    assert "Nsight or compute-sanitizer is attached" in output_of("ncu", "--kernel-name", "none")


def test_an_exception_comes_out_and_the_next_trace_works(torch):
    x, calls = random(torch, 1024), []

    def step():
        calls.append(x.sin())
        if torch._C._len_torch_dispatch_stack():
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        gpuprobe.trace(step)
    with pytest.raises(KeyError, match="mine"), gpuprobe.trace():
        step()
    assert torch._C._len_torch_dispatch_stack() == 0
    assert len(gpuprobe.trace(x.sin).rows()) == 1


def test_torch_profiler_works_before_and_after_and_is_refused_beside(torch):
    x = random(torch, 1 << 26)
    for _ in range(2):
        assert kernels_by_torch_profiler(torch, x.sin) == 1
        trace = gpuprobe.trace(x.sin, counters=False)
        assert trace.busy_microseconds == pytest.approx(gpuprobe.time(x.sin).value, rel=0.15)
    with torch.profiler.profile(), pytest.raises(gpuprobe.Error, match=r"torch\.profiler is running"):
        gpuprobe.trace(x.sin)
    with gpuprobe.trace(counters=False), pytest.raises(gpuprobe.Error, match="cannot start"):
        kernels_by_torch_profiler(torch, x.sin)
    assert kernels_by_torch_profiler(torch, x.sin) == 1


def test_the_work_is_what_the_mathematics_needs(torch):
    functional = torch.nn.functional
    table, query, image = random(torch, 4096, 256), random(torch, 2, 4, 512, 64), random(torch, 2, 8, 32, 32)
    places, window = torch.arange(16, device="cuda"), random(torch, 16, 8, 1, 1)

    @torch.inference_mode()
    def step():
        functional.embedding(places, table)
        table[0].expand(4096, 256).T + 1
        functional.scaled_dot_product_attention(query, query, query, is_causal=True)
        functional.conv2d(image, window, stride=2)
        torch.fft.fft(table[0].float())

    trace = gpuprobe.trace(step, counters=False)
    assert total(rows_of(trace, "aten.embedding"), "bytes_read") == 16 * 512 + 16 * 8
    assert total(rows_of(trace, "aten.add"), "bytes_read") == 512
    attention = [row for row in trace.rows() if row["kind"] == "attention"]
    assert total(attention, "operations") == pytest.approx(2 * 4 * 4 * 512 * 512 * 64 / 2)
    assert total(rows_of(trace, "aten.convolution"), "operations") == pytest.approx(2 * 2 * 16 * 16 * 16 * 8)
    assert {row["bytes_read"] for row in rows_of(trace, "aten._fft_r2c") if row["grid"]} == {None}


@pytest.mark.parametrize("mode", ["default", "reduce-overhead"])
def test_compiled_code_stays_compiled_and_has_its_work(torch, mode):
    pytest.importorskip("triton")
    x = torch.nn.Parameter(random(torch, 1 << 24), requires_grad=False)
    torch.compiler.reset()
    step = torch.compile(lambda x: x.sin().cos() + 1, mode=mode)
    (row,) = [row for row in gpuprobe.trace(lambda: step(x)).rows() if row["name"].startswith("triton")]
    assert (row["bytes_read"], row["bytes_written"]) == (x.nbytes, x.nbytes)
    assert row["graph_share"] == (mode != "default")
