"""Sweeps and suites on a card. tests/host/python has all that needs none."""

import subprocess
import sys
from importlib import metadata
from pathlib import Path
from xml.etree import ElementTree

import gpuprobe
import pytest


def test_a_sweep_frees_each_point_and_goes_on_past_one_that_does_not_fit(torch):
    held = []

    def make(mib, dtype):
        held.append(torch.cuda.memory_allocated())
        x = torch.ones((mib << 20) // dtype.itemsize, dtype=dtype, device="cuda")
        cycle = [x]
        cycle.append(cycle)
        variants = {"thrice": lambda: x.neg().neg().neg(), "once": lambda: cycle[0].neg()}
        return variants, {"bytes_read": x.nbytes}

    sweep = gpuprobe.sweep(make, dtype=[torch.bfloat16, torch.float32], mib=[64, 16, 1 << 22])
    assert max(held) - held[0] < 8 << 20
    assert [(point["mib"], why) for point, why in sweep.skipped] == [(1 << 22, "out_of_memory")] * 2
    assert [race.fastest for _, race in sweep.races] == ["once"] * 4
    rows = [(row["dtype"], row["mib"]) for row in sweep.rows() if row["name"] == "once" and row["bandwidth"]]
    assert rows == [("bfloat16", 16), ("bfloat16", 64), ("float32", 16), ("float32", 64)]
    assert "too little device memory" in sweep.to_text("markdown")
    assert "The card's limit" in "".join(ElementTree.fromstring(sweep.to_text("svg")).itertext())


def test_ctrl_c_in_a_timed_function_keeps_the_points_so_far(spin):
    calls = iter(range(3))

    def interrupted():
        if next(calls) == 2:  # the first is made before the library has it
            raise KeyboardInterrupt

    sweep = gpuprobe.sweep(lambda n: interrupted if n == 2 else spin(20_000), n=[1, 2, 3])
    assert [row["n"] for row in sweep.rows()] == [1]
    assert sweep.skipped == [({"n": 2}, "cancelled"), ({"n": 3}, "cancelled")]


def test_the_story_of_the_rmsnorm(torch, tmp_path, monkeypatch):
    pytest.importorskip("triton")
    # Only a wheel declares the plugin, and the package may have been installed without one.
    if not any(each.entry_points for each in metadata.distributions(name="gpuprobe")):
        monkeypatch.setenv("PYTEST_PLUGINS", "pytest_gpuprobe")
    example = Path(__file__).resolve().parents[3] / "examples/rmsnorm.py"
    subprocess.run([sys.executable, "-B", example, tmp_path], check=True)  # it checks each step
    assert (tmp_path / "rmsnorm.md").read_text().count("WRONG") == 4
    assert "Attainable" in (tmp_path / "rmsnorm.svg").read_text()
