"""`segtrack track --select`, worked with the mouse and the keys."""

import os
import subprocess
import sys
from itertools import pairwise

import cv2
import numpy as np

from segtrack_ros.drawing import bgr_of
from segtrack_ros.marking.picture import MASK_COLOUR
from segtrack_ros.recordings.files.mask_files import read_labels


def command(folder, picture):
    (folder / "frames").mkdir()
    for number in range(2):
        cv2.imwrite(str(folder / "frames" / f"{number}.png"), picture.image)
    program = sys.executable, "-m", "segtrack_ros.cli.main"
    return [*program, "track", folder / "frames", "--select", "--out", folder / "out"]


def test_a_box_and_strokes_mark_two_objects_on_an_image_larger_than_the_screen(desktop, make_picture, tmp_path):
    picture = make_picture(scale=5)
    desktop.start(*command(tmp_path, picture))
    assert desktop.shown.x + desktop.shown.w < 1024
    desktop.box("right")
    desktop.sees(MASK_COLOUR, "right")
    desktop.keys("z")
    desktop.sees(MASK_COLOUR, "right", present=False)
    desktop.box("left")
    desktop.keys("Return")
    desktop.sees(bgr_of(1), "left")
    desktop.keys("o")
    desktop.drag((215, 120), (255, 120))
    for side in pairwise([(185, 75), (285, 75), (285, 165), (185, 165)]):  # a busy Tk skips corners within a drag
        desktop.drag(*side, button=3)
    desktop.sees(MASK_COLOUR, "right")
    desktop.keys("Return", "Return")
    status, output = desktop.ended()
    assert status == 0, output
    labels = read_labels(tmp_path / "out" / "selection.png")
    assert np.unique(labels).tolist() == [0, 1, 2]
    assert picture.overlap(labels == 1, "left") > 0.9
    assert picture.overlap(labels == 2, "right") > 0.9


def test_cancelling_writes_nothing(desktop, picture, tmp_path):
    desktop.start(*command(tmp_path, picture))
    desktop.box("left")
    desktop.keys("Return", "q")
    status, output = desktop.ended()
    assert status == 1
    assert "Traceback" not in output
    assert not (tmp_path / "out").exists()


def test_a_signal_closes_the_window(desktop, picture, tmp_path):
    desktop.start(*command(tmp_path, picture))
    desktop.process.terminate()
    status, output = desktop.ended()
    assert status == 130
    assert "Traceback" not in output


def test_without_a_display_it_says_what_to_use(picture, tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    run = subprocess.run(command(tmp_path, picture), env=environment, capture_output=True, text=True)
    assert run.returncode == 1
    assert "--box X,Y,W,H" in run.stderr
    assert len(run.stderr.splitlines()) == 1
