"""Every kind of bag file, whole and cut off."""

import sqlite3
import tracemalloc
from contextlib import closing

import numpy as np
import pytest
import yaml

from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.bags.wanted_topics import WantedTopics
from segtrack_ros.recordings.recording import open_recording

KINDS = [
    ("MCAP", None),
    ("MCAP", "STORAGE"),
    ("MCAP", "FILE"),
    ("SQLITE3", None),
    ("SQLITE3", "MESSAGE"),
    ("SQLITE3", "FILE"),
    ("ROS1", None),
    ("ROS1", "BZ2"),
    ("ROS1", "LZ4"),
]
SIZE = 128, 96


@pytest.fixture
def bag(tmp_path, ros1, ros2):
    def make(storage, compression=None, numbers=range(12), name="bag é"):
        messages, path = (ros1, tmp_path / f"{name}.bag") if storage == "ROS1" else (ros2, tmp_path / name)
        return messages.write(path, messages.stereo(numbers, SIZE), storage, compression)

    return make


@pytest.fixture
def read(numbered):
    def count(path):
        """How many of the first pairs were read, all exactly, and the error that ended them."""
        frames, problem = [], ""
        try:
            with open_recording(path) as recording:
                frames.extend(recording.frames())
        except InputError as error:
            problem = str(error)
        for number, frame in enumerate(frames):
            assert np.array_equal(frame.left, numbered.image(number, SIZE))
            assert frame.stamp == pytest.approx(1_700_000_000 + 0.04 * number, abs=1e-5)
            assert frame.camera.baseline == pytest.approx(0.1)
            is_last_of_cut = problem and number == len(frames) - 1 and frame.right is None
            assert is_last_of_cut or np.array_equal(frame.right, numbered.image(number + 30, SIZE))
        return len(frames), problem

    return count


def storage_file(path):
    return next(file for file in path.iterdir() if file.suffix != ".yaml") if path.is_dir() else path


@pytest.mark.parametrize(("storage", "compression"), KINDS)
def test_a_bag_reads_alike_as_a_folder_and_as_a_file(bag, read, storage, compression):
    path = bag(storage, compression)
    assert read(path) == read(storage_file(path)) == (12, "")


@pytest.mark.parametrize(("storage", "compression"), KINDS)
def test_a_cut_bag_gives_what_is_readable_and_then_an_error(bag, read, storage, compression):
    path = bag(storage, compression, range(24))
    file = storage_file(path)
    data = file.read_bytes()
    for share in (0.9, 0.5):
        file.write_bytes(data[: int(share * len(data))])
        count, problem = read(path)
        assert 24 * share - 5 <= count < 24
        assert "truncated or damaged" in problem
    file.write_bytes(data[:10])
    count, problem = read(path)
    assert count == 0
    assert "truncated or damaged" in problem


def test_a_bag_without_definitions_as_humble_writes_it(bag, read):
    path = bag("SQLITE3")
    with closing(sqlite3.connect(storage_file(path))) as database:
        database.executescript("DROP TABLE message_definitions; UPDATE schema SET schema_version = 3;")
    assert read(path) == (12, "")


def test_messages_still_in_the_write_ahead_log_are_read(bag, read):
    path, later = bag("SQLITE3", numbers=range(6)), bag("SQLITE3", numbers=range(6, 12), name="later")
    with closing(sqlite3.connect(storage_file(path))) as recorder:
        recorder.execute("PRAGMA journal_mode = WAL")
        recorder.execute("ATTACH ? AS later", [str(storage_file(later))])
        recorder.executescript("INSERT INTO messages SELECT NULL, topic_id, timestamp, data FROM later.messages;")
        assert read(path) == (12, "")


def test_a_folder_whose_name_is_special_in_a_uri(bag, read, tmp_path):
    assert read(bag("SQLITE3").rename(tmp_path / "run #1 100%25?")) == (12, "")


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3", "ROS1"])
def test_a_split_bag_with_and_without_its_metadata(bag, read, tmp_path, storage):
    folder, names = tmp_path / "split", []
    folder.mkdir()
    for index in range(11):
        part = storage_file(bag(storage, numbers=[index], name=f"run_{index}"))
        names.append(part.rename(folder / part.name).name)
    assert read(folder) == (11, "")
    (folder / "metadata.yaml").write_text(
        yaml.safe_dump({"rosbag2_bagfile_information": {"relative_file_paths": names}})
    )
    assert read(folder) == read(folder / "metadata.yaml") == (11, "")
    (folder / names[-1]).unlink()
    assert read(folder) == (10, f"{folder} is incomplete: {names[-1]} is missing")


def test_memory_does_not_grow_with_length_even_when_the_right_camera_dies(tmp_path, ros2, numbered):
    def peak(count):
        image = numbered.image(0, SIZE)
        records = [
            *ros2.stereo([0], SIZE),
            *(("/cam/left/image_rect", 40 * n, ros2.image(40 * n, image)) for n in range(1, count)),
        ]
        with open_recording(ros2.write(tmp_path / str(count), records)) as recording:
            tracemalloc.start()
            assert sum(1 for _ in recording.frames()) == count
            most = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        return most

    assert peak(600) < 1.2 * peak(150)


def test_real_raw_and_compressed_bags_show_the_same(shared_data):
    def first(name, topic):
        with open_recording(shared_data / "bags" / name, topics=WantedTopics(topic)) as recording:
            return next(recording.frames()).left.astype(int)

    for topic in ("/spot/camera/hand_color/image", "/spot/camera/hand_mono/image"):
        assert np.abs(first("spot_raw.bag", topic) - first("spot_compressed.bag", topic)).mean() < 6


def test_a_real_bag_whose_calibration_comes_after_its_image(shared_data):
    with open_recording(shared_data / "bags/raspicam_aruco.bag") as recording:
        (frame,) = recording.frames()
    assert frame.camera.fx == pytest.approx(1031.868 * frame.size[0] / 1280, abs=0.01)
