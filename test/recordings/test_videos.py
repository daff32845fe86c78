from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.files.sequences import open_sequence
from segtrack_ros.recordings.recording import open_recording
from segtrack_ros.recordings.results.video_writer import VideoWriter

FORMATS = [("a.mp4", "libx264"), ("a.mkv", "libx264"), ("a.avi", "mjpeg"), ("a.mov", "mpeg4")]


@pytest.fixture
def video(tmp_path, numbered):
    def make(name, ticks, codec="libx264", audio_seconds=0):
        options = {"movflags": "faststart"} if name.endswith((".mp4", ".mov")) else {}
        with av.open(str(tmp_path / name), "w", options=options) as container:
            stream = container.add_stream(codec, rate=25, options={"x264-params": "bframes=3:b-adapt=0:scenecut=0"})
            stream.width, stream.height, stream.pix_fmt = 64, 48, "yuvj420p" if codec == "mjpeg" else "yuv420p"
            if audio_seconds:
                sound = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * audio_seconds), np.int16), layout="mono")
                sound.sample_rate, sound.pts = 8000, 0
                container.mux(container.add_stream("pcm_s16le", rate=8000, layout="mono").encode(sound))
            for tick in ticks:
                picture = av.VideoFrame.from_ndarray(numbered.image(tick), format="bgr24")
                picture.pts, picture.time_base = tick, Fraction(1, 25)
                container.mux(stream.encode(picture))
            container.mux(stream.encode(None))
        return tmp_path / name

    return make


def cut(path, share):
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    return path


@pytest.mark.parametrize(("name", "codec"), FORMATS)
def test_every_frame_in_order(video, numbered, name, codec):
    sequence = open_sequence(video(name, range(30), codec))
    assert sequence.fps == 25
    assert [numbered.of(image) for image in sequence.images()] == pytest.approx(list(range(30)), abs=1)


@pytest.mark.parametrize("share", [0.45, 0.6, 0.7, 0.8])
@pytest.mark.parametrize(("name", "codec"), FORMATS)
def test_a_cut_video_gives_its_first_frames_unchanged_and_then_an_error(video, name, codec, share):
    path = video(name, range(60), codec)
    whole, images = list(open_sequence(path).images()), []
    with pytest.raises(InputError, match="truncated or damaged after"):
        images.extend(open_sequence(cut(path, share)).images())
    assert len(images) >= 60 * (share - 0.3)
    assert np.array_equal(images, whole[: len(images)])


def test_sound_that_outlasts_the_pictures_is_no_truncation(video):
    assert len(list(open_sequence(video("a.mkv", range(10), audio_seconds=2)).images())) == 10


def test_stamps_are_the_videos_own_unless_a_rate_is_given(video):
    path = video("a.mkv", [0, 1, 5])
    for fps, stamps in ((None, [0, 0.04, 0.2]), (10, [0, 0.1, 0.2])):
        with open_recording(path, fps=fps) as recording:
            assert [frame.stamp for frame in recording.frames()] == pytest.approx(stamps)


def test_a_phones_rotation_is_applied_as_players_do(video):
    path = video("a.mp4", range(2))
    data = bytearray(path.read_bytes())
    matrix = data.index(b"tkhd") + 44
    data[matrix : matrix + 20] = np.array([0, 65536, 0, -65536, 0], ">i4").tobytes()  # a quarter turn clockwise
    path.write_bytes(data)
    image = next(open_sequence(path).images())
    assert image.shape == (64, 48, 3)
    assert image[:, -8:].max() < 40


@pytest.mark.parametrize("content", [b"", b"some text\n" * 200])
@pytest.mark.parametrize("name", ["a.mp4", "a.txt"])
def test_what_is_no_video_is_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=r"not a readable video|no video"):
        open_sequence(tmp_path / name)


@pytest.mark.parametrize(
    ("right", "reason"), [(range(5), "has 6 frames but .* has 5"), ([0, 1, 3, 4, 5, 6], "frame 2 .* 40 ms apart")]
)
def test_videos_that_do_not_pair_are_refused(video, right, reason):
    with (
        pytest.raises(InputError, match=reason),
        open_recording(video("l.mkv", range(6)), video("r.mkv", right)) as pair,
    ):
        list(pair.frames())


def test_a_cut_right_video_pairs_as_far_as_it_goes(video):
    frames = []
    with open_recording(video("l.mkv", range(40)), cut(video("r.mkv", range(40)), 0.6)) as recording:
        with pytest.raises(InputError, match=r"r\.mkv is truncated"):
            frames.extend(recording.frames())
        assert len(frames) > 10
        assert all(np.array_equal(frame.left, frame.right) for frame in frames)


def test_a_written_video_opens_elsewhere_with_its_colours_whatever_the_sizes(tmp_path):
    with VideoWriter(tmp_path / "ü: 1.mp4", 10) as writer:
        for shape in ((33, 47, 3), (33, 47, 3), (60, 80, 3)):
            writer.write(np.full(shape, (30, 120, 220), np.uint8))
        writer.write(np.zeros((33, 47), np.uint8))
    player = cv2.VideoCapture(str(tmp_path / "ü: 1.mp4"))
    assert (player.get(cv2.CAP_PROP_FRAME_COUNT), player.get(cv2.CAP_PROP_FPS)) == (4, 10)
    assert player.read()[1] == pytest.approx(np.full((34, 48, 3), (30, 120, 220)), abs=4)


def test_a_video_that_was_never_closed_still_plays(tmp_path, numbered):
    with VideoWriter(tmp_path / "a.mp4", 30) as writer:
        for number in range(40):
            writer.write(numbered.image(number))
        (tmp_path / "killed.mp4").write_bytes((tmp_path / "a.mp4").read_bytes())
    assert len(list(open_sequence(tmp_path / "killed.mp4").images())) >= 30
