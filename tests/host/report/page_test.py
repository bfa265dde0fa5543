"""Opens each kind of page in Chromium: page_test.py RENDER_REPORT [FOLDER_FOR_SCREENSHOTS]."""

import shutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from browser import Browser
from rendering import real_reports, render, skip

CLIPPED_LABELS = """[...document.querySelectorAll('.tick, .name, .note')].filter(label => {
  const box = label.getBoundingClientRect(), frame = label.closest('figure').getBoundingClientRect();
  return box.left < frame.left || box.right > frame.right;
}).map(label => label.textContent)"""

OVERLAPPING_TICKS = """[...document.querySelectorAll('.tick.middle')].filter((tick, i, all) =>
  i > 0 && all[i - 1].parentNode == tick.parentNode &&
  all[i - 1].getBoundingClientRect().right > tick.getBoundingClientRect().left
).map(tick => tick.textContent)"""

# On the staircase, a capacity stands beside its step, between the step's foot and its top.
STRAY_CAPACITIES = """(() => {
  const all = kind => [...document.querySelector('figure').querySelectorAll(kind)];
  const box = shape => shape.getBoundingClientRect();
  const middle = it => ({x: it.x + it.width / 2, y: it.y + it.height / 2});
  const dots = all('.c0 circle').map(box).map(middle), notes = all('.note');
  const height = x => dots.reduce((a, b) => Math.abs(a.x - x) < Math.abs(b.x - x) ? a : b).y;
  const steps = all('.band').map(box);
  return steps.length != 3 ? ['not three steps'] : steps.flatMap((step, i) => {
    const it = box(notes[i]), gap = Math.max(step.left - it.right, it.left - step.right);
    const covers = other => other != notes[i] && box(other).left < it.right &&
      it.left < box(other).right && Math.abs(box(other).top - it.top) < 11;
    const beside = gap < 8 && it.top > height(step.right) && it.bottom < height(step.left);
    return beside && !notes.some(covers) ? [] : [notes[i].textContent];
  });
})()"""

WITHOUT_A_SENTENCE = """[...document.querySelectorAll('figcaption')]
  .filter(caption => !/ .*\\.$/.test(caption.querySelector('p')?.textContent))
  .map(caption => caption.textContent)"""

LAST_MARK = """(() => {
  const mark = [...document.querySelector('figure').querySelectorAll('.mark > :nth-child(2)')].pop();
  mark.scrollIntoView({block: 'center'});
  const box = mark.getBoundingClientRect();
  return {x: box.x + box.width / 2, y: box.y + box.height / 2};
})()"""

SHOWN_VALUES = """[...document.querySelectorAll('.mark text')]
  .filter(text => getComputedStyle(text).display != 'none').map(text => text.textContent)"""

BACKGROUND_RED = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"


def check_page(browser: Browser, page: Path, awkward: bool) -> None:
    browser.open(page)
    for width, scheme in [(360, "dark"), (1280, "light")]:
        browser.emulate(width, scheme)
        assert browser.evaluate("document.documentElement.scrollWidth") <= width
        assert (browser.evaluate(BACKGROUND_RED) < 128) == (scheme == "dark")
        if not awkward:
            faults = browser.evaluate(CLIPPED_LABELS) + browser.evaluate(OVERLAPPING_TICKS)
            if page.name.startswith("html-"):
                faults += browser.evaluate(STRAY_CAPACITIES) + browser.evaluate(WITHOUT_A_SENTENCE)
            assert not faults, faults
        if len(sys.argv) > 2:
            browser.emulate(width, scheme, height=2400)
            Path(sys.argv[2], f"{page.stem}-{scheme}.png").write_bytes(browser.screenshot())

    assert browser.evaluate("document.querySelectorAll('figure svg').length") >= 5
    browser.call("Input.dispatchMouseEvent", type="mouseMoved", x=0, y=0)
    assert browser.evaluate(SHOWN_VALUES) == []
    browser.call("Input.dispatchMouseEvent", type="mouseMoved", **browser.evaluate(LAST_MARK))
    assert len(browser.evaluate(SHOWN_VALUES)) == 1

    assert browser.evaluate("document.querySelectorAll('img, script, link, a').length") == 0
    assert ("<img src=x>" in browser.evaluate("document.body.innerText")) == awkward
    requests = [each["request"]["url"] for each in browser.reported("Network.requestWillBeSent")]
    assert requests == [page.as_uri()], requests
    assert not browser.reported("Log.entryAdded"), browser.reported("Log.entryAdded")


def main() -> None:
    found = [shutil.which(name) for name in ["chromium", "chromium-browser", "google-chrome"]]
    program = next((path for path in found if path), "") or skip("no Chromium")
    sources = ["whole", "awkward"]
    pages = [(form, source) for form in ["check", "compare", "fleet"] for source in sources]
    pages += [("html", str(path)) for path in real_reports() if path.parent.name == "results"]
    pages += [("html", "awkward")]
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        closing(Browser(program, Path(folder, "profile"))) as browser,
    ):
        for form, source in pages:
            page = Path(folder, f"{form}-{Path(source).stem}.html")
            print(page.name, flush=True)
            page.write_text(render(form, source), encoding="utf-8")
            check_page(browser, page, awkward=source == "awkward")


if __name__ == "__main__":
    main()
