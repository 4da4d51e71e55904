"""browser.py PAGE COLUMN: opens a page in headless Chromium, as a reader would.

It must load with no message on the console and no request for anything else; a click on the
first heading named COLUMN must sort its table, both ways; and tables and pictures must show in
the dark theme and without JavaScript. Prints the sorted column after each click.
"""
import contextlib
import json
import os
import pathlib
import shutil
import signal
import subprocess
import sys
import tempfile

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--remote-debugging-pipe"]
HEADING = "[...document.querySelectorAll('th')].find(th => th.textContent == %s)"
SHOWN = """[...document.querySelectorAll('table, svg')]
           .filter(e => e.getBoundingClientRect().height).length"""
CENTRE = "(r => [r.x + r.width / 2, r.y + r.height / 2])(%s.getBoundingClientRect())"
REDIRECT = 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null'
COLOURS = """[document.body, ...document.querySelectorAll('svg .b')].map(e => getComputedStyle(e))
             .map((style, i) => i ? style.fill : style.backgroundColor)"""


def find_chromium():
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)


class Browser:
    """Speaks the DevTools protocol, which Chromium takes on descriptor 3 and answers on 4."""

    def __init__(self, profile):
        flags = FLAGS + [f"--user-data-dir={profile}"] + ["--no-sandbox"] * (os.geteuid() == 0)
        self.child = subprocess.Popen(
            ["sh", "-c", REDIRECT, "sh", find_chromium(), *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0)
        self.unread, self.events, self.calls, self.session = b"", [], 0, {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(domain + ".enable")

    def receive(self):
        while b"\0" not in self.unread:
            more = self.child.stdout.read(65536)
            assert more, "Chromium has ended"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": params, **self.session}
        self.child.stdin.write(json.dumps(message).encode() + b"\0")
        while self.receive().get("id") != self.calls:
            pass
        assert "result" in self.events[-1], self.events[-1]
        return self.events[-1]["result"]

    def seen(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def open(self, url):
        loads = len(self.seen("Page.loadEventFired"))
        self.call("Page.navigate", url=url)
        while len(self.seen("Page.loadEventFired")) == loads:
            self.receive()

    def value(self, expression):
        result = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                           awaitPromise=True)
        assert "exceptionDetails" not in result, result
        return result["result"].get("value")

    def point_at(self, element):
        return self.value(f"{element}.scrollIntoView({{block: 'center'}}); {CENTRE % element}")

    def mouse(self, action, x, y, **more):
        self.call("Input.dispatchMouseEvent", type="mouse" + action, x=x, y=y, **more)

    def drag(self, start, end, **more):
        for action, point in ("Pressed", start), ("Moved", end), ("Released", end):
            self.mouse(action, *point, button="left", clickCount=1, **more)

    def click(self, element):
        point = self.point_at(element)
        self.drag(point, point)

    def press(self, *keys):
        for key in keys:
            down = {"Enter": {"text": "\r"}, "Tab": {"windowsVirtualKeyCode": 9}}.get(key, {})
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, **down)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key)

    def type(self, element, text):
        self.value(f"{element}.focus(); {element}.select()")
        self.call("Input.insertText", text=text)

    def close(self):
        self.child.stdin.close()
        try:
            self.child.wait(10)
        except subprocess.TimeoutExpired:
            self.child.kill()


def sort_twice(browser, column):
    """The column's cells after each of two clicks on its heading."""
    heading = HEADING % json.dumps(column)
    for _ in range(2):
        browser.click(heading)
        yield browser.value(f"(th => [...th.closest('table').tBodies[0].rows].map(row => "
                            f"row.cells[th.cellIndex].textContent))({heading})")


def check_themes(browser):
    for theme, colour in ("dark", "rgb(20, 23, 28)"), ("light", "rgb(255, 255, 255)"):
        browser.call("Emulation.setEmulatedMedia",
                     features=[{"name": "prefers-color-scheme", "value": theme}])
        assert set(browser.value(COLOURS)) == {colour}, f"the {theme} theme is not followed"


@contextlib.contextmanager
def reading(browser, name):
    """Opens a page, and afterwards checks what must hold of every page."""
    path = pathlib.Path(name).resolve()
    browser.events.clear()
    browser.open(path.as_uri())
    yield
    check_themes(browser)
    browser.call("Emulation.setScriptExecutionDisabled", value=True)
    browser.open(path.as_uri())
    assert browser.value("document.querySelector('button')") is None, "scripts still run"
    text = path.read_text(encoding="utf-8")
    assert browser.value(SHOWN) == text.count("<table") + text.count("<svg"), "something is hidden"
    assert browser.value("document.querySelectorAll('script, img').length") == 1, "a name is markup"
    check_themes(browser)
    browser.call("Emulation.setScriptExecutionDisabled", value=False)
    messages = browser.seen("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded",
                            "Page.javascriptDialogOpening")
    assert not messages, messages
    requests = {event["request"]["url"] for event in browser.seen("Network.requestWillBeSent")}
    assert requests - {"data:,"} == {path.as_uri()}, requests


@contextlib.contextmanager
def started():
    signal.signal(signal.SIGALRM, lambda *_: sys.exit("Chromium does not answer"))
    signal.alarm(180)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        with contextlib.closing(Browser(folder)) as browser:
            browser.call("Emulation.setDeviceMetricsOverride", width=1250, height=900,
                         deviceScaleFactor=1, mobile=False)
            yield browser


if __name__ == "__main__":
    with started() as chromium, reading(chromium, sys.argv[1]):
        for cells in sort_twice(chromium, sys.argv[2]):
            print(*cells, sep="|")
