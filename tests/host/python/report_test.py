import copy
import html
import json
import pickle
import re

import gpuprobe
import pytest


def test_a_report_maps_names_to_what_its_file_says(report, stored):
    data = json.loads(stored.read_text())
    assert report.to_dict() == data
    assert list(report) == list(data["metrics"])
    read = report["dram.read"]
    assert (read.value, read.low, read.high, read.limit) == (3218.55, 3217.83, 3219.47, 3352.32)
    assert (read.unit, read.samples, read.flags, read.clock_mhz) == ("GB/s", 7, [], 1996.14)
    assert float(read) == read.value
    assert report.device["name"] == "NVIDIA H100 80GB HBM3"
    curve = report.curves["latency.global"]
    points = data["curves"]["latency.global"]["points"]
    assert list(zip(curve.x, curve.y)) == [(point["x"], point["y"]) for point in points]
    assert (curve.x_unit, curve.y_unit) == ("bytes", "cycles")


def test_rows_are_flat_and_alike(report, changed):
    rows = changed("dram.read", flags=["contended", "unstable"]).rows()
    assert [row["name"] for row in rows] == list(report)
    assert len({tuple(row) for row in rows}) == 1
    assert {type(cell) for row in rows for cell in row.values()} <= {str, int, float, type(None)}
    assert next(row for row in rows if row["name"] == "dram.read")["flags"] == "contended,unstable"
    assert list(report.curves["latency.global"].rows()[0]) == ["x", "y", "flags"]


def test_an_absent_metric_is_a_key_error_that_says_what_measures_it(report, full):
    assert report.get("tlb.reach") is None and "tlb.reach" not in report
    only_in_full = set(full) - set(report) - set(report.skipped)
    assert {"tlb.reach", "compute.tensor_bf16_sustained"} <= only_in_full
    for name in only_in_full:
        with pytest.raises(KeyError, match="mode is default; the full mode measures it"):
            report[name]
    quick = gpuprobe.loads(json.dumps({**report.to_dict(), "mode": "quick", "metrics": {},
                                       "skipped": {"dram.read": "busy"}}))
    for name, cause in (("l2.read", "the default or the full mode measures it, or the probe bandwidth"),
                        ("tlb.reach", "the full mode measures it, or the probe tlb"),
                        ("dram.read", "^dram.read was skipped: busy$"),
                        ("dram.raed", "^dram.raed is not in this report$")):
        with pytest.raises(gpuprobe.Error, match=cause) as caught:
            quick[name]
        assert caught.value.code == "not_found"


def test_a_report_survives_saving_pickling_and_copying(report, tmp_path):
    path = tmp_path / "carte grafique é.json"
    report.save(path)
    for again in (gpuprobe.load(str(path)), pickle.loads(pickle.dumps(report)), copy.deepcopy(report)):
        assert again == report and again.to_dict() == report.to_dict()


def test_a_file_as_windows_saves_it_reads_the_same(report, stored, tmp_path):
    data = stored.read_text().replace("\n", "\r\n").encode("utf-16")
    (tmp_path / "card.json").write_bytes(data)
    assert gpuprobe.load(tmp_path / "card.json") == gpuprobe.loads(data) == report


def test_a_log_of_several_reports(report, full, tmp_path):
    log = tmp_path / "job.log"
    log.write_text(f"starting\n{report.to_text('json')}between\n{full.to_text('json')}")
    assert gpuprobe.load_all(log) == [report, full]
    with pytest.raises(gpuprobe.Error, match="job.log"):
        gpuprobe.load(log)


def test_errors_name_the_file_and_the_cause(report, stored, tmp_path):
    (tmp_path / "cut.json").write_text(stored.read_text()[:2000])
    for action, code, cause in (
        (lambda: gpuprobe.load(tmp_path / "absent.json"), "io", "absent.json"),
        (lambda: gpuprobe.load(tmp_path / "cut.json"), "invalid_report", "cut.json"),
        (lambda: report.save(tmp_path / "no/folder.json"), "io", "folder.json"),
        (lambda: gpuprobe.load(f"{stored}\0.bak"), "invalid_argument", "NUL"),
        (lambda: gpuprobe.load(3), "invalid_argument", "not int"),
        (lambda: report.to_text("xml"), "invalid_argument", "table, json"),
    ):
        with pytest.raises(gpuprobe.Error, match=cause) as caught:
            action()
        assert caught.value.code == code
        again = pickle.loads(pickle.dumps(caught.value))
        assert (type(again), str(again), again.code) == (type(caught.value), str(caught.value), code)


def test_printing(report, changed):
    assert re.search(r"DRAM read +3219 GB/s", str(report)) and repr(report) == str(report)
    assert repr(report["dram.read"]) == "3219 GB/s (3218 to 3219; 96.0% of the limit)"
    assert "80.0% of the limit" in repr(changed("launch.stream", value=5, limit=4)["launch.stream"])
    assert repr(changed("dram.read", flags=["\x1b[2J"])["dram.read"]).endswith(r"flagged \x1b[2J)")


def test_a_notebook_gets_the_page_in_a_frame(changed):
    hostile = changed("dram.read", label='"><script>alert(1)</script>')
    (page,) = re.fullmatch(r'<iframe sandbox [^>]*srcdoc="([^"]*)"></iframe>', hostile._repr_html_()).groups()
    assert html.unescape(page) == hostile.to_text("html")
    assert "<svg" in page and "<script" not in html.unescape(page)
