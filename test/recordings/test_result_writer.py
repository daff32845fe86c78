import csv
import errno
import resource
import shutil
from contextlib import contextmanager
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import Reader

from segtrack_ros.core.box import Box
from segtrack_ros.core.camera import Camera
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.result import Patch, Position, State, TrackedObject, TrackResult
from segtrack_ros.recordings.background import read_ahead, write_behind
from segtrack_ros.recordings.bags.writer import write_camera_bag
from segtrack_ros.recordings.files.mask_files import read_annotation
from segtrack_ros.recordings.files.sequences import open_sequence
from segtrack_ros.recordings.recording import RecordedFrame, open_recording
from segtrack_ros.recordings.results import result_folder
from segtrack_ros.recordings.results.result_writer import ResultWriter

STAMP = 1_700_000_000_123_456_789
LABELS = np.pad(np.full((8, 10), 3, np.uint8), ((20, 20), (30, 24)))
POSITION = Position(np.array([0.1, -0.2, 2.0]), np.diag([1.0, 2.0, 3.0]), np.full(3, 0.3), np.array([0.5, 0, 0]))
SEEN = TrackedObject(3, State.TRACKING, 0.75, Box(30, 20, 10, 8), Box(29.5, 20, 11, 8), POSITION, "", np.ones((5, 3)))
LOST = TrackedObject(4, State.LOST, 0.0, None, Box(1, 2, 3, 4), None, "lost")
RESULT = TrackResult(0.0, LABELS, (SEEN, LOST), 6.5, (Patch(30, 20, np.full((8, 10), 0.8, np.float32)),))


@pytest.fixture
def write(tmp_path, numbered):
    def frames(numbers, **outputs):
        with ResultWriter(tmp_path, **outputs) as writer:
            for number in numbers:
                frame = Frame(numbered.image(number))
                times = {"stamp": STAMP + number, "logged": STAMP + 1000 + number}
                writer.write(RecordedFrame(frame.left, frame, number=number, frame_id="optical", **times), RESULT)

    return frames


@contextmanager
def files_limited_to(size):
    """Writes past it fail as they do on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def rows(folder):
    return list(csv.DictReader((folder / "tracks.csv").read_text().splitlines()))


def test_the_stated_formats(tmp_path, write):
    write([7], posteriors=True)
    assert (tmp_path / "tracks.csv").read_text().splitlines() == [
        "frame,stamp,id,state,confidence,x,y,w,h,extent_x,extent_y,extent_w,extent_h,pos_x,pos_y,pos_z,ms",
        "7,1700000000.123456796,3,tracking,0.750,30,20,10,8,29.50,20.00,11.00,8.00,0.1000,-0.2000,2.0000,6.50",
        "7,1700000000.123456796,4,lost,0.000,,,,,1.00,2.00,3.00,4.00,,,,6.50",
    ]
    assert np.array_equal(read_annotation(tmp_path / "masks/00007.png"), LABELS)
    assert np.array_equal(cv2.imread(str(tmp_path / "posteriors/00007.png"), -1), (LABELS > 0) * 204)


def check_topics(topics):
    header = topics["/segtrack/objects"].header
    assert (header.stamp.sec, header.stamp.nanosec, header.frame_id) == (1_700_000_000, 123_456_789, "optical")
    seen, lost = topics["/segtrack/objects"].objects
    assert (seen.id, seen.state, seen.bbox.w, seen.extent.x, seen.position.z) == (3, "tracking", 10, 29.5, 2)
    assert (seen.position_covariance[8], seen.velocity.x) == (3, 0.5)
    assert (lost.state, lost.has_position, lost.position_problem) == ("lost", False, "lost")
    assert bytes(topics["/segtrack/labels"].data) == LABELS.tobytes()
    assert bytes(topics["/segtrack/mask"].data) == RESULT.mask.tobytes()
    assert bytes(topics["/segtrack/posterior"].data) == RESULT.posterior.tobytes()
    assert (topics["/segtrack/overlay"].encoding, topics["/segtrack/overlay"].step) == ("bgr8", 192)
    assert [marker.ns for marker in topics["/segtrack/markers"].markers] == ["", "box", "label", "velocity"]
    assert np.frombuffer(topics["/segtrack/points"].data, np.float32).reshape(5, 4)[:, :3].tolist() == [[1] * 3] * 5
    assert topics["/segtrack/pose"].pose.covariance[14] == 3


def test_the_bag_has_the_nodes_topics_at_the_times_of_the_original(tmp_path, write):
    write([0], bag=True)
    with AnyReader([tmp_path / "segtrack_bag"]) as reader:
        check_topics({link.topic: reader.deserialize(data, link.msgtype) for link, _, data in reader.messages()})
        assert {logged for _, logged, _ in reader.messages()} == {STAMP + 1000}


def test_the_constants_in_the_bags_definitions_are_the_states(tmp_path, write):
    write([0], bag=True)
    with AnyReader([tmp_path / "segtrack_bag"]) as reader:
        kind = reader.typestore.types["segtrack_ros/msg/TrackedObject"]
    assert [getattr(kind, state.name) for state in State] == [state.value for state in State]


def test_rclpy_reads_the_bag_with_the_generated_types(tmp_path, write):
    deserialize = pytest.importorskip("rclpy.serialization", reason="no ROS 2 here").deserialize_message

    def generated(kind):
        package, _, name = kind.split("/")
        return getattr(pytest.importorskip(f"{package}.msg"), name)

    write([0], bag=True)
    with Reader(tmp_path / "segtrack_bag") as reader:
        check_topics({link.topic: deserialize(data, generated(link.msgtype)) for link, _, data in reader.messages()})


def test_a_camera_bag_reads_back_as_its_frames(tmp_path, numbered):
    camera = Camera(100.0, 110.0, 30.0, 20.0, 0.25, 4.0)
    frames = [Frame(numbered.image(n), numbered.image(n + 9)[..., 0], n / 8, camera=camera) for n in range(3)]
    write_camera_bag(tmp_path / "bag", frames)
    with open_recording(tmp_path / "bag") as recording:
        for read, written in zip(recording.frames(), frames, strict=True):
            assert np.array_equal(read.left, written.left) and np.array_equal(read.right, written.right)
            assert (read.stamp, read.camera) == (written.stamp, camera)


@pytest.mark.parametrize(("limit", "name"), [(2000, "tracks.csv"), (60_000, "overlay.mp4")])
def test_a_failed_write_names_its_file_and_leaves_whole_frames(tmp_path, write, limit, name):
    with pytest.raises(OSError, match=name), files_limited_to(limit):
        write(range(200), overlay=name == "overlay.mp4")
    finished = rows(tmp_path)
    assert len(finished) > 10 and len(finished) % 2 == 0
    assert all(row["ms"] == "6.50" and (tmp_path / f"masks/{int(row['frame']):05d}.png").exists() for row in finished)
    if name == "overlay.mp4":
        assert next(open_sequence(tmp_path / name).images()).shape == (48, 64, 3)


def test_the_bag_is_closed_before_the_disk_is_full(tmp_path, write, monkeypatch):
    free = iter(range(3 << 20, 0, -20_000))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=next(free)))
    with pytest.raises(OSError) as failure:
        write(range(50), bag=True)
    assert failure.value.errno == errno.ENOSPC
    with Reader(tmp_path / "segtrack_bag") as reader:
        assert reader.topics["/segtrack/objects"].msgcount >= len(rows(tmp_path)) // 2 > 2


def clear(folder, **options):
    with result_folder.claimed(folder, **options):
        pass


def test_an_earlier_result_goes_only_when_asked_and_then_all_of_it(tmp_path, write):
    write(range(2), overlay=True, posteriors=True, bag=True)
    (tmp_path / "masks/notes.txt").write_text("mine")
    with pytest.raises(InputError, match="--overwrite"):
        clear(tmp_path, overwrite=False)
    for needed in ("masks/00001.png", "masks", "segtrack_bag", "overlay.mp4"):
        with pytest.raises(InputError, match="is an input of this run"):
            clear(tmp_path, overwrite=True, inputs=[tmp_path / needed])
    clear(tmp_path, overwrite=True)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["masks", "notes.txt"]


def test_a_data_sets_own_masks_are_never_replaced(tmp_path):
    (tmp_path / "masks").mkdir()
    (tmp_path / "masks/00000.png").write_text("ground truth")
    with pytest.raises(InputError, match="not from an earlier result"):
        clear(tmp_path, overwrite=True)


def test_a_reading_error_comes_after_all_that_was_read_and_that_is_still_written():
    def items():
        yield from range(10)
        raise InputError("cut")

    written = []
    with pytest.raises(InputError, match="cut"), read_ahead(items()) as read, write_behind(written.append) as write:
        for item in read:
            write(item)
    assert written == list(range(10))


def test_nothing_is_written_after_a_failed_write():
    written = []
    with pytest.raises(ZeroDivisionError), write_behind(lambda number: written.append(6 // number)) as write:
        for number in (1, 2, 0, 3):
            write(number)
    assert written == [6, 3]
