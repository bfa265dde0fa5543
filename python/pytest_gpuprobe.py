"""The gpu_benchmark fixture. pytest loads this in every run, so it imports gpuprobe only on use."""

from __future__ import annotations

import fcntl
import os
import tempfile
import warnings
from collections.abc import Callable, Generator, Mapping
from typing import TYPE_CHECKING, Any, TypeVar

import pytest

if TYPE_CHECKING:
    from gpuprobe import Report
    from gpuprobe._suite import Guard

Hook = TypeVar("Hook", bound="Callable[..., object]")

# Only our gpu_benchmark asks for it, and not a project's own fixture of that name.
_CARD_FIXTURE = "_gpuprobe_card"


def _outermost(hook: Hook) -> Hook:
    wrapper: Hook = pytest.hookimpl(hookwrapper=True, tryfirst=True)(hook)
    return wrapper


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("gpuprobe", "timing GPU kernels with gpu_benchmark").addoption
    add("--gpuprobe-save", metavar="DIR", help="store the times here, in a file for each model of card")
    add("--gpuprobe-compare", metavar="DIR", help="fail a test that is slower than the times stored here")
    add("--gpuprobe-tolerance", metavar="PERCENT", help="how much slower fails (5%%)")


def _folder(config: pytest.Config, option: str) -> str | None:
    given = config.getoption(option)
    if given is None:
        return None
    return str(os.path.realpath(config.invocation_params.dir / os.path.expanduser(given)))


def _guard(config: pytest.Config) -> Guard:
    from gpuprobe._suite import Guard

    return Guard(_folder(config, "gpuprobe_compare"), config.getoption("gpuprobe_tolerance"))


def pytest_configure(config: pytest.Config) -> None:
    save, compare = _folder(config, "gpuprobe_save"), _folder(config, "gpuprobe_compare")
    if compare not in (None, save) and not os.path.isdir(compare or ""):
        raise pytest.UsageError(f"--gpuprobe-compare: there is no folder {compare}")
    if save is not None and os.path.exists(save) and not os.path.isdir(save):
        raise pytest.UsageError(f"--gpuprobe-save: {save} is not a folder")
    if (tolerance := config.getoption("gpuprobe_tolerance")) is not None:
        import gpuprobe

        empty = gpuprobe.loads('{"format": "gpuprobe-report", "version": 1, "metrics": {}}')
        try:
            gpuprobe.compare(empty, empty, tolerance=tolerance)
        except gpuprobe.Error as error:
            raise pytest.UsageError(f"--gpuprobe-tolerance: {error}") from None
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(_Summary(config))


def pytest_collection_finish(session: pytest.Session) -> None:
    if any(map(_is_benchmark, session.items)) and hasattr(session.config, "workerinput"):
        session.config.pluginmanager.register(_Turns(session.config))


def _is_benchmark(item: pytest.Item) -> bool:
    return _CARD_FIXTURE in getattr(item, "fixturenames", ())


class _Turns:
    """Under xdist a benchmark runs alone, with its fixtures: any other test may use the card too."""

    def __init__(self, config: Any) -> None:
        # A local worker's temporary folder is in the run's own.
        folder = os.path.dirname(config.option.basetemp or "") or tempfile.gettempdir()
        self._path = os.path.join(folder, f"gpuprobe-{config.workerinput['testrunuid']}.lock")

    @_outermost  # so that the wait is outside any time limit on the test
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, None, None]:
        with open(self._path, "a+b") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX if _is_benchmark(item) else fcntl.LOCK_SH)
            yield
            fcntl.flock(lock, fcntl.LOCK_UN)  # a test's forked child may keep the file open


class _Benchmark:
    """One test's gpu_benchmark. While the test runs it is a plugin, and adds to the test's report."""

    def __init__(self, item: Any, guard: Guard) -> None:
        self._item = item
        self._guard = guard
        self._labels: list[object] = []
        self._reports: list[str] = []

    def _parameters(self, label: object) -> dict[str, object]:
        """What tells this call from all others of the suite, in every run alike."""
        parameters: dict[str, object] = {"test": f"{self._item.parent.nodeid}::{self._item.originalname}"}
        case = getattr(self._item, "callspec", None)
        if case is not None:
            plain = all(map(_reads_alike_in_every_run, case.params.values()))
            plain &= not {"test", "call"} & {*case.params}
            parameters |= case.params if plain else {"case": case.id}
        self._labels.append(label)
        count = self._labels.count(label)
        return parameters if count == 1 else {**parameters, "call": count}

    def __call__(self, function: Any, **options: Any) -> Any:
        __tracebackhide__ = True
        import gpuprobe

        given = options.get("parameters") or {}
        parameters = {**self._parameters((options.get("name"), dict(given))), **given}
        timer: Any = gpuprobe.race if isinstance(function, Mapping) else gpuprobe.time

        def measure() -> tuple[Any, Report]:
            measured = timer(function, **{**options, "parameters": parameters})
            return measured, measured.report

        return self.conclude(*self._guard.settle(measure))

    def conclude(self, measured: Any, report: Report, verdict: str, why: str) -> Any:
        __tracebackhide__ = True
        import gpuprobe

        self._reports.append(report.to_text("json"))
        if verdict == "fail":
            pytest.fail(why, pytrace=False)
        if verdict == "inconclusive":
            warnings.warn(why, gpuprobe.MeasurementWarning, stacklevel=3)
        return measured

    @_outermost
    def pytest_runtest_makereport(self) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if report.when == "call":
            report.gpuprobe_reports = self._reports  # xdist carries a report's attributes


def _reads_alike_in_every_run(value: object) -> bool:
    if isinstance(value, (tuple, list)):
        return all(map(_reads_alike_in_every_run, value))
    return value is None or isinstance(value, (int, float, str)) or type(value).__name__ == "dtype"


@pytest.fixture(scope="session", name=_CARD_FIXTURE)
def _card(pytestconfig: pytest.Config) -> Guard:
    """Its scope puts it before the test's own fixtures, which would fail without a card."""
    import gpuprobe

    try:
        gpuprobe.devices()
    except gpuprobe.Error as error:
        if error.code not in ("no_driver", "old_driver", "no_device"):
            raise
        pytest.skip(f"gpu_benchmark needs a GPU: {error}")
    return _guard(pytestconfig)


@pytest.fixture
def gpu_benchmark(request: pytest.FixtureRequest, _gpuprobe_card: Guard) -> Generator[_Benchmark, None, None]:
    """Times a function as gpuprobe.time() does, or a dict of them as gpuprobe.race() does."""
    benchmark = _Benchmark(request.node, _gpuprobe_card)
    request.config.pluginmanager.register(benchmark)
    yield benchmark
    request.config.pluginmanager.unregister(benchmark)


class _Summary:
    """Gathers the workers' calls, to show and to save."""

    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._texts: list[tuple[str, bool]] = []
        self._lines: list[str] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._texts += [(text, report.passed) for text in getattr(report, "gpuprobe_reports", ())]

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self._texts:
            return
        import gpuprobe
        from gpuprobe import _suite

        guard, folder = _guard(self._config), _folder(self._config, "gpuprobe_save")
        reports = [(gpuprobe.loads(text), passed) for text, passed in self._texts]
        try:
            for model in _suite.by_model(report for report, _ in reports):
                self._lines.append(gpuprobe.Sweep(model).to_text())
                if (verdict := guard.judge(model)) is not None:
                    self._lines.append(verdict.to_text())
                elif guard.folder is not None:
                    path = _suite.file_for(model, guard.folder)
                    self._lines.append(f"Nothing was compared: {path} has none of these calls.")
            if folder is not None:
                # A test that failed must not become its own baseline.
                kept = [report for report, passed in reports if passed or folder != guard.folder]
                self._lines += [f"Saved {_suite.save(model, folder)}" for model in _suite.by_model(kept)]
        except (gpuprobe.Error, OSError) as error:
            self._lines.append(f"ERROR: {error}")
            session.exitstatus = session.exitstatus or pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._lines:
            terminalreporter.section("gpuprobe")
            terminalreporter.write_line("\n".join(self._lines).rstrip("\n"))
