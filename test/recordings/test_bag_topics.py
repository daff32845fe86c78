"""Which topics of a bag are read, and which of their messages pair."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.bags.wanted_topics import WantedTopics
from segtrack_ros.recordings.recording import open_recording

LEFT, RIGHT = "/left/image_rect", "/right/image_rect"


@pytest.fixture
def bag_of(tmp_path, ros2, numbered):
    def message(name):
        if "depth" in name:
            return ros2.image(
                0, np.full((48, 64), 1500, np.uint16), "16UC1", "camera" if "aligned" in name else "other"
            )
        return ros2.png(0, numbered.image(1)) if name.endswith("compressed") else ros2.image(0, numbered.image(1))

    return lambda names: ros2.write(tmp_path / "bag", [(name, 0, message(name)) for name in names])


@pytest.fixture(scope="module")
def pairs_of(tmp_path_factory, ros2, numbered):
    def read(lefts, rights):
        """Each side is (number, stamp, time of recording)."""
        sides = ((LEFT, lefts), (RIGHT, rights))
        records = [(topic, at, ros2.image(ms, numbered.image(n))) for topic, side in sides for n, ms, at in side]
        with open_recording(ros2.write(tmp_path_factory.mktemp("pairs") / "bag", records)) as recording:
            return [(numbered.of(f.left), numbered.of(f.right)) for f in recording.frames()], recording.notes.lines()

    return read


@pytest.mark.parametrize(
    ("chosen", "others"),
    [
        (["/image"], ["/segtrack/mask", "/segtrack/overlay"]),
        (["/usb/image_raw/compressed"], []),
        (["/usb/image_raw"], ["/usb/image_raw/compressed"]),
        (
            ["/s/left/image_rect_color", "/s/right/image_rect"],
            ["/s/left/image_raw", "/s/right/image_raw", "/s/left/image_rect"],
        ),
        (["/s/left/image_raw", "/s/right/image_raw"], ["/s/left/image_rect"]),
        (["/cam0/image_raw", "/cam1/image_raw"], []),
        (["/c/infra1/image_rect_raw", "/c/infra2/image_rect_raw"], ["/c/depth/image_rect_raw"]),
        (["/kitti/camera_color_left/image_raw", "/kitti/camera_color_right/image_raw"], []),
        (["/left_image", "/right_image"], []),
        (["/c/color/image_raw", "/c/aligned_depth_to_color/image_raw"], ["/c/depth/image_rect_raw"]),
        (["/c/color/image_raw"], ["/c/depth/image_rect_raw"]),
    ],
)
def test_the_one_sensible_choice_is_found(bag_of, chosen, others):
    with open_recording(bag_of(chosen + others)) as recording:
        frame = next(recording.frames())
    assert recording.topics == chosen
    assert (frame.right is not None or frame.depth is not None) == (len(chosen) == 2)


def test_several_cameras_are_listed_and_can_be_named(bag_of):
    path = bag_of(["/frontleft/image", "/frontright/image/compressed"])
    with pytest.raises(InputError, match=r"--left-topic: /frontleft/image \(1\), /frontright"), open_recording(path):
        pass
    with (
        pytest.raises(InputError, match="no images on /rear; it has"),
        open_recording(path, topics=WantedTopics("/rear")),
    ):
        pass
    with open_recording(path, topics=WantedTopics("frontleft/image", "/frontright/image")) as recording:
        assert recording.topics == ["/frontleft/image", "/frontright/image/compressed"]


def test_a_bag_without_images_lists_what_it_has(tmp_path, ros2):
    path = ros2.write(tmp_path / "bag", [("/info", 0, ros2.info(0))])
    with pytest.raises(InputError, match="no images; its topics are /info"), open_recording(path):
        pass


@settings(max_examples=15)
@given(
    st.sets(st.integers(1, 19), max_size=4),
    st.sets(st.integers(1, 19), max_size=7),
    st.floats(-5, 5),
    st.integers(-300, 300),
)
def test_pairs_are_of_one_instant_whatever_is_dropped_or_late(pairs_of, no_left, no_right, offset, lag):
    lefts = [(n, 33.3 * n, 33.3 * n) for n in range(20) if n not in no_left]
    rights = [(n, 33.3 * n + offset, 33.3 * n + lag) for n in range(20) if n not in no_right]
    assert pairs_of(lefts, rights)[0] == [(n, None if n in no_right else n) for n, _, _ in lefts]


def test_stamps_that_never_match_are_reported_with_their_offset(pairs_of):
    pairs, notes = pairs_of([(n, 100 * n, 100 * n) for n in range(4)], [(n, 100 * n + 40, 100 * n) for n in range(4)])
    assert pairs == [(n, None) for n in range(4)]
    assert "+40.0 ms off" in notes[0]


def test_pairing_goes_on_after_stamps_jump_back(pairs_of):
    side = [(n, 40 * (n % 6), 40 * n) for n in range(12)]
    rights = [(n, ms, at + 50) for n, ms, at in side if n not in (4, 5)]
    assert pairs_of(side, rights)[0] == [(n, None if n in (4, 5) else n) for n in range(12)]


def test_images_without_stamps_pair_by_the_time_of_recording(pairs_of):
    lefts = [(n, None, 40 * n) for n in range(4)]
    assert pairs_of(lefts, [(n, None, 40 * n + 2) for n in (0, 2, 3)])[0] == [(0, 0), (1, None), (2, 2), (3, 3)]


def test_one_bag_for_each_camera(tmp_path, ros2, numbered):
    paths = [
        ros2.write(tmp_path / name, [("/image", 40 * n, ros2.image(40 * n, numbered.image(n))) for n in numbers])
        for name, numbers in (("l", range(3)), ("r", [1, 2]))
    ]
    with open_recording(*paths) as recording:
        assert [numbered.of(frame.right) for frame in recording.frames()] == [None, 1, 2]


def test_a_malformed_image_is_left_out_and_a_new_calibration_applies_from_then_on(tmp_path, ros2, numbered):
    images = [ros2.image(40 * n, numbered.image(n)) for n in range(3)]
    images[1].step = 5
    records = [("/c/image", 40 * n, image) for n, image in enumerate(images)]
    records += [("/c/camera_info", 10, ros2.info(None)), ("/c/camera_info", 70, ros2.info(None, fx=150.0))]
    with open_recording(ros2.write(tmp_path / "bag", records)) as recording:
        assert [(one.number, one.frame.camera.fx) for one in recording.recorded_frames()] == [(0, 100), (2, 150)]
    assert recording.notes.has_faults
    assert "frame 1: the image's step is 5" in recording.notes.lines()[0]


@pytest.mark.parametrize("named", [None, "/c/depth/image_raw"])
@pytest.mark.parametrize("description", ["16UC1; jpeg compressed ", "jpeg"])
def test_of_every_transport_the_one_that_can_carry_the_image_is_read(tmp_path, ros2, numbered, named, description):
    depth, picture = np.full((48, 64), 1500, np.uint16), numbered.image(1)
    messages = {
        "/c/color/image_raw/compressed": ros2.png(0, picture),
        "/c/color/image_raw/compressedDepth": ros2.png(0, picture[:1], "bgr8; compressedDepth"),
        "/c/depth/image_raw/compressed": ros2.png(0, picture[..., 0], description),
        "/c/depth/image_raw/compressedDepth": ros2.png(0, depth, "16UC1; compressedDepth"),
    }
    path = ros2.write(tmp_path / "bag", [(topic, 0, message) for topic, message in messages.items()])
    with open_recording(path, topics=WantedTopics(depth=named)) as recording:
        frame = next(recording.frames())
    assert np.array_equal(frame.left, picture) and frame.depth.mean() == pytest.approx(1.5)


@pytest.mark.parametrize("topic", ["/tf_static", "/tf", None])
def test_unregistered_depth_is_registered_where_the_bag_has_tf(tmp_path, ros2, numbered, topic):
    """The depth camera is 0.1 m to the right, and so sees a post at 1 m ten pixels further left."""
    depth = np.full((48, 64), 5000, np.uint16)
    depth[:, 20:30] = 1000
    records = [
        ("/c/color/image_raw", 0, ros2.image(0, numbered.image(1))),
        ("/c/color/camera_info", 1, ros2.info(0)),
        ("/c/depth/image_rect_raw", 2, ros2.image(0, depth, "16UC1", "depth")),
        ("/c/depth/camera_info", 3, ros2.info(0, frame="depth")),
    ]
    records += [(topic, 9, ros2.transform("base", *link)) for link in (("camera", 0.2), ("depth", 0.3)) if topic]
    topics = WantedTopics(depth=None if topic else "/c/depth/image_rect_raw")
    with open_recording(ros2.write(tmp_path / "bag", records), topics=topics) as recording:
        (recorded,) = recording.recorded_frames()
    if topic:
        assert np.flatnonzero(recorded.frame.depth[24] == 1)[[0, -1]] == pytest.approx([30, 39], abs=1)
    else:
        assert recorded.frame.depth is None and "align_depth" in recorded.problem


def test_a_side_by_side_topic_with_both_cameras_calibrations(tmp_path, ros2, numbered):
    whole = ros2.image(0, np.hstack([numbered.image(1), numbered.image(2)]))
    infos = [("/s/left/camera_info", 1, ros2.info(0)), ("/s/right/camera_info", 2, ros2.info(0, tx=-10))]
    with open_recording(ros2.write(tmp_path / "bag", [("/s/image_raw", 0, whole), *infos])) as recording:
        (frame,) = recording.frames()
    assert (numbered.of(frame.left), numbered.of(frame.right), frame.camera.baseline) == (1, 2, pytest.approx(0.1))
