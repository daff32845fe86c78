"""The tracker on real video, where the data sets are at hand."""

import cv2
import numpy as np
import pytest

from segtrack_ros import Camera, Frame, Mark, Tracker, TrackerConfig
from segtrack_ros.evaluation.datasets import find_clips
from segtrack_ros.evaluation.followers import Contender
from segtrack_ros.evaluation.protocol import Protocol
from segtrack_ros.evaluation.report import summarise
from segtrack_ros.evaluation.runner import evaluate


@pytest.mark.parametrize("name", ["rollerblade", "soccerball"])
def test_masks_hold_past_a_look_alike_wall_and_an_occluder(shared_data, name):
    clips = [clip for clip in find_clips(shared_data / "masks") if clip.name == name]
    assert summarise(evaluate(clips, [Contender("default", TrackerConfig())]))["default"].mean["J"] > 0.75


def test_the_paper_preset_stays_on_lemming(shared_data):
    """With the fast flow, and up to the first occlusion."""
    clips = [clip for clip in find_clips(shared_data / "boxes") if clip.name == "Lemming"]
    paper = Contender("paper", TrackerConfig.preset("paper").updated({"flow.method": "dis"}))
    assert summarise(evaluate(clips, [paper], Protocol(until=250)))["paper"].mean["PASCAL_tight"] > 0.9


def test_an_unrectified_pair_gives_no_position_anywhere(shared_data):
    folder = shared_data / "stereo" / "euroc_unrectified"
    left, right = (cv2.VideoCapture(str(folder / f"{side}.mp4")).read()[1] for side in ("left", "right"))
    for x in range(40, 640, 140):
        for y in range(20, 380, 120):
            mask = np.zeros(left.shape[:2], bool)
            mask[y : y + 90, x : x + 100] = True
            result = Tracker().step(Frame(left, right, camera=Camera(435, 435, 367, 252, 0.11)), [Mark(mask)])
            assert result.objects[0].position is None
