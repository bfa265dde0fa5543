"""Keeps a session open in each context, and gives a call its turn on it."""

from __future__ import annotations

import contextlib
import copy
import os
import threading
from collections.abc import Iterator
from ctypes import byref, c_uint64, c_void_p, sizeof
from typing import Any

from . import _frameworks, _library
from ._callbacks import Callbacks
from ._errors import Error, InvalidArgumentError
from ._library import Handle, Options, encode_options
from ._report import Report

# How often a long call returns to Python, which is when Ctrl-C acts. Each time it has to wait for
# the GIL, and another thread may keep that for 5 ms.
_SIGNAL_INTERVAL_MS = 50

_NO_LIMITS = (b"{}", (0, 0))
_LIMITS = ("max_memory", "time_budget", "seed")

_cuda_process: int | None = None


def call_driver(name: str, *arguments: object) -> None:
    """Calls a function that starts CUDA, unless this process is a fork of one that had."""
    global _cuda_process
    if _cuda_process not in (None, os.getpid()):
        raise Error(
            "this process was forked after CUDA had started, and so cannot use the card; "
            "start workers with multiprocessing's 'spawn' method",
            "cuda",
        )
    _library.call(name, *arguments)
    _cuda_process = os.getpid()


class Caller:
    """Calls the library so that Ctrl-C and the callbacks' exceptions come out."""

    def __init__(self) -> None:
        self.callbacks = Callbacks()
        self._progress = self.callbacks.wrap(lambda: None)

    def options(self, json: bytes, workspace: tuple[int, int], context: int | None) -> Options:
        return Options(
            size=sizeof(Options), context=context, workspace=workspace[0], workspace_bytes=workspace[1],
            progress=self._progress, progress_interval_ms=_SIGNAL_INTERVAL_MS, json=json,
        )  # fmt: skip

    def make(self, kind: str, name: str, *arguments: object) -> Handle:
        handle = Handle(kind)
        _library.require_ok(self.callbacks.call(_library.function(name), *arguments, handle.place))
        return handle


class Session(Caller):
    """It is closed only on request: at exit its context may be gone, and after a fork it is."""

    def __init__(self, json: bytes, workspace: tuple[int, int], context: int | None) -> None:
        super().__init__()
        self.pointer = c_void_p()
        _library.call("open", byref(self.options(json, workspace, context)), byref(self.pointer))

    def measure(self, kind: str, name: str, *arguments: object) -> Handle:
        return self.make(kind, name, self.pointer, *arguments)

    def close(self) -> None:
        _library.function("close")(self.pointer)


class Context:
    """A CUDA context's session, and beside it the last one that was asked for with limits."""

    def __init__(self, handle: int | None, session: Session) -> None:
        self.handle = handle
        self.device: dict[str, Any] = Report(session.measure("report", "describe")).device
        self.call_overhead: float | None = None
        self._sessions = {_NO_LIMITS: session}
        self._lock = threading.RLock()
        self._in_use = False

    def _session(self, limits: tuple[bytes, tuple[int, int]]) -> Session:
        if limits not in self._sessions:
            for old in self._sessions.keys() - {_NO_LIMITS}:
                self._sessions.pop(old).close()
            self._sessions[limits] = Session(*limits, self.handle)
        return self._sessions[limits]

    @contextlib.contextmanager
    def turn(self, limits: tuple[bytes, tuple[int, int]], *streams: int) -> Iterator[Session]:
        """A session to this thread alone, once the work in the streams is done."""
        with self._lock:
            if self._in_use:
                raise InvalidArgumentError("a function that is being timed cannot measure as well")
            try:
                self._in_use = True
                session = self._session(limits)
                for stream in streams:
                    _library.call("wait", session.pointer, c_void_p(stream))
                yield session
            finally:
                self._in_use = False


_contexts: dict[int, Context] = {}


class Place:
    """Where a call works, and within what limits, which it takes out of the call's options."""

    def __init__(self, device: object, stream: object, workspace: object, options: dict[str, Any]) -> None:
        limits = {name: options.pop(name) for name in _LIMITS if name in options}
        self._stream = None if stream is None else _frameworks.stream_handle(stream)
        self._workspace = (0, 0) if workspace is None else _frameworks.device_span(workspace)
        producer = _frameworks.producing_stream(workspace)
        self._workspace_streams = [] if producer is None else [producer]
        self._limits = encode_options(limits)
        # A stream of its own says which card is meant.
        card = {"device": None if self._stream and device is None else _frameworks.device_name(device)}
        self._card = encode_options(card)
        self._both = encode_options({**limits, **card})
        self._inside: tuple[Context, int] | None = None

    @property
    def names_stream(self) -> bool:
        return self._stream is not None

    def in_stream(self, stream: int) -> Place:
        other = copy.copy(self)
        other._stream, other._inside = stream, None
        return other

    def _find(self) -> tuple[int | None, int]:
        options = Options(size=sizeof(Options), has_stream=1, stream=self._stream, json=self._both)
        handle, number = c_void_p(), c_uint64()
        call_driver("find_context", byref(options), byref(handle), byref(number))
        return handle.value, number.value

    def context(self) -> Context:
        handle, number = self._find()
        if handle is not None and number in _contexts:
            return _contexts[number]
        session = Session(self._card, (0, 0), handle)
        handle, number = self._find()
        return _contexts.setdefault(number, Context(handle, session))

    @contextlib.contextmanager
    def entered(self) -> Iterator[tuple[Context, int]]:
        """Has the frameworks work here. Yields the context and the stream."""
        if self._inside is not None:
            yield self._inside
            return
        context = self.context()
        with _frameworks.working_in(context.device["ordinal"], self._stream) as stream:
            try:
                self._inside = context, stream
                yield self._inside
            finally:
                self._inside = None

    def turn(self, context: Context, *streams: int) -> contextlib.AbstractContextManager[Session]:
        return context.turn((self._limits, self._workspace), *streams, *self._workspace_streams)

    def measure(self, kind: str, name: str, *arguments: object) -> Handle:
        with self.entered() as (context, stream), self.turn(context, stream) as session:
            return session.measure(kind, name, *arguments)

    def measure_apart(self, name: str, *arguments: object) -> Handle:
        """For a function that opens a session of its own, and makes no context on a busy card."""
        handle = self._find()[0]
        caller = Caller()
        options = caller.options(self._both, self._workspace, handle)
        if handle is None:
            return caller.make("result", name, byref(options), *arguments)
        with self.entered() as (context, stream), context.turn(_NO_LIMITS, stream, *self._workspace_streams):
            return caller.make("result", name, byref(options), *arguments)
