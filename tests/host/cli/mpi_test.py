"""gpuprobe-mpi under a real Open MPI, with any GPU hidden."""

import os
import sys

from harness import BIN, SKIPPED, Case, main, mpirun

os.environ["CUDA_VISIBLE_DEVICES"] = ""


class Mpi(Case):
    def test_every_rank_without_a_gpu_is_reported(self) -> None:
        result = self.call(3, *mpirun(), "-n", "3", BIN / "gpuprobe-mpi", "-o", "fleet.json")
        for rank in range(3):
            self.assertRegex(result.stderr, rf"gpuprobe: rank {rank} on \S+: .*(driver|card|GPU)")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_monitor_is_told_that_every_report_is_missing(self) -> None:
        program = BIN / "gpuprobe-mpi"
        self.call(3, *mpirun(), "-n", "2", program, "-o", "fleet.prom", "--reports", "all.json")
        self.assertIn("\ngpuprobe_missing_reports 2\n", (self.folder / "fleet.prom").read_text())
        self.assertFalse((self.folder / "all.json").exists())

    def test_an_unwritable_output_ends_every_rank_at_once(self) -> None:
        result = self.call(2, *mpirun(), "-n", "2", BIN / "gpuprobe-mpi", "--reports", "absent/a")
        self.assertEqual(result.stderr.count("absent/a"), 1)
        self.assertNotIn("gpuprobe: rank", result.stderr)

    def test_an_unreadable_baseline_ends_every_rank_at_once(self) -> None:
        result = self.call(2, *mpirun(), "-n", "2", BIN / "gpuprobe-mpi", "--baseline", "absent.json")
        self.assertEqual(result.stderr.count("absent.json"), 1)
        self.assertNotIn("gpuprobe: rank", result.stderr)


if __name__ == "__main__":
    if not mpirun():
        print("skipped: Open MPI is not installed")
        sys.exit(SKIPPED)
    main()
