"""What the tests that use outside programs share. Each gets render_report's path first."""

import subprocess
import sys
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[3]


def render(form: str, source: str | Path, **environment: str) -> str:
    """A file, or the sample "whole" or "awkward", in one of render_report's formats."""
    command = [sys.argv[1], form, str(source)]
    return subprocess.check_output(command, env={"LC_ALL": "C", **environment}).decode()


def real_reports() -> list[Path]:
    """Every recorded report in the repository."""
    folders = [ROOT / "docs/results", ROOT / "tests/data"]
    paths = sorted(path for folder in folders for path in folder.rglob("*.json"))
    return [path for path in paths if b'"gpuprobe-report"' in path.read_bytes()[:100]]


def skip(reason: str) -> NoReturn:
    print(f"skipped: {reason}")
    sys.exit(77)
