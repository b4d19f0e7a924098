"""The report in headless Chromium, driven over its debugging pipe. Set ASCEMU_BROWSER to choose the program."""

import json
import os
import select
import shutil
import subprocess
from contextlib import suppress

import pytest
from ascemu.tools.reports.page import page

from ascemu import Profile

FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --remote-debugging-pipe --window-size=1400,1200"
)
MARKUP = "</script><img src=x onerror=alert(1)><!-- {style} &amp;"
RACE = f"""\
.loc "{MARKUP}", 1, "{MARKUP}"
.workspace w, f16, 4096
.buffer xs, ub, 8192
vector_dup.f16 xs, 1, 32 ; {MARKUP}
copy_ubuf_to_gm w, xs, len_burst=256
"""


class Browser:
    def __init__(self, program, folder):
        flags = [*FLAGS.split(), f"--user-data-dir={folder}/profile", *["--no-sandbox"] * (os.geteuid() == 0)]
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", program, *flags]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.folder, self.serial, self.unread, self.events, self.session = folder, 0, b"", [], {}

    def start(self):
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], 60)[0], "the browser does not answer"
            assert (more := self.process.stdout.read(1 << 16)), "the browser has ended"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        self.events.append(json.loads(message))
        return self.events[-1]

    def call(self, method, **params):
        self.serial += 1
        request = {"id": self.serial, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.serial:
            pass
        return message["result"]

    def seen(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def open(self, html):
        path = self.folder / f"{self.serial}.html"
        path.write_text(html, encoding="utf-8")
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()
        assert [request["request"]["url"] for request in self.seen("Network.requestWillBeSent")] == [path.as_uri()]

    def __call__(self, expression):
        """Its value once the next frame is drawn. Any error on the page fails the test."""
        later = f"new Promise(requestAnimationFrame).then(() => {expression})"
        answer = self.call("Runtime.evaluate", expression=later, returnByValue=True, awaitPromise=True)
        assert not answer.get("exceptionDetails")
        assert not self.seen("Runtime.exceptionThrown", "Page.javascriptDialogOpening")
        assert not [log for log in self.seen("Log.entryAdded") if log["entry"]["level"] == "error"]
        return answer["result"].get("value")

    def mouse(self, kind, x, y, **more):
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, **more)

    def click(self, x, y):
        for kind in ("mousePressed", "mouseReleased"):
            self.mouse(kind, x, y, button="left", clickCount=1)

    def point(self, pipe, cycle):
        y = f"timeline.y(timeline.lanes.find((lane) => lane.pipe === '{pipe}')) + 10"
        box = self("$('canvas').getBoundingClientRect().toJSON()")
        return box["x"] + self(f"timeline.x({cycle})"), box["y"] + self(y)

    def pixels(self, colour):
        """How many of the timeline's have one of the page's colours."""
        return self(f"""{{
            const pen = $('canvas').getContext('2d'), wanted = parseInt(timeline.colours['{colour}'].slice(1), 16);
            const all = new DataView(pen.getImageData(0, 0, pen.canvas.width, pen.canvas.height).data.buffer);
            let found = 0;
            for (let at = 0; at < all.byteLength; at += 4) found += all.getUint32(at) === wanted * 256 + 255;
            return found;
        }}""")

    def texts(self, selector):
        return self(f"[...document.querySelectorAll('{selector}')].map((node) => node.textContent)")


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    names = [os.environ.get("ASCEMU_BROWSER", "chromium"), "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    if not program or os.name != "posix":
        pytest.skip("there is no Chromium")
    browser = Browser(program, tmp_path_factory.mktemp("browser"))
    with browser.process:
        try:
            browser.start()
            yield browser
        finally:
            browser.process.stdin.close()  # which ends it
            with suppress(subprocess.TimeoutExpired):
                browser.process.wait(5)
            browser.process.kill()


def test_timeline_and_source_are_linked_both_ways(browser, add):
    result = add(1 << 15, blocks=1)
    browser.open(page(Profile(result)))
    wait = next(e for e in result.timeline.events if e.kind == "flag" and e.pipe.name == "V")
    browser.click(*browser.point("V", (wait.start + wait.end) / 2))
    assert browser.texts(".picked .text") == ["        wait_flag MTE2, V, x3"]
    assert browser.texts(".source-of .text") == ["        set_flag  MTE2, V, x3"]
    assert "flag MTE2>V id 0, set at line 24" in browser.texts("#status")[0]

    assert browser.pixels("flag") > 0
    browser("source.rows[25].click()")
    # Four adds, each a dispatch, its work, its conflicts and its latency.
    assert browser.texts("#status") == ["Line 26: 16 slices"]
    assert browser.pixels("flag") == 0 < browser.pixels("bank-conflict")


def test_zooming_keeps_the_cycle_under_the_pointer_and_dragging_pans(browser, add):
    result = add(1 << 15, blocks=1)
    browser.open(page(Profile(result)))
    x, y = browser.point("V", 2000)
    browser.mouse("mouseWheel", x, y, deltaX=0, deltaY=-100, modifiers=2)
    assert browser("timeline.to - timeline.from") < 0.8 * result.cycles
    assert browser.point("V", 2000)[0] == pytest.approx(x, abs=2)
    for kind, at in (("mousePressed", x), ("mouseMoved", x - 100), ("mouseReleased", x - 100)):
        browser.mouse(kind, at, y, button="left", clickCount=1)
    assert browser.point("V", 2000)[0] == pytest.approx(x - 100, abs=2)
    browser("$('fit').click()")
    assert browser("timeline.to - timeline.from") == pytest.approx(result.cycles, abs=1)


def test_every_panel_is_filled(browser, add):
    browser.open(page(Profile(add())))
    assert browser.texts("#stalls .name") == ["S", "V", "MTE2", "MTE3"]
    assert "copy_gm_to_ubuf" in browser.texts("#path")[0] and "Use more cores" in browser.texts("#advice")[0]
    assert len(browser.texts("#roofline circle")) == 1
    assert browser.texts("#memory button") == ["xs", "ys", "zs"]


def test_a_race_is_drawn_between_its_instructions_and_markup_stays_text(browser, traced):
    browser.open(page(Profile(traced(RACE, file=f"{MARKUP}.s"))))
    assert browser("data.findings[0].ends.map(([lane]) => timeline.lanes[lane].pipe)") == ["V", "MTE3"]
    assert "both touch bytes 0 to 8191 of xs" in browser.texts(".finding .faint")
    assert browser.texts(".finding pre")[0].startswith("before line 5, insert\n  set_flag  PIPE_V, PIPE_MTE3")
    assert browser.pixels("error") > 100
    assert browser.texts(".picked .text") == RACE.splitlines()[3:]
    browser.mouse("mouseMoved", *browser.point("V", 10))
    assert "vector_dup.f16" in browser.texts("#tip")[0]
    assert browser.texts(".file") == [f"{MARKUP}.s", MARKUP]
    assert browser("[document.images.length, document.scripts.length]") == [0, 2]


def test_a_race_between_cores_joins_their_lanes(browser, traced):
    browser.open(page(Profile(traced(RACE.replace("copy_ubuf", "pipe_barrier PIPE_ALL\ncopy_ubuf"), blocks=2))))
    assert browser("data.findings[0].ends.map(([lane]) => timeline.lanes[lane].core)") == ["block0.aiv", "block1.aiv"]


def test_an_empty_kernel_has_a_page(browser, traced):
    browser.open(page(Profile(traced("; nothing\n"))))
    assert browser.texts("dd")[0] == "0"


def test_200000_events_cost_no_more_drawing_than_the_canvas_has_columns(browser, traced):
    result = traced("again: vabs.f16 0x10000, 0, 4\npipe_barrier V\nadd x1, x1, 1\nblt x1, 34000, again\n")
    assert len(result.timeline.events) >= 200_000
    browser.open(page(Profile(result)))
    count = "{ let n = 0; timeline.pen.fillRect = () => n++; timeline.draw(); return n / timeline.width; }"
    assert browser.pixels("drain") > 1000 and browser.texts(".note") == []
    assert browser(count) < 10 and browser("document.querySelectorAll('*').length") < 1000


def test_the_page_says_what_it_leaves_out(browser, add):
    browser.open(page(Profile(add(trace=400)), slice_limit=100))
    recorded, drawn = browser.texts(".note")
    assert "Only the first 400 of" in recorded and "at most 100 slices" in drawn
    assert 90 <= browser("timeline.lanes.reduce((sum, lane) => sum + lane.length, 0)") <= 100
