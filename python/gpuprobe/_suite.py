"""The timed calls of a test suite, and their baselines: a file for each model of card."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from ._library import Path
from ._report import Report, load, merge_reports, with_calls
from ._verdict import Tolerance, Verdict, compare

Measured = TypeVar("Measured")

_ATTEMPTS = 3


def file_for(report: Report, folder: Path) -> str:
    return os.path.join(folder, re.sub(r"[^\w.]+", "-", report.device["name"]) + ".json")


def joined(reports: Iterable[Report]) -> Report:
    """One report that stands for their model. Of two with one name, the later call stays."""
    calls = [with_calls(each, each._data.get("calls", []), of_model=True) for each in reports]
    return merge_reports(calls)


def by_model(reports: Iterable[Report]) -> list[Report]:
    models: dict[str, list[Report]] = {}
    for report in reports:
        models.setdefault(report.device["name"], []).append(report)
    return [joined(each) for each in models.values()]


def save(report: Report, folder: Path) -> str:
    """Keeps the calls that the model's file has besides, since a run may be of a few tests."""
    path = file_for(report, folder)
    os.makedirs(folder, exist_ok=True)
    earlier = [load(path)] if os.path.exists(path) else []
    merge_reports([with_calls(report, []), *earlier, report]).save(path)
    return path


def _identity(call: dict[str, Any]) -> object:
    return call["name"], call.get("parameters"), call["cache"], call["sustained"]


def _wrong_outputs(report: Report) -> str:
    return "\n".join(
        f"{call['name']} {verb}: {call[figure]}"
        for call in report._data["calls"]
        for figure, verb in (("wrong", "is wrong"), ("disagrees", "disagrees"))
        if call.get(figure)
    )


class Guard:
    """Holds timed calls to those in a folder of baselines, if there is one."""

    def __init__(self, folder: Path | None, tolerance: Tolerance) -> None:
        self.folder = folder
        self._tolerance = tolerance
        self._baselines: dict[str, Report | None] = {}

    def baseline_for(self, report: Report) -> Report | None:
        if self.folder is None:
            return None
        path = file_for(report, self.folder)
        if path not in self._baselines:
            self._baselines[path] = load(path) if os.path.exists(path) else None
        return self._baselines[path]

    def judge(self, report: Report) -> Verdict | None:
        """None if the baseline has none of its calls. The baseline's others are not missed."""
        baseline = self.baseline_for(report)
        if baseline is None:
            return None
        wanted = [_identity(call) for call in report._data["calls"]]
        calls = [call for call in baseline._data.get("calls", []) if _identity(call) in wanted]
        return compare(with_calls(baseline, calls), report, tolerance=self._tolerance) if calls else None

    def settle(self, measure: Callable[[], tuple[Measured, Report]]) -> tuple[Measured, Report, str, str]:
        """Measures again while there is doubt. Also gives "pass", "fail" or "inconclusive", and why.

        One pass is enough, since a disturbance only adds time. A slowdown must be seen twice. A wrong
        output need not be, since a data race may not show again.
        """
        failures = 0
        for _ in range(_ATTEMPTS):
            measured, report = measure()
            if why := _wrong_outputs(report):
                return measured, report, "fail", why
            verdict = self.judge(report)
            flags = {flag for call in report._data["calls"] for flag in call.get("time", {}).get("flags", ())}
            if verdict or (verdict is None and not flags):
                return measured, report, "pass", ""
            if verdict is None:
                why = f"The time is flagged {', '.join(sorted(flags))}."
                continue
            why = " ".join(found["message"] for found in verdict.findings)
            failures += verdict.verdict == "fail"
            if failures == 2:
                return measured, report, "fail", f"{why} It failed in two measurements."
        return measured, report, "inconclusive", why
