"""A card's figures by name, and their files. Needs no GPU."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from ctypes import byref, c_size_t, c_void_p, sizeof
from functools import cached_property
from typing import Any, Union

from . import _library
from ._calls import row_of
from ._errors import InvalidArgumentError, NotFoundError
from ._figure import Figure
from ._library import Handle, Path, encode, make
from ._result import ResultWithPage

_IDENTITY = ("uuid", "pci_bus_id", "serial")


class Curve:
    """One figure against one parameter."""

    def __init__(self, data: dict[str, Any]) -> None:
        self._points: list[dict[str, Any]] = data["points"]
        self.label: str = data.get("label", "")
        self.x_label: str = data.get("x_label", "")
        self.x_unit: str = data.get("x_unit", "")
        self.y_label: str = data.get("y_label", "")
        self.y_unit: str = data.get("y_unit", "")
        self.x: list[float] = [point["x"] for point in self._points]
        self.y: list[float] = [point["y"] for point in self._points]

    def rows(self) -> list[dict[str, Any]]:
        """A row for each point, for pandas.DataFrame()."""
        return [{**point, "flags": ",".join(point.get("flags", ()))} for point in self._points]

    def __repr__(self) -> str:
        return f"<Curve {self.label!r}: {len(self.x)} points>"


class Report(ResultWithPage, Mapping[str, Figure]):
    """Everything measured on one card in one run: a mapping from names such as "dram.read"."""

    # Nothing is read before it is asked for, since many reports are only handed back to the library.
    @cached_property
    def _metrics(self) -> dict[str, Figure]:
        return {name: Figure(data) for name, data in self._data["metrics"].items()}

    @cached_property
    def mode(self) -> str:
        return str(self._data["mode"])

    @cached_property
    def device(self) -> dict[str, Any]:
        return dict(self._data["device"])

    @cached_property
    def environment(self) -> dict[str, Any]:
        return dict(self._data["environment"])

    @cached_property
    def curves(self) -> dict[str, Curve]:
        return {name: Curve(data) for name, data in self._data["curves"].items()}

    @cached_property
    def skipped(self) -> dict[str, str]:
        """The reason for each figure that was asked for and is absent."""
        return dict(self._data["skipped"])

    @cached_property
    def errors(self) -> list[str]:
        """The message of each probe that failed."""
        return list(self._data.get("errors", []))

    @property
    def calls(self) -> list[dict[str, Any]]:
        """A row for each timed call, with its parameters, work and figures, for pandas.DataFrame()."""
        return [row_of(call) for call in self._data.get("calls", ())]

    def __getitem__(self, name: str) -> Figure:
        if name not in self._metrics:  # the library says why
            metric = _library.Metric(size=sizeof(_library.Metric))
            _library.call("report_metric", self._handle.pointer, encode(str(name)), byref(metric))
        return self._metrics[name]

    def __contains__(self, name: object) -> bool:
        return name in self._metrics

    def __iter__(self) -> Iterator[str]:
        return iter(self._metrics)

    def __len__(self) -> int:
        return len(self._metrics)

    def __reduce__(self) -> tuple[Callable[[str], Report], tuple[str]]:
        return loads, (self.to_text("json"),)

    def rows(self) -> list[dict[str, Any]]:
        """A row for each metric, for pandas.DataFrame()."""
        return [{"name": name, **figure._row(), "limit": figure.limit} for name, figure in self.items()]

    def save(self, path: Path) -> None:
        """Writes it as JSON. The file is replaced whole or not at all."""
        _library.call("report_save", self._handle.pointer, encode(path))


ReportOrPath = Union[Report, Path]
Reports = Union[ReportOrPath, Iterable[ReportOrPath]]


def load(path: Path) -> Report:
    """The one report in a file."""
    return Report(make("report", "report_load", encode(path)))


def loads(text: str | bytes) -> Report:
    """The one report in a text."""
    data = text.encode(errors="replace") if isinstance(text, str) else memoryview(text).tobytes()
    return Report(make("report", "report_parse", data, c_size_t(len(data))))


def load_all(path: Path) -> list[Report]:
    """Every report in a file, such as a job's log or the output for several cards."""
    return [Report(handle) for handle in handles_in(make("result", "load_reports", encode(path)))]


def merge_reports(reports: Reports) -> Report:
    """One report with all that several of one card hold. Of two figures with one name, the later stays."""
    with gathered(reports) as (array, count):
        return Report(make("report", "merge_reports", array, count))


def with_calls(report: Report, calls: list[dict[str, Any]], *, of_model: bool = False) -> Report:
    """A report of the same run with only these calls. `of_model` leaves out which card it was."""
    data, names = report._data, {call.get("metric") for call in calls}

    def theirs(figures: dict[str, Any]) -> dict[str, Any]:
        return {name: figures[name] for name in figures if {name, name.rpartition(".")[0]} & names}

    device = {key: data["device"][key] for key in data["device"] if not (of_model and key in _IDENTITY)}
    kept = {key: data[key] for key in ("format", "version", "mode", "environment")}
    figures = {"metrics": theirs(data["metrics"]), "skipped": theirs(data["skipped"]), "calls": calls}
    return loads(json.dumps({**kept, "device": device, **figures}))


def load_folder(folder: Path) -> Report:
    """The one card's reports in a folder, merged."""
    first, *others = handles_in(make("result", "load_folder", encode(folder)))
    if others:
        raise InvalidArgumentError(f"{folder} has reports of {1 + len(others)} cards where one is needed")
    return Report(first)


def handles_in(result: Handle) -> Iterator[Handle]:
    with contextlib.suppress(NotFoundError):
        for index in itertools.count():
            yield make("report", "result_report", result.pointer, c_size_t(index))


def _handles_of(reports: Reports) -> Iterator[Handle]:
    if isinstance(reports, Report):
        yield reports._handle
    elif not isinstance(reports, (str, os.PathLike)):
        if not isinstance(reports, Iterable):
            raise InvalidArgumentError(f"expected reports or their files, not {type(reports).__name__}")
        for each in reports:
            yield from _handles_of(each)
    elif os.path.isdir(reports):
        names = sorted(name for name in os.listdir(reports) if not name.startswith("."))
        yield from _handles_of(os.path.join(reports, name) for name in names)
    else:
        yield from handles_in(make("result", "load_reports", encode(reports)))


@contextlib.contextmanager
def gathered(reports: Reports) -> Iterator[tuple[object, c_size_t]]:
    """An array of gpuprobe_report and its length, from reports, files and folders."""
    handles = list(_handles_of(reports))
    yield (c_void_p * len(handles))(*(handle.pointer for handle in handles)), c_size_t(len(handles))


def report_of(result: Handle, index: int = 0) -> Report:
    return Report(make("report", "result_report", result.pointer, c_size_t(index)))


def as_report(report: ReportOrPath) -> Report:
    return report if isinstance(report, Report) else load(report)


class ResultWithReport(ResultWithPage):
    @property
    def report(self) -> Report:
        """The figures behind it, to save or to compare."""
        return report_of(self._handle)
