import json
from pathlib import Path

import gpuprobe
import pytest

ROOT = Path(__file__).resolve().parents[3]


@pytest.fixture
def stored():
    """A recording of an H100 that release 1.0 made."""
    return ROOT / "tests/data/reports/h100-a-1.json"


@pytest.fixture
def report(stored):
    return gpuprobe.load(stored)


@pytest.fixture
def full():
    """Tests quote its figures, so it is one that is never recorded anew."""
    return gpuprobe.load(ROOT / "tests/compat/1.0/reports/h100-full.json")


@pytest.fixture
def changed(report):
    """The same report with some of one metric's keys replaced."""
    def change(name, **keys):
        data = report.to_dict()
        data["metrics"][name].update(keys)
        return gpuprobe.loads(json.dumps(data))

    return change
