"""The programs' help and refusals, with any GPU hidden."""

import os
import subprocess

from harness import BIN, EXAMPLES, PROBES, Case, main

os.environ["CUDA_VISIBLE_DEVICES"] = ""
NO_GPU = "driver|card|GPU"


class Help(Case):
    def test_every_command_has_help_with_examples(self) -> None:
        commands = ["", "run", "metrics", "devices", "scan", "show", "check", "burn", "compare", "fleet"]
        for command in commands + [f"run {probe}" for probe in PROBES]:
            with self.subTest(command):
                text = self.gpuprobe(0, *command.split(), "--help").stdout
                self.assertIn(f"Usage: gpuprobe {command}", text)
                self.assertIn("Examples:\n  gpuprobe", text)
                self.assert_fits_a_terminal(text)

    def test_each_probes_example_is_accepted(self) -> None:
        for probe in PROBES:
            example = self.gpuprobe(0, "run", probe, "--help").stdout.strip().splitlines()[-1]
            self.refused(3, NO_GPU, *example.split()[1:])

    def test_aliases(self) -> None:
        self.assertIn("gpuprobe run pointer-chase", self.gpuprobe(0, "run", "latency", "-h").stdout)

    def test_metrics_explains_a_row_by_its_label_or_name(self) -> None:
        self.assert_fits_a_terminal(self.gpuprobe(0, "metrics").stdout)
        found = self.gpuprobe(0, "metrics", "l2, OTHER partition").stdout
        self.assertIn("l2.far_latency", found)
        self.assertNotIn("dram.read", found)
        self.assertIn("programmatic dependent launch", self.gpuprobe(0, "metrics", "graph_pdl").stdout)
        self.refused(2, "no figure mentions 'bananas'", "metrics", "bananas")

    def test_version(self) -> None:
        self.assertRegex(self.gpuprobe(0, "--version").stdout, r"\Agpuprobe \d+\.\d+\.\d+\n\Z")

    def test_a_failed_write_is_noticed(self) -> None:
        for program in ("gpuprobe", "divergence"):
            with open("/dev/full", "w") as full:
                result = subprocess.run([BIN / program, "--help"], stdout=full, stderr=subprocess.PIPE)
            self.assertEqual(result.returncode, 2)
            self.assertIn(b"cannot write to standard output", result.stderr)


class Refusals(Case):
    """Status 2, not 3, shows that the mistake was found before the GPU was looked for."""

    def test_bad_usage(self) -> None:
        for cause, line in (
            ("not expected: --fast", "--fast"),
            ("not expected: profil", "profil"),
            ("needs one of bandwidth, ", "run"),
            ("not expected: warp", "run warp"),
            ("cannot be combined", "--quick --full"),
            ("--quick does not apply to scan", "--quick scan"),
            ("--seed does not apply to show", "--seed 1 show a"),
            ("quick was given", "--quick=false"),
            ("--seed: At Most 1", "--seed 1 scan --seed 2"),
            ("--format: 'xml' is not one of table, ", "--format xml"),
            ("--format", "--format"),
            ("--device: 'first'", "--device first"),
            ("--device: '-1'", "--device=-1"),
            ("--max-memory: '0'", "--max-memory 0"),
            ("--time-budget: 'soon'", "check --time-budget soon"),
            ("100ms or more", "burn --time 50ms"),
            ("longer than --time", "burn --time 1h --timeout 59min"),
            ("--size: '900T'", "run bandwidth --size 900T"),
            ("--grid-size: '0'", "run barrier --grid-size 4,0"),
            ("--only: 'l3'", "run bandwidth --only dram,l3"),
            ("FILE is required", "show"),
            ("not expected: b", "show a b"),
            ("PATH is required", "fleet"),
            ("--tolerance: 'speed'", "compare a b --tolerance speed=5%"),
            ("only one of the two", "compare - -"),
            ("absent.json", "check --baseline absent.json"),
        ):
            self.refused(2, cause, *line.split())
        self.refused(2, "name is empty", "-o", "")
        self.refused(2, r"\\x1b", "\x1b[2J")

    def test_an_unwritable_output(self) -> None:
        for command in ([], ["scan"], ["check"], ["devices"], ["run", "launch"]):
            self.refused(2, "absent/out.json", *command, "-o", "absent/out.json")
            self.refused(2, "directory|folder", *command, "-o", ".")

    def test_without_a_gpu_nothing_is_written_or_lost(self) -> None:
        old = self.folder / "old.json"
        old.write_text("kept")
        for line in ("", "--quick", "--device all", "devices", "scan", "check", "burn -d all", "-d 0 run -f csv tlb"):
            self.refused(3, NO_GPU, *line.split(), "-o", "old.json")
        self.refused(3, NO_GPU, "-d", "0", "-o", "old.json", "predict", "transfer", "1M")
        self.refused(3, NO_GPU, "--max-memory", "1.5 gb", "-o", "new.json")
        self.assertEqual(list(self.folder.iterdir()), [old])
        self.assertEqual(old.read_text(), "kept")

    def test_a_lost_card_does_not_leave_its_pass_with_a_monitor(self) -> None:
        metrics = self.folder / "card.prom"
        metrics.write_text('gpuprobe_verdict{verdict="pass"} 1\n')
        self.refused(3, NO_GPU, "check", "-o", "card.prom")
        self.assertRegex(metrics.read_text(), r'verdict="inconclusive"} 1')
        self.assertNotRegex(metrics.read_text(), r'verdict="pass"} 1')

    def test_a_timeout_ends_a_check_whose_driver_hangs(self) -> None:
        os.mkfifo(self.folder / "libcuda.so.1")  # Loading it waits for ever.
        line = "check --device all --timeout 1s -o card.prom"
        result = self.gpuprobe(3, *line.split(), LD_LIBRARY_PATH=str(self.folder))
        self.assertRegex(result.stderr, "no answer in .* hung")
        self.assertIn('verdict="inconclusive"} 1', (self.folder / "card.prom").read_text())

    def test_the_longest_burn_takes_a_timeout(self) -> None:
        self.refused(3, NO_GPU, "burn", "--time", "24h", "--timeout", "25h")

    def test_a_timeout_changes_no_other_error(self) -> None:
        self.assertEqual(self.gpuprobe(3, "check", "--timeout", "1min").stderr, self.gpuprobe(3, "check").stderr)

    def test_a_lost_fleet_does_not_leave_its_pass_with_a_monitor(self) -> None:
        for name in ("fleet.prom", "fleet.json"):
            (self.folder / name).write_text("old pass\n")
            self.refused(2, "absent", "fleet", "absent", "-o", name, "--write-baseline", "base")
        metrics = (self.folder / "fleet.prom").read_text()
        self.assertIn("\ngpuprobe_missing_reports 1\n", metrics)
        self.assertNotIn("pass", metrics)
        self.assertEqual((self.folder / "fleet.json").read_text(), "old pass\n")
        self.assertFalse((self.folder / "base").exists())

    def test_a_name_that_asks_for_a_missing_format_is_refused(self) -> None:
        self.refused(2, "no csv format", "devices", "-o", "cards.csv")
        self.refused(2, "no prometheus format", "compare", "a", "b", "-o", "change.prom")


class Examples(Case):
    def test_help_and_refusals(self) -> None:
        for example in EXAMPLES:
            self.assertIn("--device=", self.call(0, BIN / example, "--help").stdout)
            self.refused(2, "unknown option --fast", "--fast", program=example)
            self.refused(2, "needs a value", "--device", program=example)
            self.refused(3, NO_GPU, "--device=0", program=example)
        for wrong in ("--i=0", "--block-size=", "--grid-size=4294967297", "--i=1x"):
            self.refused(2, "whole number", wrong, program="grid_barrier")


if __name__ == "__main__":
    main()
