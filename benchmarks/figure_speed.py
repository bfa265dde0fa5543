#!/usr/bin/env python3
"""How long one figure of a short kernel takes, and how well it repeats, beside Triton's do_bench.

Usage: figure_speed.py [build/bin/test_neighbour]. It needs PyTorch, Triton and the gpuprobe package.
With that program it measures beside a process that streams memory too.
"""

from __future__ import annotations

import functools
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import TypeVar

import gpuprobe
import torch
import triton.testing

Call = Callable[[], object]
Answer = TypeVar("Answer")


def kernels() -> dict[str, Call]:
    calls: dict[str, Call] = {}
    for name, rows in {"neg 4 KiB": 2, "neg 8 MiB": 4096, "neg 32 MiB": 16384}.items():
        x = torch.randn(rows, 1024, device="cuda", dtype=torch.bfloat16)
        calls[name] = functools.partial(torch.neg, x, out=torch.empty_like(x))
    a = torch.randn(1024, 1024, device="cuda", dtype=torch.bfloat16)
    return {**calls, "matmul 1024": functools.partial(torch.mm, a, a)}


def repeated(measure: Callable[[], Answer], count: int) -> tuple[float, list[Answer]]:
    """The median milliseconds that it takes, and its answers."""
    measure()
    spent, answers = [], []
    for _ in range(count):
        began = time.perf_counter()
        answers.append(measure())
        spent.append(1e3 * (time.perf_counter() - began))
    return statistics.median(spent), answers


def spread(values: list[float]) -> str:
    return f"{statistics.median(values):6.2f} us +- {statistics.stdev(values):.2f}"


def show_figures(calls: dict[str, Call], count: int) -> None:
    for name, call in calls.items():
        for cache in ("warm", "cold"):
            spent, times = repeated(functools.partial(gpuprobe.time, call, cache=cache), count)
            card = spread([each.value for each in times])
            wall = spread([each.wall_time.value for each in times if each.wall_time])
            flags = [flag for each in times for flag in each.flags]
            print(f"{name:12} {cache} {spent:6.2f} ms; card {card}; wall {wall}", *flags)


def main() -> None:
    print(torch.cuda.get_device_name())
    calls = kernels()
    show_figures(calls, 30)
    for timer in (gpuprobe.do_bench, triton.testing.do_bench):
        spent, _ = repeated(functools.partial(timer, calls["neg 8 MiB"]), 3)
        print(f"{timer.__module__}.do_bench {spent:.2f} ms")
    if sys.argv[1:]:
        command = [sys.argv[1], "memory"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
            assert other.stdout is not None
            other.stdout.readline()
            print("beside a process that streams memory")
            show_figures(calls, 5)


if __name__ == "__main__":
    main()
