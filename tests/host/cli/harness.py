"""What the command's tests share. Each script takes the folder of programs, then unittest's options."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

BIN = Path(sys.argv[1]).resolve()
SKIPPED = 77
PROBES = (
    "launch-overhead grid-barrier pointer-chase bandwidth divergence compute atomic cache-geometry "
    "bank-conflict load-path tlb sm-latency loaded-latency access-pattern memory-map "
    "instructions async-copy topology"
).split()
EXAMPLES = "launch_breakeven grid_barrier divergence vram_bandwidth shared_latency global_latency".split()

Result = subprocess.CompletedProcess[str]
Json = dict[str, Any]


def mpirun() -> list[str]:
    """The start of a command line that runs ranks over loopback; empty without Open MPI."""
    program = shutil.which("mpirun")
    if not program or not (BIN / "gpuprobe-mpi").exists():
        return []
    if "Open" not in subprocess.run([program, "--version"], capture_output=True, text=True).stdout:
        return []
    return [program, "--allow-run-as-root", "--oversubscribe", "--bind-to", "none",
            "--mca", "pml", "ob1", "--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo",
            "--mca", "oob_tcp_if_include", "lo"]  # fmt: skip


class Case(unittest.TestCase):
    """Runs programs in a folder of its own."""

    def setUp(self) -> None:
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def call(self, status: int, *command: str | Path, stdin: str = "", **environment: str) -> Result:
        """Runs a command, and fails with all its output unless it exits with that status."""
        result = subprocess.run(
            command, input=stdin, capture_output=True, encoding="utf-8", cwd=self.folder,
            env=os.environ | environment, timeout=120,
        )  # fmt: skip
        self.assertEqual(result.returncode, status, f"{command}\n{result.stderr}{result.stdout[:6000]}")
        return result

    def gpuprobe(self, status: int, *arguments: str, stdin: str = "", **environment: str) -> Result:
        return self.call(status, BIN / "gpuprobe", *arguments, stdin=stdin, **environment)

    def refused(self, status: int, cause: str, *arguments: str, program: str = "gpuprobe") -> None:
        """Expects no output, and one line of error that matches the cause."""
        with self.subTest(program=program, arguments=arguments):
            result = self.call(status, BIN / program, *arguments)
            self.assertEqual(result.stdout, "")
            self.assertRegex(result.stderr, rf"\A[^\n]*(?:{cause})[^\n]*\n\Z")

    def assert_fits_a_terminal(self, text: str) -> None:
        self.assertEqual([line for line in text.splitlines() if len(line) > 80], [])
        self.assertNotRegex(text, r"[\x00-\x09\x0b-\x1f\x7f]")


def main() -> None:
    unittest.main(module="__main__", argv=sys.argv[:1] + sys.argv[2:], verbosity=2)
