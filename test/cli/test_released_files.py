"""What users stored with release 0.1.0 still opens. Never regenerate the sample: that release made it.

It is two frames of the built-in scene, and that release's parameter file with every line uncommented.
"""

import csv
from pathlib import Path

import pytest
import yaml
from rosbags.rosbag2 import Reader

from segtrack_ros.cli.track_settings import read_settings
from segtrack_ros.recordings.bags.writer import message_types
from segtrack_ros.recordings.files.mask_files import read_marks
from segtrack_ros.recordings.parameter_files import read_parameters
from segtrack_ros.recordings.results import result_folder

RELEASE = Path(__file__).parent / "release_0.1.0"
RESULT = RELEASE / "result"
ROWS = list(csv.DictReader((RESULT / "tracks.csv").read_text().splitlines()))
STORED = {
    "run.yaml": yaml.safe_load((RESULT / "run.yaml").read_text())["settings"],
    "parameters.yaml": read_parameters(RELEASE / "parameters.yaml"),
}


@pytest.mark.parametrize("name", STORED)
def test_every_stored_setting_is_accepted_and_applied(tmp_path, name):
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(STORED[name]))
    node, tracker = read_settings(tmp_path / "config.yaml", None)
    applied = {key: list(value) if isinstance(value, tuple) else value for key, value, _ in tracker.entries()}
    still_there = applied.keys() & STORED[name].keys()
    assert {key: applied[key] for key in still_there} == {key: STORED[name][key] for key in still_there}
    assert (node.rectify, tracker.window.side) == ("no" if "rectify" in STORED[name] else "auto", 272)


def test_the_bags_messages_are_read_whole_with_todays_definitions():
    types, arrays = message_types(), []
    with Reader(RESULT / "segtrack_bag") as bag:
        for connection, _, data in bag.messages():
            message = types.deserialize_cdr(data, connection.msgtype)
            assert types.serialize_cdr(message, connection.msgtype) == data
            arrays += [message] * (connection.topic == "/segtrack/objects")
    objects = [one for array in arrays for one in array.objects]
    assert [(one.id, one.state) for one in objects] == [(int(row["id"]), row["state"]) for row in ROWS]
    assert [one.position.z for one in objects] == pytest.approx([float(row["pos_z"]) for row in ROWS], abs=1e-4)


def test_its_masks_are_marks_and_the_folder_is_known_as_a_result():
    assert [mark.id for mark in read_marks(RESULT / "masks/00001.png")] == [1, 2]
    assert set(result_folder.check_free(RESULT, overwrite=True)) == set(filter(Path.is_file, RESULT.rglob("*")))
