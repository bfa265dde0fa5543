"""The pytest plugin, with stored reports in place of measurements."""

import json
import os
import subprocess
import sys

import gpuprobe
import pytest
from gpuprobe import _suite

# Its tests go through all of the fixture but the timing, for which they load NAME.json.
STORED = """
import time, gpuprobe, pytest, pytest_gpuprobe

@pytest.fixture(scope="session")
def _gpuprobe_card(pytestconfig):
    return pytest_gpuprobe._guard(pytestconfig)

def note(name):
    for word in ("in", "out"):
        with open("log", "a") as log:
            print(name, word, file=log)
        time.sleep(0.05)

@pytest.mark.parametrize("name", ["a", "b"])
def test_kernel(gpu_benchmark, _gpuprobe_card, name):
    note("benchmark")
    gpu_benchmark.conclude(*_gpuprobe_card.settle(lambda: (None, gpuprobe.load(name + ".json"))))

@pytest.mark.parametrize("number", range(2))
def test_other(number):
    note("other")
"""


@pytest.fixture
def run(tmp_path):
    def run(source, *arguments):
        (tmp_path / "test_it.py").write_text(source)
        environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "CUDA_VISIBLE_DEVICES": ""}
        command = [sys.executable, "-B", "-m", "pytest", "-p", "pytest_gpuprobe", "-rs", *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    return run


def test_a_run_that_does_not_use_it_is_left_alone(run):
    status, text = run("""
import sys, pytest

@pytest.fixture
def gpu_benchmark():
    return "the project's own"

def test_it(gpu_benchmark):
    assert "gpuprobe" not in sys.modules
""")
    assert status == 0 and "1 passed" in text and "= gpuprobe =" not in text


def test_it_skips_without_a_card_before_other_fixtures_need_one(run):
    status, text = run("""
import pytest

@pytest.fixture(scope="module")
def x():
    raise RuntimeError("no CUDA")

def test_it(x, gpu_benchmark):
    gpu_benchmark(print)
""")
    assert status == 0 and "1 skipped" in text and "needs a GPU" in text


@pytest.mark.parametrize("option", ["--gpuprobe-compare=absent", "--gpuprobe-tolerance=much"])
def test_a_wrong_option_stops_the_run(run, option):
    status, text = run("", option)
    assert status == pytest.ExitCode.USAGE_ERROR and option.split("=")[0] in text


def test_a_slower_test_fails_and_does_not_become_its_own_baseline(run, timed, tmp_path):
    both = ("--gpuprobe-save=base", "--gpuprobe-compare=base")
    for name in "ab":
        timed({name: 100}).save(tmp_path / f"{name}.json")
    status, text = run(STORED, *both)
    assert status == 0 and "Nothing was compared" in text

    timed({"a": 107}).save(tmp_path / "a.json")
    timed({"b": 90}).save(tmp_path / "b.json")
    status, text = run(STORED, *both)
    assert status == 1 and "1 failed, 3 passed" in text and "7.0% worse" in text and "WORSE" in text
    saved = gpuprobe.load(tmp_path / "base/NVIDIA-H100-80GB-HBM3.json")
    assert {name: saved[name].value for name in saved} == {"kernel.a": 100, "kernel.b": 90}
    assert not saved.device.get("uuid")


def test_a_wrong_entrant_fails_its_test_with_no_baseline(run, timed, tmp_path):
    timed({"a": 100}).save(tmp_path / "a.json")
    timed({"b": 100}, wrong="row 7 differs").save(tmp_path / "b.json")
    status, text = run(STORED)
    assert status == 1 and "1 failed, 3 passed" in text and "b is wrong: row 7 differs" in text


def test_under_xdist_a_benchmark_runs_alone_and_all_are_saved(run, timed, tmp_path):
    pytest.importorskip("xdist")
    for name in "ab":
        timed({name: 100}).save(tmp_path / f"{name}.json")
    status, text = run(STORED, "-p", "xdist.plugin", "-n2", "--gpuprobe-save=base")
    assert status == 0, text
    running = []
    for name, word in map(str.split, (tmp_path / "log").read_text().splitlines()):
        (running.append if word == "in" else running.remove)(name)
        assert "benchmark" not in running or len(running) == 1
    assert len(gpuprobe.load(tmp_path / "base/NVIDIA-H100-80GB-HBM3.json")) == 2


@pytest.mark.parametrize(("times", "verdict"), [
    ([101], "pass"), ([107, 100], "pass"), ([107, 107], "fail"), ([None, 107, 107], "fail"),
    ([107, None, None], "inconclusive"),
])  # fmt: skip
def test_it_measures_again_before_it_fails(timed, tmp_path, times, verdict):
    _suite.save(timed({"a": 100, "of_another_test": 5}), tmp_path)
    disturbed = timed({"a": 0}, time={"value": 100, "flags": ["contended"]})
    reports = [disturbed if time is None else timed({"a": time}) for time in times]
    assert _suite.Guard(tmp_path, None).settle(lambda: (None, reports.pop(0)))[2] == verdict
    assert not reports


def test_a_kernel_that_is_wrong_now_and_then_gets_no_second_chance(timed, tmp_path):
    _suite.save(timed({"a": 100}), tmp_path)
    reports = [timed({"a": 100}, wrong="row 7 differs"), timed({"a": 100})]
    settled = _suite.Guard(tmp_path, None).settle(lambda: (None, reports.pop(0)))
    assert settled[2:] == ("fail", "a is wrong: row 7 differs")


def test_each_model_has_its_baseline_whichever_card_measured_it(timed, tmp_path):
    def on(time, **card):
        data = timed({"a": time}).to_dict()
        return gpuprobe.loads(json.dumps({**data, "device": data["device"] | card}))

    for model in _suite.by_model([on(1, uuid="GPU-1"), on(100, uuid="GPU-2"), on(50, name="Other card")]):
        _suite.save(model, tmp_path)
    assert len(os.listdir(tmp_path)) == 2
    guard = _suite.Guard(tmp_path, None)
    assert guard.judge(on(100, uuid="GPU-3")).verdict == "pass"
    assert guard.judge(on(100, name="Other card")).verdict == "fail"
    assert guard.judge(on(100, name="A third")) is None


def test_a_call_is_known_by_its_test_and_its_parameters(run):
    status, text = run("""
import pytest, pytest_gpuprobe

class TestIt:
    @pytest.mark.parametrize("n", [64, object()], ids=["plain", "a::b"])
    def test_it(self, request, n):
        benchmark = pytest_gpuprobe._Benchmark(request.node, None)
        first = {"test": "test_it.py::TestIt::test_it", **({"n": 64} if n == 64 else {"case": "a::b"})}
        assert benchmark._parameters(None) == first
        assert benchmark._parameters("named") == first
        assert benchmark._parameters(None) == {**first, "call": 2}
""")
    assert status == 0, text
