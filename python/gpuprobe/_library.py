"""The C interface of gpuprobe/gpuprobe.h, through ctypes, which releases the GIL for each call."""

from __future__ import annotations

import ctypes
import json
import os
from collections.abc import Iterable, Mapping
from ctypes import byref, c_char_p, c_double, c_int, c_size_t, c_uint64, c_void_p
from typing import Any, NoReturn, SupportsFloat, SupportsIndex, Union

from ._errors import Error, InvalidArgumentError, NotFoundError

Path = Union[str, "os.PathLike[str]"]

_FOLDER = os.path.dirname(os.path.abspath(__file__))

# In the order of gpuprobe_status.
_CODES = ("ok", "invalid_argument", "not_found", "no_driver", "old_driver", "no_device",
          "invalid_device", "out_of_memory", "stream_capturing", "verification_failed", "cuda",
          "internal", "invalid_report", "io", "call_failed", "no_tracing")  # fmt: skip


def get_include() -> str:
    """The folder to give a compiler with -I, for <gpuprobe/...>."""
    return os.path.join(_FOLDER, "include")


def get_library() -> str:
    """The shared library's file, for an extension that uses the C or C++ interface."""
    (name,) = os.listdir(os.path.join(_FOLDER, "lib"))  # it ends in the SOVERSION
    return os.path.join(_FOLDER, "lib", name)


class Options(ctypes.Structure):
    """gpuprobe_options."""

    _fields_ = [
        ("size", c_size_t), ("has_device", c_int), ("device", c_int), ("has_stream", c_int),
        ("stream", c_void_p), ("context", c_void_p), ("workspace", c_void_p),
        ("workspace_bytes", c_size_t), ("memory_limit", c_size_t), ("time_budget_ms", c_uint64),
        ("seed", c_uint64), ("progress", c_void_p), ("user_data", c_void_p),
        ("progress_interval_ms", c_uint64), ("json", c_char_p),
    ]  # fmt: skip


class Metric(ctypes.Structure):
    """gpuprobe_metric."""

    _fields_ = [
        ("size", c_size_t), ("value", c_double), ("low", c_double), ("high", c_double),
        ("clock_mhz", c_double), ("samples", c_int), ("unit", c_char_p), ("flags", c_char_p),
        ("limit", c_double),
    ]  # fmt: skip


class Entrant(ctypes.Structure):
    """gpuprobe_entrant."""

    _fields_ = [
        ("size", c_size_t), ("name", c_char_p), ("call", c_void_p), ("set_up", c_void_p),
        ("user_data", c_void_p), ("work", c_char_p), ("outputs", c_void_p), ("failure", c_void_p),
    ]  # fmt: skip


class ArrayFields(ctypes.Structure):
    """gpuprobe_array."""

    _fields_ = [
        ("size", c_size_t), ("data", c_void_p), ("type", c_char_p), ("rank", c_size_t),
        ("shape", ctypes.POINTER(ctypes.c_int64)), ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("name", c_char_p), ("read_only", c_int),
    ]  # fmt: skip


class ArrayList(ctypes.Structure):
    """gpuprobe_arrays."""

    _fields_ = [
        ("size", c_size_t), ("arrays", c_void_p), ("count", c_size_t), ("release", c_void_p),
        ("owner", c_void_p),
    ]  # fmt: skip


# Loading it starts neither the driver nor CUDA. No function is given argument types, so every
# argument but an int of C must be a ctypes object, bytes or None.
_library = ctypes.CDLL(get_library())
_library.gpuprobe_version.restype = c_char_p
_library.gpuprobe_last_error.restype = c_char_p


def version() -> str:
    return str(_library.gpuprobe_version().decode())


def function(name: str) -> Any:
    return getattr(_library, "gpuprobe_" + name)


def require_ok(status: int) -> None:
    if status == 0:
        return
    message = _library.gpuprobe_last_error().decode(errors="replace")
    code = _CODES[status]
    if code == "not_found":
        raise NotFoundError(message)
    raise InvalidArgumentError(message) if code == "invalid_argument" else Error(message, code)


def call(name: str, *arguments: object) -> None:
    require_ok(function(name)(*arguments))


def encode(text: Path) -> bytes:
    """A name or a path for C, which would end it at a NUL."""
    if not isinstance(text, (str, os.PathLike)):
        raise InvalidArgumentError(f"expected text or a path, not {type(text).__name__}")
    data = os.fsencode(text)
    if b"\0" in data:
        raise InvalidArgumentError(f"{text!r} holds a NUL character")
    return data


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "total_seconds"):
        return value.total_seconds()
    if hasattr(value, "tolist"):  # the scalars and arrays of NumPy and its like
        return value.tolist()
    if isinstance(value, SupportsIndex):
        return int(value)
    if isinstance(value, SupportsFloat):
        return float(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError(f"it takes a number, text or a list, not {type(value).__name__}")


_ENCODER = json.JSONEncoder(default=_plain, allow_nan=False)

# The arithmetic of a kernel whose numbers have this type. "fp64" allows for tensor cores itself.
ARITHMETIC = {
    "tf32": "tensor_tf32", "bf16": "tensor_bf16", "bfloat16": "tensor_bf16", "float16": "tensor_fp16",
    "half": "tensor_fp16", "int8": "tensor_int8", "uint8": "tensor_int8", "fp8": "tensor_fp8",
    "float8_e4m3fn": "tensor_fp8", "float8_e5m2": "tensor_fp8", "float32": "fp32", "float64": "fp64",
}  # fmt: skip


def type_name(kind: object) -> str:
    """The name of a dtype of PyTorch, NumPy or JAX, or some text itself."""
    return str(getattr(kind, "__name__", kind)).lower().removeprefix("torch.")


def _with_arithmetic(value: object, name: str = "") -> object:
    """Names the type wherever work is stated: in the options, an entrant's or a sequence's calls."""
    if name == "arithmetic" and value is not None:
        return ARITHMETIC.get(type_name(value), type_name(value))
    if isinstance(value, (str, int, float)):
        return value
    if isinstance(value, Mapping):
        return {key: _with_arithmetic(each, key) for key, each in value.items()}
    if name == "calls" and isinstance(value, Iterable):
        value = list(value)
    return [_with_arithmetic(each) for each in value] if isinstance(value, (list, tuple)) else value


def encode_options(options: Mapping[str, object]) -> bytes:
    """A JSON object. The library checks its names and values."""
    members = []
    for name, value in options.items():
        try:
            members.append(_ENCODER.encode(_with_arithmetic({name: value}))[1:-1])
        except (TypeError, ValueError) as error:
            raise InvalidArgumentError(f"option {name}: {error}") from None
    return ("{" + ",".join(members) + "}").encode()


class Handle:
    """Owns a gpuprobe_report or a gpuprobe_result, once a call has filled `place`."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.pointer = c_void_p()
        self.place = byref(self.pointer)
        self._free = function(kind + "_free")

    def __del__(self) -> None:
        self._free(self.pointer)

    def __deepcopy__(self, memo: object) -> Handle:
        return self  # what it points to never changes

    def __reduce__(self) -> NoReturn:
        raise TypeError("this result cannot be pickled, but its to_dict() can")

    def text(self, format: str) -> str:
        text = c_char_p()
        call(self.kind + "_text", self.pointer, encode(format), byref(text))
        return (text.value or b"").decode(errors="replace")


def make(kind: str, name: str, *arguments: object) -> Handle:
    """Calls a function whose last parameter is the place for a handle."""
    handle = Handle(kind)
    call(name, *arguments, handle.place)
    return handle
