"""Drives one page of headless Chromium, by the DevTools protocol over a pair of pipes."""

import base64
import json
import os
import select
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PATIENCE = 120  # seconds; only a failing test waits so long
MODIFIERS = {"Ctrl": 2, "Shift": 8}
FLAGS = [
    "--remote-debugging-pipe",
    "--no-sandbox",  # it has none as root, or in most containers
    "--disable-gpu",
    "--log-level=3",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--window-size=1280,800",
]


@contextmanager
def serving(command: list[str], status: int = 0) -> Iterator[str]:
    """Gives the address that the command prints."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield process.stdout.readline().strip()
        finally:
            process.terminate()
        assert process.wait(PATIENCE) == status


class Page:
    def __init__(self, profile: Path) -> None:
        # The browser wants the pipes as descriptors 3 and 4.
        script = 'exec chromium-headless-shell "$@" 3<&0 4>&1 </dev/null >/dev/null'
        self.process = subprocess.Popen(
            ["sh", "-c", script, "sh", *FLAGS, f"--user-data-dir={profile}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.unread = b""
        self.sent = 0
        self.session: dict[str, str] = {}
        self.faults: list[str] = []
        """Exceptions that the page did not catch, and what its security policy refused."""
        self.requests: list[str] = []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self) -> None:
        self.process.communicate(b'{"id": 0, "method": "Browser.close"}\0', PATIENCE)

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], PATIENCE)[0], "Chromium is silent"
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            assert more, "Chromium has ended"
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return dict(json.loads(message))

    def call(self, method: str, **params: object) -> dict[str, Any]:
        assert self.process.stdin
        self.sent += 1
        request = {"id": self.sent, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.sent:
            event, details = message.get("method"), message.get("params", {})
            if event == "Network.requestWillBeSent":
                self.requests.append(details["request"]["url"])
            elif event == "Runtime.exceptionThrown" or (
                event == "Log.entryAdded" and details["entry"]["source"] == "security"
            ):
                self.faults.append(json.dumps(details))
        assert "error" not in message, message
        return dict(message["result"])

    def value(self, expression: str) -> Any:  # noqa: ANN401
        reply = self.call(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        return reply["result"].get("value")

    def text(self, element: str) -> str:
        return str(self.value(f"document.getElementById('{element}')?.textContent"))

    def wait_for(self, element: str, text: str) -> None:
        deadline = time.monotonic() + PATIENCE
        while text not in self.text(element):
            assert not self.faults
            assert time.monotonic() < deadline, f"#{element} says '{self.text(element)}'"
            time.sleep(0.05)

    def settle(self) -> None:
        self.value("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def press(self, *names: str) -> None:
        """Keys such as "b", "Enter" or "Ctrl+z"."""
        for name in names:
            *held, key = name.split("+") if name != "+" else [name]
            modifiers = sum(MODIFIERS[modifier] for modifier in held)
            for kind in ("rawKeyDown", "keyUp"):
                self.call("Input.dispatchKeyEvent", type=kind, key=key, modifiers=modifiers)

    def mouse(self, kind: str, point: tuple[float, float], **more: object) -> None:
        self.call("Input.dispatchMouseEvent", type=f"mouse{kind}", x=point[0], y=point[1], **more)

    def drag(self, *points: tuple[float, float], button: str = "left") -> None:
        """A click, if there is one point."""
        self.mouse("Pressed", points[0], button=button, clickCount=1)
        for point in points[1:]:
            self.mouse("Moved", point, button=button)
        self.mouse("Released", points[-1], button=button, clickCount=1)

    def screenshot(self, path: Path) -> None:
        self.settle()
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
