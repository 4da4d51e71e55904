"""explore.py REPORT COMPARISON MERGED: uses three pages by mouse and keyboard, in one Chromium.

The first two are of `unruly.py 5 4 0`, whose docstring gives the times that are expected here. The
last is a timeline of 4,000 slices, one each microsecond, most of them merged. Each
hundredth is named for its number, and only s500 is longer than its neighbours.
"""
import json
import re
import sys

import browser

CTRL, SHIFT = 2, 8
UNITS = {"ns": 1e-6, "us": 1e-3, "ms": 1, "s": 1e3}
# The text that TRAPS must be on the page.
SHOWN = ("</script></template><script>console.error(1)</script><img src=x onerror=alert(1)>"
         "<!-- \"'&amp; ]]> \\ \\u0009 \\u001b[2J \\u2028 \\u202e \ufffd\ufffd ${x} e\u0301")


def one(selector, start=""):
    return (f"[...document.querySelectorAll({json.dumps(selector)})]"
            f".find(e => e.textContent.startsWith({json.dumps(start)}))")


def texts(page, selector):
    return page.value(f"[...document.querySelectorAll('{selector}')].map(e => e.textContent)")


def says(page, selector, start):
    text = texts(page, selector)[0]
    assert text.startswith(start), (text, start)


def shows(page, start_ms, end_ms):
    """The timeline gives its range to about a hundredth of it."""
    text = texts(page, ".timeline .range")[0]
    times = [float(figure) * UNITS[unit] for figure, unit in re.findall(r"([\d.]+) (\w+)", text)]
    worst = max(abs(times[0] - start_ms), abs(times[1] - end_ms))
    assert worst < (end_ms - start_ms) / 50, (text, start_ms, end_ms)


def zoom_timeline(page):
    shows(page, 0, 50)
    picture = page.value("document.querySelector('canvas').toDataURL()")
    page.click(one(".timeline button", "+"))
    shows(page, 12.5, 37.5)
    assert picture != page.value("document.querySelector('canvas').toDataURL()")
    page.press("Tab", "Tab", "Tab", "ArrowRight", "ArrowRight")
    shows(page, 18.75, 43.75)
    page.press("0", "+")
    shows(page, 25 - 50 / 3, 25 + 50 / 3)
    page.press("0")
    y = page.point_at(one("canvas"))[1]
    box = page.value("document.querySelector('canvas').getBoundingClientRect().toJSON()")

    def at(share):
        return box["left"] + 190 + share * (box["width"] - 190), y

    page.drag(at(0.2), at(0.4), modifiers=SHIFT)
    shows(page, 10, 20)
    page.drag(at(0.7), at(0.2))
    shows(page, 15, 25)
    page.mouse("Wheel", *at(0), deltaX=0, deltaY=-40, modifiers=CTRL)
    page.value("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    shows(page, 15, 15 + 10 / 1.01 ** 40)
    page.press("0", "ArrowDown", "ArrowDown", ".")
    says(page, ".timeline .status", "ProfilerStep#")
    page.press(*"....,", "Enter")
    says(page, ".timeline .status", "ProfilerStep#4 10.00 ms, at 30 ms")
    shows(page, 22.5, 47.5)


def search_timeline(page):
    box = one(".timeline input")
    page.type(box, "no such name")
    says(page, ".timeline .found", "none found")
    page.type(box, "KERNEL_")
    says(page, ".timeline .found", "20 found")
    page.press("Enter")
    says(page, ".timeline .status", f"kernel_7 {SHOWN} 900.00 us")
    page.type(box, "net.py(29)")
    page.press("Enter", "Enter")
    says(page, ".timeline .found", "2 of 5")


def follow_findings(page):
    page.click(one("article .link", "Show in the timeline"))
    shows(page, 20 - 7 * 0.75, 27 + 7 * 0.75)
    assert page.value("document.activeElement.getBoundingClientRect().bottom <= innerHeight")
    page.click(one(".places .link", "Longest kernel: 900.00 us"))
    says(page, ".timeline .status", "kernel_7 ")
    page.click(one(".findings .link", "op_0 </script>"))
    says(page, ".timeline .status", f"op_0 {SHOWN} 125.00 us")
    says(page, ".timeline .found", "1 of 5")
    page.click(one("td .link", "DataLoader"))
    says(page, ".timeline .status", f"DataLoader {SHOWN} 7.00 ms, at 20.0 ms")


def use_flame(page):
    def rows():
        return page.value("new Set([...document.querySelectorAll('.calls button')]"
                          ".map(e => e.style.top)).size")

    assert rows() == 4, "all, the step with its frames, an operator with its call, and a kernel"
    page.click(one(".flame label"))
    assert rows() == 35
    page.click(one(".flame label"))
    page.type(one(".flame input"), "op_3")
    says(page, ".flame .found", "1 place: 1.15 ms, 55.09%")
    assert len(texts(page, ".calls .match")) == 1
    page.click(one(".calls button", "op_3"))
    assert [text[:9] for text in texts(page, ".calls button") if "op_" in text] == ["op_3 </sc"]
    page.press("ArrowDown", "Enter")
    assert [text[:9] for text in texts(page, ".calls button")[2:]] == ["kernel_7 "]
    # A semicolon parts the frames of a stack, so in a frame it is a colon.
    says(page, ".flame .status", f"kernel_7 {SHOWN.replace(';', ':')} 900.00 us")
    page.press("Escape")
    says(page, ".flame .status", "all 2.09 ms, 100.00%")


def use_comparison(page):
    says(page, ".flame .status", "all 417.54 us to 835.07 us, +100.00%")
    assert len(texts(page, ".calls .more-3")) == len(texts(page, ".calls button"))
    page.click(one("td .link", "op_3"))
    assert [text[:6] for text in texts(page, ".timeline .found")] == ["1 of 5"] * 2


def use_merged(page):
    for name in "s2000", "s3000":
        page.type(one("input"), name)
        says(page, ".found", "at least 1 found")
        page.press("Enter")
        says(page, ".status", f"{name} 300 ns")
    page.type(one("input"), "s500")
    page.press("Enter")
    assert re.match(r"\d+ slices, merged; the longest is s500 ", texts(page, ".status")[0])


with browser.started() as chromium:
    with browser.reading(chromium, sys.argv[1]):
        for use in zoom_timeline, search_timeline, follow_findings, use_flame:
            use(chromium)
        falling, rising = browser.sort_twice(chromium, "count")
        assert falling != rising == sorted(falling, key=int) == falling[::-1]
    with browser.reading(chromium, sys.argv[2]):
        use_comparison(chromium)
    with browser.reading(chromium, sys.argv[3]):
        use_merged(chromium)
