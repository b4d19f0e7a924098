"""Headless browsers at 1280 x 720: Chromium over its debugging pipe, and Firefox over WebDriver BiDi."""

import base64
import json
import os
import select
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress

import pytest

WIDTH, HEIGHT, PATIENCE = 1280, 720, 60
CHROMIUM_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --remote-debugging-pipe --disable-smooth-scrolling"
)
KEYS = {
    # Each with its code in Chromium and its character in WebDriver.
    "Tab": (9, "\ue004"),
    "Enter": (13, "\ue006"),
    "Escape": (27, "\ue00c"),
    "End": (35, "\ue010"),
    "Home": (36, "\ue011"),
    "ArrowLeft": (37, "\ue012"),
    "ArrowUp": (38, "\ue013"),
    "ArrowRight": (39, "\ue014"),
    "ArrowDown": (40, "\ue015"),
    "w": (87, "w"),
}
CONTROL = "\ue009"


class Browser:
    """What the two protocols share: numbered requests, with events between their answers."""

    def __init__(self, folder):
        self.folder, self.serial, self.events, self.session = folder, 0, [], {}

    def call(self, method, **params):
        self.serial += 1
        self.send(json.dumps({"id": self.serial, "method": method, "params": params, **self.session}))
        while (message := json.loads(self.receive())).get("id") != self.serial:
            self.events.append(message)
        assert "result" in message, message
        return message["result"]

    def seen(self, *methods):
        return [event["params"] for event in self.events if event.get("method") in methods]

    def open(self, html):
        path = self.folder / f"{self.serial}.html"
        path.write_text(html, encoding="utf-8")
        self.events.clear()
        self.navigate(path.as_uri())
        assert set(self.requests()) <= {path.as_uri()}

    def __call__(self, expression):
        """Its value once the next frame is drawn. Any error on the page fails the test."""
        later = f"new Promise(requestAnimationFrame).then(() => {expression}).then((it) => JSON.stringify(it ?? null))"
        value = self.evaluate(later)
        assert self.errors() == []
        return json.loads(value)

    def save_picture(self, path):
        path.write_bytes(base64.b64decode(self.picture()))


class Chromium(Browser):
    programs = (os.environ.get("ASCEMU_BROWSER", "chromium"), "chromium-browser", "google-chrome")

    def start(self, program, is_dark, stack):
        flags = [*CHROMIUM_FLAGS.split(), f"--user-data-dir={self.folder}/profile"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 >/dev/null 2>&1', "sh", program, *flags]
        self.process = stack.enter_context(_running(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0))
        stack.callback(self.process.stdin.close)  # which ends it
        self.unread = b""
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        scheme = {"name": "prefers-color-scheme", "value": "dark" if is_dark else "light"}
        self.call("Emulation.setEmulatedMedia", features=[scheme])

    def resize(self, width, height):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)

    def send(self, text):
        self.process.stdin.write(text.encode() + b"\0")

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "the browser does not answer"
            assert (more := self.process.stdout.read(1 << 16)), "the browser has ended"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return message

    def navigate(self, url):
        self.call("Page.navigate", url=url)
        while not self.seen("Page.loadEventFired"):
            self.events.append(json.loads(self.receive()))

    def requests(self):
        return [it["request"]["url"] for it in self.seen("Network.requestWillBeSent")]

    def errors(self):
        logged = [it for it in self.seen("Log.entryAdded") if it["entry"]["level"] == "error"]
        return logged + self.seen("Runtime.exceptionThrown", "Page.javascriptDialogOpening")

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer["result"].get("description")
        return answer["result"]["value"]

    def _mouse(self, kind, x, y, **more):
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, **more)

    def hover(self, x, y):
        self._mouse("mouseMoved", x, y)

    def click(self, x, y, times=1):
        for count in range(1, times + 1):
            for kind in ("mousePressed", "mouseReleased"):
                self._mouse(kind, x, y, button="left", clickCount=count)

    def drag(self, x, y, to_x):
        for kind, at in (("mousePressed", x), ("mouseMoved", to_x), ("mouseReleased", to_x)):
            self._mouse(kind, at, y, button="left", clickCount=1)

    def control_wheel(self, x, y, down):
        self._mouse("mouseWheel", x, y, deltaX=0, deltaY=down, modifiers=2)

    def press(self, *keys):
        for key in keys:
            text = {"text": "\r"} if key == "Enter" else {}
            self.call("Input.dispatchKeyEvent", type="keyDown", key=key, windowsVirtualKeyCode=KEYS[key][0], **text)
            self.call("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=KEYS[key][0])

    def picture(self):
        return self.call("Page.captureScreenshot")["data"]


class Firefox(Browser):
    programs = ("firefox-esr", "firefox")

    def start(self, program, is_dark, stack):
        client = pytest.importorskip("websockets.sync.client")
        profile = self.folder / "profile"
        profile.mkdir()
        preferences = {
            "layout.css.prefers-color-scheme.content-override": 0 if is_dark else 1,
            "general.smoothScroll": False,
            "network.dns.disabled": True,  # so that it reaches for no service of its maker's
        }
        lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items())
        (profile / "user.js").write_text("".join(lines))
        command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = stack.enter_context(_running(command, env=os.environ | {"HOME": str(self.folder)}, **quiet))
        stack.callback(process.terminate)
        port = _announced_port(profile / "WebDriverBiDiServer.json", process)
        self.socket = stack.enter_context(client.connect(f"ws://127.0.0.1:{port}/session", max_size=None, proxy=None))
        self.call("session.new", capabilities={})
        self.context = self.call("browsingContext.create", type="tab")["context"]
        events = ["log.entryAdded", "network.beforeRequestSent", "browsingContext.userPromptOpened"]
        self.call("session.subscribe", events=events, contexts=[self.context])

    def resize(self, width, height):
        self.call("browsingContext.setViewport", context=self.context, viewport={"width": width, "height": height})

    def send(self, text):
        self.socket.send(text)

    def receive(self):
        return self.socket.recv(PATIENCE)

    def navigate(self, url):
        self.call("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def requests(self):
        return [it["request"]["url"] for it in self.seen("network.beforeRequestSent")]

    def errors(self):
        logged = [it for it in self.seen("log.entryAdded") if it["level"] == "error"]
        return logged + self.seen("browsingContext.userPromptOpened")

    def evaluate(self, expression):
        answer = self.call(
            "script.evaluate", expression=expression, target={"context": self.context}, awaitPromise=True
        )
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return answer["result"]["value"]

    def _act(self, **devices):
        actions = [{"type": kind, "id": kind, "actions": steps} for kind, steps in devices.items()]
        self.call("input.performActions", context=self.context, actions=actions)

    def hover(self, x, y):
        self._act(pointer=[_move(x, y)])

    def click(self, x, y, times=1):
        self.call("input.releaseActions", context=self.context)  # or two clicks in a row would count as a double one
        self._act(pointer=[_move(x, y), *[_DOWN, _UP] * times])

    def drag(self, x, y, to_x):
        self._act(pointer=[_move(x, y), _DOWN, _move(to_x, y), _UP])

    def control_wheel(self, x, y, down):
        self._act(key=[{"type": "keyDown", "value": CONTROL}])
        self._act(wheel=[{"type": "scroll", "x": round(x), "y": round(y), "deltaX": 0, "deltaY": down}])
        self._act(key=[{"type": "keyUp", "value": CONTROL}])

    def press(self, *keys):
        self._act(key=[{"type": kind, "value": KEYS[key][1]} for key in keys for kind in ("keyDown", "keyUp")])

    def picture(self):
        return self.call("browsingContext.captureScreenshot", context=self.context)["data"]


_DOWN, _UP = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))


def _move(x, y):
    return {"type": "pointerMove", "x": round(x), "y": round(y)}


def _announced_port(path, process):
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline and process.poll() is None:
        with suppress(FileNotFoundError, ValueError):
            return json.loads(path.read_text())["ws_port"]
        time.sleep(0.05)
    raise AssertionError("Firefox did not start")


@contextmanager
def _running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            with suppress(subprocess.TimeoutExpired):
                process.wait(5)
            process.kill()


@contextmanager
def started(kind, folder, is_dark=False):
    """Skips the test if there is no such browser."""
    program = next(filter(None, map(shutil.which, kind.programs)), None)
    if not program or os.name != "posix":
        pytest.skip(f"there is no {kind.__name__}")
    browser = kind(folder)
    with ExitStack() as stack:
        browser.start(program, is_dark, stack)
        browser.resize(WIDTH, HEIGHT)
        yield browser
