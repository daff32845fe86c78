"""A virtual X display that tests work with real mouse and key events, and look at."""

import os
import shutil
import struct
import subprocess
import time
from importlib.util import find_spec

import cv2
import numpy as np
import pytest

from segtrack_ros.core.box import Box

BACKDROP = (150, 110, 60)
PLACES = {"left": (30, 40, 60, 70), "right": (200, 90, 70, 60)}


class Picture:
    """Two speckled discs on a backdrop whose colour no widget has. `discs` are their masks, by name."""

    def __init__(self, scale=1):
        self.image = np.full((200 * scale, 320 * scale, 3), BACKDROP, np.uint8)
        speckles = np.random.default_rng(0).integers(0, 50, self.image.shape, np.uint8)
        self.discs = {}
        for (name, place), colour in zip(PLACES.items(), ((20, 150, 200), (30, 30, 30)), strict=True):
            box = Box(*np.multiply(place, scale).tolist())
            disc = cv2.ellipse(np.zeros(self.image.shape[:2], np.uint8), (box.centre, box[2:], 0), 1, -1) > 0
            self.image[disc] = speckles[disc] + colour
            self.discs[name] = disc

    def overlap(self, mask, name):
        return (mask & self.discs[name]).sum() / (mask | self.discs[name]).sum()


class Desktop:
    """Points are pixels of the 320x200 picture, wherever and however large the window shows it."""

    def __init__(self, display, framebuffer):
        self.environment = {**os.environ, "DISPLAY": display}
        self._framebuffer = framebuffer
        self.process = self.shown = None

    def start(self, *command):
        self.close()
        self.until(lambda: not self.screenshot().any(), "an empty screen")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        self.process = subprocess.Popen(list(map(str, command)), env=self.environment, **pipes)
        self.until(self._find_picture, "the picture in a window", timeout=600)  # the first start compiles
        self._xdotool(*self._to((160, 190)))

    def ended(self):
        """The exit status and the output."""
        output = self.process.communicate(timeout=300)[0]
        status, self.process = self.process.returncode, None
        return status, output

    def close(self):
        if self.process:
            self.process.kill()
            self.ended()

    def keys(self, *keys):
        self._xdotool("key", *keys)

    def drag(self, *points, button=1):
        moves = [word for point in points[1:] for word in self._to(point)]
        self._xdotool(*self._to(points[0]), "mousedown", button, *moves, "mouseup", button)

    def box(self, name):
        x, y, w, h = PLACES[name]
        self.drag((x + w + 2, y + h + 2), (x + w / 2, y + h / 2), (x - 2, y - 2))

    def sees(self, colour, name, present=True):
        """Wait until a line of this BGR colour is, or is not, around the disc."""
        x, y, w, h = PLACES[name]
        region = Box(*self._on_screen((x, y)), *np.multiply((w, h), self.shown.w / 320)).grown(1.2).slices()
        self.until(lambda: ((self.screenshot()[region] == colour).all(axis=2).sum() > 100) == present, colour)

    def screenshot(self):
        dump = self._framebuffer.read_bytes()
        width, height = struct.unpack_from(">2I", dump, 16)
        return np.frombuffer(dump[-width * height * 4 :], np.uint8).reshape(height, width, 4)[..., :3]

    def until(self, condition, what, timeout=120):
        deadline = time.monotonic() + timeout
        while not condition():
            assert not self.process or self.process.poll() is None, self.ended()
            assert time.monotonic() < deadline, f"waited in vain for {what}"
            time.sleep(0.05)

    def _find_picture(self):
        """The same place twice running, so that a half-drawn window does not count."""
        before, self.shown = self.shown, Box.of_mask(cv2.inRange(self.screenshot(), BACKDROP, BACKDROP))
        return (
            self.shown and self.shown == before and self.shown.w > 700 and abs(self.shown.w / self.shown.h - 1.6) < 0.01
        )

    def _on_screen(self, point):
        return np.add(self.shown[:2], np.multiply(point, self.shown.w / 320)).round().astype(int).tolist()

    def _to(self, point):
        return "mousemove", *self._on_screen(point)

    def _xdotool(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True)


@pytest.fixture(scope="session")
def make_picture():
    return Picture


@pytest.fixture
def picture():
    return Picture()


@pytest.fixture
def desktop(tmp_path):
    if not (shutil.which("Xvfb") and shutil.which("xdotool") and find_spec("_tkinter")):
        pytest.skip("the window's tests need xvfb, xdotool and python3-tk")
    options = ["-displayfd", "1", "-screen", "0", "1024x768x24", "-fbdir", tmp_path, "-noreset", "-nocursor"]
    with subprocess.Popen(["Xvfb", *options], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        desktop = Desktop(f":{server.stdout.readline().strip()}", tmp_path / "Xvfb_screen0")
        yield desktop
        desktop.close()
        server.terminate()
