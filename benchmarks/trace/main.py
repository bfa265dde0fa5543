"""Holds gpuprobe.trace() against torch.profiler, and its advice against real cures.

    python benchmarks/trace/main.py [wastes] [prefill:eager ...]

With no words it runs every model in every mode, and the wastes.
"""

from __future__ import annotations

import statistics
import sys
import time

import gpuprobe
import models
import torch
from models import Step


def milliseconds(call: Step) -> float:
    torch.cuda.synchronize()
    began = time.perf_counter()
    call()
    torch.cuda.synchronize()
    return (time.perf_counter() - began) * 1e3


def step_microseconds(step: Step) -> float:
    return 1e3 * statistics.median(milliseconds(step) for _ in range(11))


def by_torch_profiler(step: Step) -> list[float]:
    milliseconds(step)
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        milliseconds(step)
    return [each.device_time for each in profile.events() if each.device_type.name == "CUDA"]


def measure_model(name: str, step: Step) -> None:
    # Heavy work lowers the clock, so single runs differ by several percent. The two take turns.
    traces, answers, profiles = [gpuprobe.trace(step, counters=False)], [], []
    for _ in range(3):
        answers.append(milliseconds(lambda: traces.append(gpuprobe.trace(step, counters=False))))
        profiles.append(by_torch_profiler(step))
    trace = sorted(traces[1:], key=lambda each: each.busy_microseconds)[1]
    theirs, plain = sorted(profiles, key=sum)[1], statistics.median(answers)
    rows = trace.rows()
    total = sum(row["microseconds"] for row in rows)
    known = [row for row in rows if row["attainable_microseconds"] is not None]
    long = [row for row in known if row["microseconds"] > 20 * row["calls"]]
    print(
        f"{name:18} {sum(row['calls'] for row in rows):4.0f} of {len(theirs):4} kernels,"
        f" {total / sum(theirs):6.1%} of their time; step {trace.wall_microseconds / 1e3:5.1f} ms;"
        f" answer {plain:4.0f} ms;"
        f" attainable for {sum(row['microseconds'] for row in known) / total:6.1%}, at most"
        f" {max((row['attainable_microseconds'] / row['microseconds'] for row in long), default=0):4.0%}"
        f" of a row; {' '.join(each.code for each in trace.advice)} {' '.join(trace.flags)}"
    )


def measure_wastes() -> None:
    from wastes import wastes

    named = close = count = 0
    for name, code, wasteful, cured in wastes():
        first = gpuprobe.trace(wasteful).advice[:1]
        left = [each.code for each in gpuprobe.trace(cured).advice]
        real = step_microseconds(wasteful) - step_microseconds(cured)
        said, gain = (first[0].code, first[0].microseconds) if first else ("nothing", 0)
        count += 1
        named += said == code
        close += said == code and abs(gain - real) < 0.3 * real
        print(f"{name:18} {code:16} advice {said:20} {gain:6.0f} us, real {real:6.0f}; once cured {left}")
    print(f"Of {count} wastes the first advice names {named}, with a gain within 30% in {close}.")


if __name__ == "__main__":
    print(torch.cuda.get_device_name())
    every = [f"{name}:{mode}" for name in models.MODELS for mode in models.MODES]
    for word in sys.argv[1:] or [*every, "wastes"]:
        if word == "wastes":
            measure_wastes()
        else:
            measure_model(word, models.make(*word.split(":")))
