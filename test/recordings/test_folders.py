import cv2
import numpy as np
import pytest

from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.recording import open_recording


def save(path, image):
    path.write_bytes(cv2.imencode(path.suffix.lower(), image)[1].tobytes())


@pytest.fixture
def folder(tmp_path, numbered):
    def make(name, numbers, pattern="{}.png", named=lambda number: number):
        (tmp_path / name).mkdir()
        for number in numbers:
            save(tmp_path / name / pattern.format(named(number)), numbered.image(number))
        return tmp_path / name

    return make


@pytest.fixture
def read(numbered):
    def pairs(*paths):
        with open_recording(*paths) as recording:
            frames = [recorded.frame for recorded in recording.recorded_frames()]
        return [(numbered.of(frame.left), numbered.of(frame.right)) for frame in frames], recording.notes

    return pairs


@pytest.mark.parametrize("pattern", ["{}.png", "IMG_{:04d}.JPG", "cam0 ({}).bmp", "кадр{}.TIFF"])
def test_frames_come_in_the_order_of_their_numbers_without_the_strays(folder, read, numbered, pattern):
    path = folder("données 左", range(1, 13), pattern)
    (path / "Thumbs.db").write_text("x")
    (path / f"._{pattern.format(1)}").write_text("x")
    (path / "sub.png").mkdir()
    save(path / "mask.png", numbered.image(50))
    pairs, notes = read(path)
    assert [left for left, _ in pairs] == list(range(1, 13))
    assert "1 (first: mask.png)" in notes.lines()[0]


def test_names_that_are_seconds_sort_as_decimals(folder, read):
    path = folder("a", range(8), named=lambda number: 9 + number / 4)
    assert [left for left, _ in read(path)[0]] == list(range(8))


def test_stamps_follow_the_rate(folder):
    path = folder("a", range(3))
    for fps, last in ((None, 2 / 30), (10, 0.2)):
        with open_recording(path, fps=fps) as recording:
            assert [frame.stamp for frame in recording.frames()][-1] == pytest.approx(last)


@pytest.mark.parametrize(("channels", "gain"), [(0, 1), (0, 16), (0, 257), ([0, 1, 2], 257), ([0, 1, 2, 0], 1)])
def test_grey_16_bit_and_alpha_frames(tmp_path, numbered, channels, gain):
    image = numbered.image(1)[..., channels]
    save(tmp_path / "1.png", image if gain == 1 else image.astype(np.uint16) * gain)
    with open_recording(tmp_path) as recording:
        assert np.array_equal(next(recording.frames()).left, image if image.ndim == 2 else image[..., :3])


@pytest.mark.parametrize(
    ("names", "reason"),
    [
        (["1.png", "1.jpg", "2.png"], "two images for one frame"),
        (["left1.png", "left2.png", "right1.png", "right2.png"], "two series"),
        ([], "has no images"),
    ],
)
def test_an_ambiguous_folder_is_refused(tmp_path, read, numbered, names, reason):
    for name in names:
        save(tmp_path / name, numbered.image(0))
    with pytest.raises(InputError, match=reason):
        read(tmp_path)


def test_a_missing_frame_on_either_side_shifts_nothing(folder, read):
    pairs, notes = read(folder("l", [0, 1, 3, 4, 5], "cam0_{:03d}.png"), folder("r", [0, 1, 2, 3, 5], "cam1_{}.png"))
    assert pairs == [(0, 0), (1, 1), (3, 3), (4, None), (5, 5)]
    assert "left image alone" in notes.lines()[0] and "cam0_004.png" in notes.lines()[0]
    assert "cam1_2.png" in notes.lines()[1]


def test_names_that_are_stamps_pair_with_the_nearest(folder, read):
    left = folder("l", range(4), named=lambda number: 10**18 + number * 50_000_000)
    right = folder("r", [0, 1, 3], named=lambda number: 10**18 + number * 50_000_000 + 130_000)
    assert read(left, right)[0] == [(0, 0), (1, 1), (2, None), (3, 3)]


def test_names_with_several_changing_numbers_pair_by_name(folder, read):
    left, right = (
        folder(s, n, s + "_{}.png", lambda n: f"{n // 2}-{n % 2}")
        for s, n in (("left", range(4)), ("right", [0, 2, 3]))
    )
    assert read(left, right)[0] == [(0, 0), (1, None), (2, 2), (3, 3)]


@pytest.mark.parametrize(("shift", "reason"), [(1, "numbered from 0 but .* from 1"), (100, "do not pair by name")])
def test_sides_numbered_differently_are_refused(folder, read, shift, reason):
    with pytest.raises(InputError, match=reason):
        read(folder("l", range(4)), folder("r", range(4), named=lambda number: number + shift))


def test_unreadable_images_cost_only_themselves(folder):
    left, right = folder("l", range(4)), folder("r", range(4))
    (left / "1.png").write_bytes((left / "1.png").read_bytes()[:500])
    (right / "2.png").write_bytes(b"")
    with open_recording(left, right) as recording:
        frames = [(one.number, one.frame.right is not None) for one in recording.recorded_frames()]
    assert frames == [(0, True), (2, False), (3, True)]
    assert recording.notes.has_faults
    with open_recording(left) as recording, pytest.raises(InputError, match=r"frame 1: .*1\.png"):
        next(recording.recorded_frames(start=1))


def test_a_folder_of_depth_images(folder, tmp_path):
    left = folder("l", [0])
    save(folder("d", []) / "0.png", np.full((48, 64), 1500, np.uint16))
    with open_recording(left, depth=tmp_path / "d") as recording:
        assert next(recording.frames()).depth.mean() == pytest.approx(1.5)
