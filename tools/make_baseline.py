#!/usr/bin/env python3
"""Prints a built-in baseline for lib/verdict/baselines, from healthy cards of one model.

Usage: make_baseline.py GPUPROBE REPORT...
The reports are all default profiles, or all burns.
Each figure is the median over the runs; one that depends on the host is the worse quartile.
The curves, which are only drawn, are the first report's.
"""

import json
import subprocess
import sys
from pathlib import Path


def main(gpuprobe: str, paths: list[str]) -> None:
    reports = [json.loads(Path(path).read_text()) for path in paths]
    for report in reports:
        del report["device"]["uuid"]  # so that each run of a card has a vote
    written = subprocess.run(
        [gpuprobe, "fleet", "-", "--output", "/dev/stderr", "--write-baseline", "/dev/stdout"],
        input="\n".join(map(json.dumps, reports)), stdout=subprocess.PIPE, text=True, check=False)
    if written.returncode not in (0, 4):  # two runs are too few to judge, and still have medians
        sys.exit(written.returncode)
    baseline = json.loads(written.stdout)
    for metric in baseline["metrics"].values():
        if metric["class"] in ("launch", "host_link"):
            metric["value"] = metric["low" if metric["better"] == "higher" else "high"]
    if baseline["mode"] != "burn":  # whose curves hold for one length only
        baseline["curves"] = reports[0]["curves"]
    print(json.dumps(baseline, separators=(",", ":")))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
