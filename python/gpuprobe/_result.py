"""What every answer of the library can do."""

from __future__ import annotations

import functools
import json
import os
from collections.abc import Mapping
from typing import Any

from . import _library
from ._errors import InvalidArgumentError
from ._library import Handle, Path, encode


class Result:
    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    @functools.cached_property
    def _data(self) -> dict[str, Any]:
        return self.to_dict()

    def to_dict(self) -> dict[str, Any]:
        """Its JSON, as plain values."""
        data: dict[str, Any] = json.loads(self._handle.text("json"))
        return data

    def to_text(self, format: str = "table") -> str:
        """As the command writes it: "table", "json", "csv", "html", or another that it has."""
        return self._handle.text(format)

    def _save_by_ending(self, path: Path, formats: Mapping[str, str]) -> None:
        name = os.fsdecode(encode(path))
        format = next((format for ending, format in formats.items() if name.lower().endswith(ending)), None)
        if format is None:
            raise InvalidArgumentError(f"the name {name!r} must end in one of {', '.join(formats)}")
        _library.call("result_save", self._handle.pointer, encode(format), encode(path))

    def __repr__(self) -> str:
        return self.to_text().rstrip("\n")


def framed(page: str) -> str:
    """A whole page for a notebook, whose own styles it then leaves alone."""
    quoted = page.replace("&", "&amp;").replace('"', "&quot;")
    style = "width:100%;height:640px;border:0;resize:vertical"
    return f'<iframe sandbox style="{style}" srcdoc="{quoted}"></iframe>'


class ResultWithPage(Result):
    def _repr_html_(self) -> str:
        return framed(self.to_text("html"))
