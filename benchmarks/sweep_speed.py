"""How long a sweep of three short kernels over a hundred points takes, beyond setting them up."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import gpuprobe
import torch

Kernel = Callable[[Any], Any]

# A tie takes the most samples to show.
EQUAL: dict[str, Kernel] = {"add": lambda x: x + x, "mul": lambda x: x * 2, "div": lambda x: x / 0.5}
UNEQUAL: dict[str, Kernel] = {"one": lambda x: x * 2, "two": lambda x: -x * -2, "three": lambda x: -(-x * 2)}
AXES: dict[str, list[Any]] = {
    "rows": [64 * each for each in range(1, 11)],
    "columns": [256, 512, 1024, 2048, 4096],
    "dtype": [torch.bfloat16, torch.float32],
}


def measure(way: str, kernels: dict[str, Kernel], **options: Any) -> None:
    setting_up = []

    def make(rows: int, columns: int, dtype: torch.dtype) -> tuple[dict[str, Any], dict[str, int]]:
        began = time.perf_counter()
        x = torch.randn(rows, columns, dtype=dtype, device="cuda")
        variants = {name: partial(kernel, x) for name, kernel in kernels.items()}
        for variant in variants.values():
            variant()  # the first call loads its kernel
        torch.cuda.synchronize()
        setting_up.append(time.perf_counter() - began)
        return variants, {"bytes_read": x.nbytes, "bytes_written": x.nbytes}

    began = time.perf_counter()
    sweep = gpuprobe.sweep(make, **AXES, **options, progress=False)
    swept = time.perf_counter()
    sweep.to_text("markdown")
    sweep.to_text("svg")
    rows = sweep.rows()
    print(
        f"{way}: {len(sweep.races)} points in {swept - began - sum(setting_up):.2f} s;",
        f"rows, table and chart in {time.perf_counter() - swept:.2f} s;",
        f"{sum(bool(row['flags']) for row in rows)} of {len(rows)} times are flagged",
    )


if __name__ == "__main__":
    print(torch.cuda.get_device_name())
    measure("equal kernels", EQUAL)
    measure("unequal kernels", UNEQUAL)
    measure("unequal kernels and a reference", UNEQUAL, reference="one")
