"""Encodings, broken images and changes of size."""

from functools import partial

import cv2
import numpy as np
import pytest
from sensor_msgs.msg import CompressedImage, Image

from test.harness.client import header, image, overlap

FRAMES = 6


def converted(code, encoding):
    return lambda bgr, stamp: image(cv2.cvtColor(bgr, code), stamp, encoding)


def grey(bgr):
    return cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY)


def mono16(bits, order="<"):
    return lambda bgr, stamp: image(
        (grey(bgr).astype(int) << bits - 8).astype(f"{order}u2"), stamp, "mono16", padding=3
    )


def bayer(pattern):
    def encode(bgr, stamp):
        mosaic = np.empty(bgr.shape[:2], np.uint8)
        for place, colour in enumerate(pattern):
            cell = slice(place // 2, None, 2), slice(place % 2, None, 2)
            mosaic[cell] = bgr[cell][..., "bgr".index(colour)]
        return image(mosaic, stamp, f"bayer_{pattern}8")

    return encode


def yuv422(encoding, luma_first):
    def encode(bgr, stamp):
        y, v, u = cv2.split(cv2.cvtColor(bgr, cv2.COLOR_BGR2YCrCb).astype(np.float32))
        chroma = np.stack([(plane[:, ::2] + plane[:, 1::2]) / 2 for plane in (u, v)], axis=2).reshape(y.shape)
        planes = [16 + y * 219 / 255, 128 + (chroma - 128) * 224 / 255]
        return image(np.dstack(planes if luma_first else planes[::-1]).round().astype(np.uint8), stamp, encoding)

    return encode


def compressed(suffix, convert=np.asarray):
    def encode(bgr, stamp):
        message = CompressedImage(header=header(stamp), format=suffix)
        message.data.frombytes(cv2.imencode(f".{suffix}", convert(bgr))[1].tobytes())
        return message

    return encode


MONO8 = converted(cv2.COLOR_BGR2GRAY, "mono8")
SAME_AS_COLOUR = {
    "rgb8": converted(cv2.COLOR_BGR2RGB, "rgb8"),
    "rgba8": converted(cv2.COLOR_BGR2RGBA, "rgba8"),
    "bgra8": converted(cv2.COLOR_BGR2BGRA, "bgra8"),
    "8UC3": partial(image, encoding="8UC3"),
    "padded rows": partial(image, padding=5),
}
SAME_AS_GREY = {
    "8UC1": converted(cv2.COLOR_BGR2GRAY, "8UC1"),
    "10 bits": mono16(10),
    "12 bits": mono16(12),
    "16 bits, big-endian": mono16(16, ">"),
}
LOSSY = {
    **{f"Bayer {pattern}": bayer(pattern) for pattern in ("rggb", "bggr", "gbrg", "grbg")},
    "UYVY": yuv422("yuv422", luma_first=False),
    "YUY2": yuv422("yuv422_yuy2", luma_first=True),
}


def masks_of(rig, shots, left, right=None, suffix=""):
    def send(frame, stamp):
        rig.publish(f"left/image_rect{suffix}", left(frame.left, stamp))
        rig.publish(f"right/image_rect{suffix}", (right or left)(frame.right, stamp))

    masks = rig.track(shots[:FRAMES], send)
    assert "unusable" not in rig.process.log
    return masks


def score(masks, shots):
    return np.mean([overlap(mask, shot.labels) for mask, shot in zip(masks[1:], shots[1:], strict=False)])


@pytest.fixture(scope="module")
def clean(shared_rig, shots):
    masks = {encode: masks_of(shared_rig.restart(), shots, encode) for encode in (image, MONO8)}
    assert score(masks[image], shots) > 0.5
    return masks


@pytest.mark.parametrize("name", [*SAME_AS_COLOUR, *SAME_AS_GREY])
def test_a_lossless_encoding_gives_the_same_masks(clean, rig, shots, name):
    expected = clean[image if name in SAME_AS_COLOUR else MONO8]
    assert np.array_equal(masks_of(rig, shots, (SAME_AS_COLOUR | SAME_AS_GREY)[name]), expected)


@pytest.mark.parametrize("name", LOSSY)
def test_a_lossy_encoding_costs_little(clean, rig, shots, name):
    assert score(masks_of(rig, shots, LOSSY[name]), shots) > score(clean[image], shots) - 0.05


@pytest.mark.xfail(
    strict=True, reason="a known limit: in grey, the horse's thin legs match the floor, which costs 0.14"
)
def test_grey_costs_little(clean, shots):
    assert score(clean[MONO8], shots) > score(clean[image], shots) - 0.1


def test_grey_keeps_the_body_and_a_grey_right_image_costs_little(clean, rig, shots):
    assert score(clean[MONO8], shots) > 0.78
    assert score(masks_of(rig, shots, image, right=MONO8), shots) > score(clean[image], shots) - 0.05


def test_compressed_images(clean, restart, shots):
    def masks(encode):
        return masks_of(restart(image_transport="compressed"), shots, encode, suffix="/compressed")

    assert np.array_equal(masks(compressed("png")), clean[image])
    assert np.array_equal(masks(compressed("png", grey)), clean[MONO8])
    assert score(masks(compressed("jpeg")), shots) > score(clean[image], shots) - 0.05


def test_a_damaged_compressed_image_is_dropped(restart, shots):
    rig, encode = restart(image_transport="compressed", depth_source="none"), compressed("png")

    def send(frame, stamp):
        rig.publish("left/image_rect/compressed", encode(frame.left, stamp))

    rig.track(shots[:2], send)
    rig.publish("left/image_rect/compressed", CompressedImage(header=header(rig.stamp(2)), format="png", data=b"oops"))
    rig.process.logged("Dropped a left image: the data is not an image")
    assert rig.follows(rig.play(shots[3:5], 3, send), shots[3:5])


def test_a_broken_image_is_dropped_with_its_reason_and_the_track_survives(clean, rig, shots):
    rig.track(shots[:3])

    def broken(**changes):
        message = image(shots[3].frame.left, rig.stamp(2) + 1)
        for field, value in changes.items():
            setattr(message, field, value)
        return message

    reasons = {
        "step is 100": broken(step=100),
        "truncated": broken(data=b"short"),
        "0x0": Image(),
        "unknown image encoding 'h264'": broken(encoding="h264"),
    }
    for reason, message in reasons.items():
        rig.publish("left/image_rect", message)
        assert "left/image_rect" in rig.process.logged(reason)
    rig.publish("right/image_rect", image(np.zeros((16, 9000), np.uint8), rig.stamp(2) + 1))
    rig.process.logged("right/image_rect: the image is 9000x16")
    assert np.array_equal(rig.play(shots[3:FRAMES], 3), clean[image][3:])
    assert rig.counted("paired", FRAMES)["dropped as unusable"] == "5"


def test_a_right_image_of_another_size_is_left_out(rig, shots):
    rig.track(shots[:2])
    rig.publish("right/image_rect", image(shots[2].frame.right[::2, ::2], rig.stamp(2)))
    rig.send(shots[2].frame, rig.stamp(2), right=False)
    assert rig.follows([rig.mask(rig.stamp(2))], shots[2:3])
    rig.process.logged("the right image is 160x120 but the left is 320x240")


def test_the_track_is_rescaled_with_the_resolution(rig, shots, scene):
    rig.calibrate(shots[0].frame)
    rig.track(shots[:4])
    larger = scene(8, 640, 480)[4:]
    assert rig.follows(rig.play(larger, 4), larger)
    assert rig.objects(rig.stamp(7))[0].position.z == pytest.approx(larger[-1].positions[1][2], abs=0.3)
