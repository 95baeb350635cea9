"""The console's page, worked with real key and mouse events and read as a person would."""

import base64
import io
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from browser import Browser
from hosts import wait_for
from PIL import Image

Pixel = tuple[float, float]
LAMPS = {"w": "forward", "s": "back", "a": "left", "d": "right"}


def code_of(key: str) -> str:
    return f"Key{key.upper()}" if len(key) == 1 and key.isalpha() else {" ": "Space"}.get(key, key)


class Tab:
    def __init__(self, browser: Browser) -> None:
        self.browser = browser
        browser.call("Runtime.enable")

    def open(self, url: str, width_px: int = 1280) -> None:
        self.browser.open("about:blank")
        self.browser.open(url, width_px, 720)
        self.browser.call("Page.bringToFront")

    def of(self, element: str, member: str) -> Any:
        return self.browser.evaluate(f"document.getElementById('{element}').{member}")

    def text(self, element: str) -> str:
        return str(self.of(element, "textContent")) if self.of(element, "checkVisibility()") else ""

    def numbers(self, element: str) -> list[float]:
        return [float(number) for number in re.findall(r"-?[\d.]+", self.text(element))]

    def place_m(self) -> list[float]:
        return wait_for(lambda: self.numbers("position"), "the car's position")

    def says(self, element: str, pattern: str) -> None:
        wait_for(lambda: re.search(pattern, self.text(element)), f"#{element} to say {pattern}")

    def urls(self) -> list[str]:
        """Of the requests that the page has made since it was opened."""
        self.browser.evaluate("0")
        return [sent["request"]["url"] for sent in self.browser.seen("Network.requestWillBeSent")]

    def requests(self, path: str) -> int:
        return sum(urlsplit(url).path == path for url in self.urls())

    def await_views(self, count: int) -> None:
        wanted = self.requests("/view") + count
        wait_for(lambda: self.requests("/view") >= wanted, "more views")

    def screenshot(self, name: str) -> Image.Image:
        png = base64.b64decode(self.browser.call("Page.captureScreenshot")["data"])
        Path(os.environ["SCREENSHOTS"], f"{name}.png").write_bytes(png)
        return Image.open(io.BytesIO(png)).convert("RGB")

    def key_down(self, key: str, repeat: bool = False, shift: bool = False) -> None:
        text = key if len(key) == 1 else {"Enter": "\r"}.get(key, "")
        event = {
            "key": key,
            "code": code_of(key),
            "text": text,
            "autoRepeat": repeat,
            "modifiers": 8 if shift else 0,
        }
        self.browser.call("Input.dispatchKeyEvent", type="keyDown", **event)

    def key_up(self, key: str) -> None:
        self.browser.call("Input.dispatchKeyEvent", type="keyUp", key=key, code=code_of(key))

    def type(self, *keys: str) -> None:
        for key in keys:
            self.key_down(key)
            self.key_up(key)

    def hold_until(self, keys: str, condition: Callable[[], bool], what: str) -> None:
        """Leaves the keys down. It presses them again if a busy machine has broken the link."""

        def done() -> bool:
            for key in keys:
                if not self.of(LAMPS[key], "matches('.held')"):
                    self.key_down(key)
            return condition()

        wait_for(done, what)

    def mouse(self, event: str, place: Pixel, button: str = "left") -> None:
        self.browser.call(
            "Input.dispatchMouseEvent", type=event, x=place[0], y=place[1], button=button, clickCount=1
        )

    def middle(self, element: str) -> Pixel:
        wait_for(lambda: self.of(element, "checkVisibility()") and not self.of(element, "disabled"), element)
        box = self.of(element, "getBoundingClientRect().toJSON()")
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click(self, element: str) -> None:
        place = self.middle(element)
        self.mouse("mousePressed", place)
        self.mouse("mouseReleased", place)

    def drag(self, start: Pixel, end: Pixel) -> None:
        self.mouse("mousePressed", start)
        self.mouse("mouseMoved", end)
        self.mouse("mouseReleased", end)

    def under(self, place: Pixel) -> list[float]:
        self.mouse("mouseMoved", place, "none")
        return self.numbers("cursor")

    def pixel_of(self, x_m: float, y_m: float) -> Pixel:
        """From the coordinates that the page shows for the pointer."""
        (left_m, top_m), (right_m, bottom_m) = self.under((100, 200)), self.under((900, 600))
        return 100 + 800 * (x_m - left_m) / (right_m - left_m), 200 + 400 * (y_m - top_m) / (bottom_m - top_m)

    def release_the_stop(self) -> None:
        place = self.middle("release")
        self.mouse("mousePressed", place)
        wait_for(lambda: not self.text("latched"), "the release")
        self.mouse("mouseReleased", place)
