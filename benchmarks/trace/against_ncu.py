"""Holds a trace's counters against ncu's, for their speed and their DRAM bytes.

Usage: against_ncu.py. It runs itself under ncu, with the word "step" or "kernel".
"""

from __future__ import annotations

import csv
import statistics
import subprocess
import sys

import gpuprobe
import models
import torch
from main import milliseconds
from models import Step

NCU = ["ncu", "--profile-from-start", "off", "--clock-control", "none", "--csv", "--print-units", "base"]
METRICS = "dram__bytes_read.sum,dram__bytes_write.sum,sm__pipe_tensor_cycles_active.avg"
OPTIONS = {"step": ["--cache-control", "none", "--metrics", METRICS], "kernel": ["--set", "full"]}


def make(what: str) -> Step:
    if what == "step":
        return models.make("prefill", "eager")
    rows = torch.randn(8192, 4096, device="cuda", dtype=torch.bfloat16)
    rows.softmax(-1)
    return lambda: rows.softmax(-1)


def under_ncu(step: Step) -> None:
    torch.cuda.profiler.start()
    print(f"ncu: {milliseconds(step):.0f} ms", file=sys.stderr)
    torch.cuda.profiler.stop()


def ours(what: str, step: Step) -> gpuprobe.Trace:
    traces = []
    took = [
        milliseconds(lambda: traces.append(gpuprobe.trace(step, counters=what == "step" or "full")))
        for _ in range(4)
    ]
    print(f"gpuprobe, one {what}: {statistics.median(took[1:]):.0f} ms, and {took[0]:.0f} the first time")
    return traces[-1]


def compare_bytes(trace: gpuprobe.Trace, output: str) -> None:
    lines = csv.DictReader(line for line in output.splitlines() if line.startswith('"'))
    read = [each for each in lines if each["Metric Name"] == "dram__bytes_read.sum"]
    rows, theirs = trace.rows(), [0.0] * len(trace.rows())
    kernels = [each["row"] for each in trace.to_dict()["trace"]["timeline"] if rows[each["row"]]["grid"]]
    for row, line in zip(kernels, read, strict=True):
        theirs[row] += float(line["Metric Value"].replace(",", ""))
    for row, bytes_read in zip(rows, theirs):
        if row["microseconds"] > 40 * row["calls"] and row["dram_bytes_read"]:
            print(f"{row['operator']:44} reads {row['dram_bytes_read'] / bytes_read:7.1%} of ncu's bytes")


def against_true_sizes() -> None:
    """Each negation reads what no cache holds, between a kernel that hardly reads and one that does."""
    sizes = [size << 20 for size in (64, 96, 128, 256)]
    arrays = [torch.randn(size // 4, device="cuda") for size in sizes]
    other, small = torch.randn(1 << 26, device="cuda"), torch.randn(1024, 1024, device="cuda")

    def step() -> None:
        for each in arrays:
            other.sum()
            small @ small
            each.neg()

    for row in gpuprobe.trace(step).rows():
        if row["operator"] == "aten.neg" and row["dram_bytes_read"]:
            share = row["dram_bytes_read"] / row["bytes_read"]
            print(f"A kernel of {row['microseconds']:3.0f} us reads {share:7.1%} of its size")


if __name__ == "__main__":
    if sys.argv[1:]:
        under_ncu(make(sys.argv[1]))
        sys.exit()
    against_true_sizes()
    for what, options in OPTIONS.items():
        trace = ours(what, make(what))
        command = [*NCU, *options, sys.executable, __file__, what]
        output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        if what == "step":
            compare_bytes(trace, output)
