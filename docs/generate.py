"""A Sphinx extension that completes the pages of reference/ from the product itself."""

from __future__ import annotations

import inspect
import logging
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import gpuprobe

ROOT = Path(__file__).resolve().parents[1]
HEADERS = ROOT / "include/gpuprobe"
PAGES = ROOT / "docs/reference/headers"


def table(titles: list[str], rows: list[list[str]]) -> str:
    lines = [titles, ["---"] * len(titles), *rows]
    return "".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |\n" for line in lines)


def plain(text: str) -> str:
    """Text that neither Markdown nor reStructuredText takes for markup, but for its `code`."""
    return re.sub(r"`[^`]*`|[*_<|\\]", lambda found: found[0] if len(found[0]) > 1 else "\\" + found[0], text)


def rst(text: str) -> str:
    return f"```{{eval-rst}}\n{text}\n```\n"


def cpp_headers() -> list[str]:
    return sorted(str(path.relative_to(HEADERS)) for path in HEADERS.rglob("*.[hc][pu][ph]"))


def page_of(header: str) -> str:
    return re.sub(r"\W", "_", header) + ".rst"


def prune(path: Path) -> None:
    """Removes what is private, and C's `typedef struct name name`."""
    tree = ElementTree.parse(path)
    types = {each.text for each in [*tree.iter("innerclass"), *tree.iterfind(".//*[@kind='enum']/name")]}
    for section in tree.iter("sectiondef"):
        for member in section.findall("memberdef"):
            repeats = member.get("kind") == "typedef" and member.findtext("name") in types
            if repeats or member.get("prot") == "private" or member.get("kind") == "friend":
                section.remove(member)
    tree.write(path, encoding="utf-8")


def is_not_about_a_namespace(record: logging.LogRecord) -> bool:
    """Breathe declares a namespace on the page of each header that adds to it, and Sphinx objects."""
    return not re.search(r"Declaration is '\.\. cpp:type:: \w+'", record.getMessage())


def write_header_pages(app: Any) -> None:
    for folder in PAGES, ROOT / "build/doxygen":
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
    subprocess.run(["doxygen", "docs/Doxyfile"], cwd=ROOT, check=True)
    for path in (ROOT / "build/doxygen").glob("*.xml"):
        prune(path)
    for header in cpp_headers():
        text = f":orphan:\n\n{header}\n{'=' * len(header)}\n\n.. doxygenfile:: gpuprobe/{header}\n"
        (PAGES / page_of(header)).write_text(text, encoding="utf-8")


def cpp_reference() -> str:
    rows = []
    for header in cpp_headers():
        comment = re.search(r"/// @file\n((?:/// .+\n)+)", (HEADERS / header).read_text(encoding="utf-8"))
        summary = " ".join(comment[1].replace("///", "").split()) if comment else ""
        rows.append([f"[{header}](headers/{page_of(header)})", plain(summary)])
    return "## Headers\n\n" + table(["Header", "Holds"], rows)


def python_reference() -> str:
    text = rst(".. automodule:: gpuprobe")
    kinds: list[tuple[str, Callable[[object], bool], str]] = [
        ("Functions", inspect.isfunction, "autofunction:: {}"),
        ("Classes", inspect.isclass, "autoclass:: {}\n   :members:\n   :undoc-members:\n"
                                     "   :inherited-members: BaseException, dict, tuple, Mapping"),
        ("Constants", lambda value: not callable(value), "autodata:: {}"),
    ]  # fmt: skip
    for title, belongs, directive in kinds:
        names = [name for name in gpuprobe.__all__ if belongs(getattr(gpuprobe, name))]
        directives = [".. " + directive.format(f"gpuprobe.{name}") for name in names]
        text += f"\n## {title}\n\n" + rst("\n\n".join(directives))
    return text


def as_written(app: Any, kind: str, name: str, thing: object, options: Any, lines: list[str]) -> None:
    """The docstrings are plain text for help(). A paragraph with columns or indents keeps its layout."""
    text = ""
    for paragraph in "\n".join(lines).split("\n\n"):
        if re.search(r"^ | {2}", paragraph, re.MULTILINE):
            text += "::\n\n" + "".join(f"   {line}\n" for line in paragraph.splitlines()) + "\n"
        elif not paragraph.startswith("PYTEST_DONT_REWRITE"):
            text += plain(paragraph) + "\n\n"
    lines[:] = text.splitlines()


def command_reference(*words: str) -> str:
    command = ["gpuprobe", *words]
    usage = subprocess.run([*command, "--help"], capture_output=True, text=True, check=True).stdout
    text = f"{'###' if len(words) > 1 else '##'} {' '.join(command)}\n\n```text\n{usage.rstrip()}\n```\n\n"
    listed = usage.partition("\nSubcommands:\n")[2].partition("\n\n")[0]
    names = re.findall(r"^  ([\w-]+)", listed, re.MULTILINE)
    return text + "".join(command_reference(*words, name) for name in names)


def metrics_reference() -> str:
    def section(title: str, figures: Any) -> str:
        rows = [[f"`{each['name']}`", plain(each["label"]), each.get("unit", ""), plain(each["meaning"])]
                for each in figures]  # fmt: skip
        return f"## {title}\n\n" + table(["Name", "Label", "Unit", "Meaning"], rows) + "\n" if rows else ""

    probes = "".join(section(name, probe["metrics"]) for name, probe in gpuprobe.probes().items())
    return probes + section("A timed call", gpuprobe.figures().values())


def complete(app: Any, page: str, source: list[str]) -> None:
    makers: dict[str, Callable[[], str]] = {
        "reference/cpp": cpp_reference,
        "reference/python": python_reference,
        "reference/command": command_reference,
        "reference/metrics": metrics_reference,
    }
    if page in makers:
        source[0] += "\n" + makers[page]()


def setup(app: Any) -> dict[str, bool]:
    logging.getLogger("sphinx.sphinx.domains.cpp").addFilter(is_not_about_a_namespace)
    app.connect("builder-inited", write_header_pages)
    app.connect("source-read", complete)
    app.connect("autodoc-process-docstring", as_written)
    return {"parallel_read_safe": True}
