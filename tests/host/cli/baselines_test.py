"""One file of baselines for a fleet of several models."""

import json
import os
from pathlib import Path

from harness import Case, main

os.environ["CUDA_VISIBLE_DEVICES"] = ""
RECORDING = Path(__file__).resolve().parents[3] / "docs/results/h100.json"


def card(model, number, speed=1):
    report = json.loads(RECORDING.read_text())
    report["curves"] = {}
    report["device"] |= {"name": model, "uuid": f"GPU-{number}"}
    report["environment"]["host"] = f"node{number}"
    for key in ("value", "low", "high"):
        report["metrics"]["dram.read"][key] *= speed
    return json.dumps(report) + "\n"


class Baselines(Case):
    def setUp(self):
        super().setUp()
        self.cards = "".join(card("A", n) for n in range(4)) + "".join(card("B", n, 0.9) for n in (4, 5, 6))
        self.gpuprobe(0, "fleet", "-", "--write-baseline", "base.json", stdin=self.cards)
        self.base = self.folder / "base.json"

    def judge(self, status, report):
        self.gpuprobe(status, "check", "--report", "-", "--baseline", "base.json", stdin=report)
        self.gpuprobe(status, "compare", "base.json", "-", stdin=report)
        self.gpuprobe(status, "fleet", "-", "--baseline", "base.json", stdin=report)

    def test_each_model_has_its_own(self):
        self.judge(0, card("B", 9, 0.9))
        self.judge(1, card("A", 9, 0.9))
        self.judge(4, card("C", 9))

    def test_one_from_failed_cards_comes_with_a_warning(self):
        slow = card("NVIDIA H100 80GB HBM3", 0, 0.7)
        result = self.gpuprobe(1, "fleet", "-", "--write-baseline", "slow.json", stdin=slow)
        self.assertIn("cards that failed", result.stderr)

    def test_a_cards_own_report_can_be_appended(self):
        self.base.write_text(self.base.read_text() + card("B", 9))
        self.judge(1, card("B", 9, 0.9))
        self.judge(0, card("B", 8, 0.9))

    def test_to_other_readers_it_is_the_largest_groups_report(self):
        self.assertEqual(json.loads(self.base.read_text())["device"]["name"], "A")
        shown = json.loads(self.gpuprobe(0, "show", "base.json", "-f", "json").stdout)
        self.assertEqual(shown["device"]["name"], "A")

    def test_the_order_of_keys_does_not_matter(self):
        self.base.write_text(json.dumps(dict(reversed(json.loads(self.base.read_text()).items()))))
        self.judge(0, card("A", 9))
        self.judge(0, card("B", 9, 0.9))

    def test_a_damaged_member_is_named(self):
        whole = json.loads(self.base.read_text())
        whole["other_baselines"][0]["metrics"]["dram.read"]["value"] = "fast"
        self.base.write_text(json.dumps(whole))
        self.refused(2, r"base.json.*other_baselines\[0\].*dram.read", "check", "--baseline", "base.json")

    def test_it_is_not_written_over(self):
        (self.folder / "cards.json").write_text(self.cards)
        both = ("--baseline", "base.json", "--write-baseline", "base.json")
        self.refused(2, "base.json", "fleet", "cards.json", *both)

    def test_its_cards_are_not_the_fleets(self):
        self.base.write_text(self.cards)
        (self.folder / "now.json").write_text(card("A", 1))
        fleet = json.loads(self.gpuprobe(0, "fleet", ".", "--baseline", "base.json", "-f", "json").stdout)
        self.assertEqual([len(group["cards"]) for group in fleet["groups"]], [1])


if __name__ == "__main__":
    main()
