import re
import subprocess
import sys

import numpy as np
import pytest

from segtrack_ros.cli.main import main
from segtrack_ros.demo.scene import Scene
from segtrack_ros.evaluation.measures import jaccard
from segtrack_ros.recordings.files.mask_files import read_annotation, read_labels
from segtrack_ros.recordings.files.sequences import open_sequence
from segtrack_ros.recordings.recording import open_recording


def printed_j(output):
    return float(re.search(r"truth: ([\d.]+)", output)[1])


def test_the_demo_scores_the_masks_that_it_writes_and_keeps_an_earlier_result(tmp_path, capsys):
    command = ["demo", "--out", str(tmp_path), "--frames", "8"]
    assert main(command) == 0
    scene = Scene(frames=8)
    masks = [read_annotation(file) for file in sorted((tmp_path / "masks").iterdir())]
    overlaps = [jaccard(mask > 0, shot.labels > 0) for mask, shot in zip(masks, scene, strict=True)]
    assert printed_j(capsys.readouterr().out) == pytest.approx(np.mean(overlaps[1:-1]), abs=1e-3)
    assert min(overlaps) > 0.6
    assert len(list(open_sequence(tmp_path / "overlay.mp4").images())) == 8
    assert main(command) == 1
    assert "--overwrite" in capsys.readouterr().err


def test_the_bag_holds_the_scene(tmp_path):
    assert main(["demo", "--bag", "--out", str(tmp_path), "--frames", "3", "--objects", "2"]) == 0
    scene = Scene(frames=3, objects=2)
    assert np.array_equal(read_labels(tmp_path / "first_mask.png"), scene[0].labels)
    with open_recording(tmp_path / "scene") as recording:
        for frame, shot in zip(recording.frames(), scene, strict=True):
            assert np.array_equal(frame.left, shot.frame.left)
            assert np.array_equal(frame.right, shot.frame.right)
            assert frame.camera.baseline == pytest.approx(scene.camera.baseline)
            assert frame.stamp > 0


def test_a_bag_is_replaced_only_when_asked_and_other_files_never(tmp_path):
    command = ["demo", "--bag", "--out", str(tmp_path), "--frames", "3"]
    assert [main(command), main(command), main([*command, "--overwrite"])] == [0, 1, 0]
    (tmp_path / "scene" / "notes.txt").write_text("mine")
    assert main([*command, "--overwrite"]) == 1
    assert len(list((tmp_path / "scene").iterdir())) == 3


def test_the_player_tracks_through_the_real_node(tmp_path):
    pytest.importorskip("rclpy")
    command = [sys.executable, "-m", "segtrack_ros.tools.demo_player", "--out", tmp_path, "--frames", "8"]
    run = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert run.returncode == 0, run.stderr
    assert printed_j(run.stdout) > 0.6
    assert len(list(open_sequence(tmp_path / "node_overlay.mp4").images())) == 8
