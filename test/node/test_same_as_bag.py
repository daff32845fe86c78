"""The node and `segtrack track` give the same masks for the same frames."""

from dataclasses import replace

import numpy as np

from segtrack_ros.camera.capture import SECOND
from segtrack_ros.cli.main import main
from segtrack_ros.recordings.bags.writer import write_camera_bag
from segtrack_ros.recordings.files.mask_files import read_annotation, write_labels


def test_a_bag_of_the_same_frames_gives_the_same_masks(rig, shots, tmp_path):
    shots = shots[:8]
    rig.calibrate(shots[0].frame)
    published = rig.track(shots)
    frames = (replace(shot.frame, stamp=rig.stamp(index) / SECOND) for index, shot in enumerate(shots))
    write_camera_bag(tmp_path / "bag", frames)
    write_labels(tmp_path / "mask.png", shots[0].labels)
    assert main(["track", str(tmp_path / "bag"), "--mask", str(tmp_path / "mask.png"), "--out", str(tmp_path)]) == 0
    written = [read_annotation(file) * 255 for file in sorted(tmp_path.glob("masks/*.png"))]
    assert np.array_equal(written, published)
