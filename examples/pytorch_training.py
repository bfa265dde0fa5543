#!/usr/bin/env python3
"""Profiles the card between two training steps, through the C interface.

    python3 examples/pytorch_training.py build/lib/libgpuprobe.so

It trains twice, with and without profiling, and fails unless the losses are the same.
"""

import ctypes
import sys
from collections.abc import Callable
from ctypes import byref, c_char_p, c_double, c_int, c_size_t, c_uint64, c_void_p, sizeof

import torch

MODE_QUICK = 1


class Options(ctypes.Structure):
    _fields_ = [
        ("size", c_size_t), ("has_device", c_int), ("device", c_int), ("has_stream", c_int),
        ("stream", c_void_p), ("context", c_void_p), ("workspace", c_void_p),
        ("workspace_bytes", c_size_t), ("memory_limit", c_size_t), ("time_budget_ms", c_uint64),
        ("seed", c_uint64), ("progress", c_void_p), ("user_data", c_void_p),
    ]  # fmt: skip


class Metric(ctypes.Structure):
    _fields_ = [
        ("size", c_size_t), ("value", c_double), ("low", c_double), ("high", c_double),
        ("clock_mhz", c_double), ("samples", c_int), ("unit", c_char_p), ("flags", c_char_p),
    ]  # fmt: skip


class Probe:
    """A session on PyTorch's device and stream, in a workspace that PyTorch allocated."""

    def __init__(self, library: str) -> None:
        self.lib = ctypes.CDLL(library)
        self.lib.gpuprobe_last_error.restype = c_char_p
        self.workspace = torch.empty(512 << 20, dtype=torch.uint8, device="cuda")
        options = Options(
            size=sizeof(Options), has_stream=1, stream=torch.cuda.current_stream().cuda_stream,
            workspace=self.workspace.data_ptr(), workspace_bytes=self.workspace.numel(),
        )  # fmt: skip
        self.session = c_void_p()
        self.check(self.lib.gpuprobe_open(byref(options), byref(self.session)))

    def check(self, status: int) -> None:
        if status != 0:
            raise RuntimeError(self.lib.gpuprobe_last_error().decode())

    def print_profile(self) -> None:
        report = c_void_p()
        self.check(self.lib.gpuprobe_profile(self.session, MODE_QUICK, byref(report)))
        try:
            for name in ("dram.read", "dram.latency", "launch.stream"):
                metric = Metric(size=sizeof(Metric))
                self.check(self.lib.gpuprobe_report_metric(report, name.encode(), byref(metric)))
                print(f"{name}: {metric.value:.4g} {metric.unit.decode()} {metric.flags.decode()}")
        finally:
            self.lib.gpuprobe_report_free(report)

    def close(self) -> None:
        self.lib.gpuprobe_close(self.session)


def train(now_and_then: Callable[[], None]) -> list[float]:
    torch.manual_seed(0)
    layers = [torch.nn.Linear(256, 1024), torch.nn.ReLU(), torch.nn.Linear(1024, 1)]
    model = torch.nn.Sequential(*layers).cuda()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    losses = []
    for step in range(60):
        batch = torch.randn(512, 256, device="cuda")
        loss = torch.nn.functional.mse_loss(model(batch), batch.mean(1, keepdim=True))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.detach())
        if step % 20 == 10:
            now_and_then()  # runs after the step's kernels, which may not have ended yet
    return [float(loss) for loss in losses]


def main() -> int:
    if len(sys.argv) != 2:
        print(__doc__, file=sys.stderr)
        return 2
    plain = train(lambda: None)
    probe = Probe(sys.argv[1])
    try:
        profiled = train(probe.print_profile)
    finally:
        probe.close()
    print("the losses are the same" if profiled == plain else "the losses differ")
    return 0 if profiled == plain else 1


if __name__ == "__main__":
    sys.exit(main())
