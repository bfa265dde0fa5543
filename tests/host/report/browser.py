"""Drives headless Chromium over its DevTools pipe, with the standard library alone."""

import base64
import json
import os
import subprocess
from pathlib import Path
from typing import Any

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--hide-scrollbars",
    "--remote-debugging-pipe",
]


class Browser:
    """One tab. `events` holds what it has reported since the last open()."""

    def __init__(self, program: str, profile: Path) -> None:
        flags = FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else [])
        # Chromium reads commands from descriptor 3 and answers on 4.
        shell = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
        self.process = subprocess.Popen(
            [*shell, program, *flags, f"--user-data-dir={profile}", "about:blank"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.received = b""
        self.events: list[dict[str, Any]] = []
        self.last_id = 0
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ["Page", "Network", "Log"]:
            self.call(f"{domain}.enable")

    def close(self) -> None:
        self.process.communicate()  # it ends when its pipe closes

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout
        while b"\0" not in self.received:
            more = self.process.stdout.read(1 << 16)
            assert more, "Chromium ended early"
            self.received += more
        line, _, self.received = self.received.partition(b"\0")
        message: dict[str, Any] = json.loads(line)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method: str, **parameters: Any) -> Any:
        assert self.process.stdin
        self.last_id += 1
        request = {"id": self.last_id, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (answer := self.receive()).get("id") != self.last_id:
            pass
        assert "error" not in answer, answer
        return answer["result"]

    def reported(self, method: str) -> list[Any]:
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, page: Path) -> None:
        self.events.clear()
        self.call("Page.navigate", url=page.as_uri())
        while not self.reported("Page.loadEventFired"):
            self.receive()

    def emulate(self, width: int, scheme: str, height: int = 900) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.call("Emulation.setEmulatedMedia", features=features)

    def evaluate(self, expression: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def screenshot(self) -> bytes:
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
