"""`select` and `init` against the real node, with a still camera."""

import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
import pytest

pytest.importorskip("rclpy")

from segtrack_ros.core.errors import InputError
from segtrack_ros.drawing import bgr_of
from segtrack_ros.marking.picture import MASK_COLOUR
from segtrack_ros.tools.client import connected
from segtrack_ros.tools.live_tracker import LiveTracker
from test.harness.client import PERIOD, SECOND, Client, image, pixels_of
from test.harness.process import NodeProcess, wait_until

NAMESPACE = f"/marking{os.getpid()}"


class Rig(Client):
    """Publishes `picture` in stereo ten times a second, and keeps the newest labels."""

    def __init__(self, picture):
        super().__init__(NAMESPACE)
        self.picture, self.labels, self.sent, self.filming = picture, None, 0, True
        self.listen("labels", lambda message: setattr(self, "labels", pixels_of(message)))
        self.camera = threading.Thread(target=self._film, daemon=True)
        self.camera.start()
        wait_until(lambda: self.labels is not None, "labels")

    def tracks(self, **ids):
        """Wait until exactly these discs are tracked, with these ids."""

        def is_so():
            labels = self.labels
            overlaps = [self.picture.overlap(labels == object_id, name) for name, object_id in ids.items()]
            return set(np.unique(labels)) == {0, *ids.values()} and all(overlap > 0.7 for overlap in overlaps)

        return wait_until(is_so, f"the objects {ids}")

    def _film(self):
        while self.filming:
            self.sent += 1
            stamp = SECOND + self.sent * 3 * PERIOD
            self.publish("camera/picture", image(self.picture.image, stamp))
            self.publish("right/image_rect", image(np.roll(self.picture.image, -6, axis=1), stamp))
            threading.Event().wait(0.1)


@pytest.fixture(scope="module")
def running(make_picture):
    remap = "-r", "left/image_rect:=camera/picture"
    with NodeProcess(NAMESPACE, *remap, history_seconds=0.3) as process:
        process.ready()
        with Rig(make_picture()) as rig:
            rig.process = process
            yield rig
            rig.filming = False
            rig.camera.join()


@pytest.fixture
def rig(running):
    assert running.reset().success
    running.tracks()
    return running


def tool(name, *arguments):
    return [sys.executable, "-m", f"segtrack_ros.tools.{name}_tool", "--node", f"{NAMESPACE}/segtrack", *arguments]


def run(*command, **environment):
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, timeout=300)


def test_select_adds_corrects_and_removes_objects(rig, desktop):
    desktop.start(*tool("select"))
    desktop.box("left")
    desktop.sees(MASK_COLOUR, "left")
    frozen_at = rig.sent
    wait_until(lambda: rig.sent > frozen_at + 10, "the node to forget the frozen frame")
    desktop.keys("Return")
    rig.process.logged("learned on the image that was sent")
    assert rig.tracks(left=1)
    desktop.sees(bgr_of(1), "left")

    desktop.keys("Tab")
    desktop.box("right")
    desktop.keys("Return")
    assert rig.tracks(right=1)
    desktop.sees(bgr_of(1), "right")
    desktop.box("left")
    desktop.keys("Return")
    desktop.sees(bgr_of(2), "left")
    desktop.keys("Tab", "Delete")
    assert rig.tracks(left=2)
    desktop.keys("q")
    status, output = desktop.ended()
    assert status == 0, output


def test_the_window_gets_both_images_of_a_camera_that_it_was_not_told_of(rig):
    def pair():
        with suppress(InputError):
            frame = live.newest().frame
            return frame.right is not None and frame

    with connected("window", f"{NAMESPACE}/segtrack", 120) as client:
        live = LiveTracker(client)
        live.connect()
        frame = wait_until(pair, "a pair")
    assert np.array_equal(frame.left, rig.picture.image)
    assert np.array_equal(frame.right, np.roll(frame.left, -6, axis=1))


def test_init_takes_a_box_and_then_a_plain_mask_as_a_second_object(rig, tmp_path):
    assert "object 1" in run(*tool("init", "--box", "30,40,60,70")).stdout
    cv2.imwrite(str(tmp_path / "mask.png"), rig.picture.discs["right"] * np.uint8(255))
    assert "object 2" in run(*tool("init", "--mask", tmp_path / "mask.png")).stdout
    assert rig.tracks(left=1, right=2)


def test_init_takes_strokes_and_an_id(rig, tmp_path):
    cv2.imwrite(str(tmp_path / "on.png"), cv2.line(np.zeros((200, 320), np.uint8), (60, 50), (60, 100), 255, 4))
    assert run(*tool("init", "--strokes", tmp_path / "on.png", "--id", "7")).returncode == 0
    assert rig.tracks(left=7)


def test_the_tools_send_with_the_large_image_profile(monkeypatch):
    plain = {name: value for name, value in os.environ.items() if not name.endswith("_PROFILES_FILE")}
    monkeypatch.setattr(os, "environ", plain)
    with connected("tool", "segtrack", 1):
        (profile,) = (value for name, value in plain.items() if name.endswith("_PROFILES_FILE"))
    assert Path(profile).name == "fastdds_localhost.xml"
    assert Path(profile).is_file()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("init", "--box", "900,900,20,20"), "lies outside the 320x200 image"),
        (("init", "--box", "1,1,9,9", "--node", "absent", "--timeout", "0.2"), "/absent/init"),
        (("select",), "ros2 run segtrack_ros init"),
    ],
)
def test_a_failure_names_its_cause(rig, arguments, cause):
    failed = run(*tool(*arguments), DISPLAY="")
    assert failed.returncode == 1
    assert cause in failed.stderr
    assert "Traceback" not in failed.stderr
