import struct
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rosbags.image import image_to_cvimage

from segtrack_ros.camera.depth_images import to_metres
from segtrack_ros.camera.encodings import ENCODINGS
from segtrack_ros.camera.image_message import ImageDecoder
from segtrack_ros.core.errors import InputError

BGR = np.random.default_rng(0).integers(0, 256, (20, 24, 3), np.uint8)
GREY = BGR[..., 0].copy()
ORANGE = np.full((20, 24, 3), (30, 120, 220), np.uint8)


@pytest.fixture(params=["rosbags", "cv_bridge"])
def decoder(request):
    if request.param == "rosbags":
        return ImageDecoder(image_to_cvimage)
    return ImageDecoder(pytest.importorskip("cv_bridge", reason="no ROS 2 here").CvBridge().imgmsg_to_cv2)


def raw(array, encoding, padding=0, big_endian=False, **changes):
    rows = array.astype(array.dtype.newbyteorder(">" if big_endian else "<")).reshape(len(array), -1).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=77)
    layout = {"height": array.shape[0], "width": array.shape[1], "step": rows.shape[1], "is_bigendian": big_endian}
    return SimpleNamespace(**{"header": None, "encoding": encoding, "data": rows.tobytes(), **layout, **changes})


def compressed(array, description, prefix=b""):
    return SimpleNamespace(format=description, data=prefix + cv2.imencode(".png", array)[1].tobytes())


def mosaic(pattern):
    image = np.empty(ORANGE.shape[:2], np.uint8)
    for index, colour in enumerate(pattern):
        image[index // 2 :: 2, index % 2 :: 2] = ORANGE[0, 0, "bgr".index(colour)]
    return image


@pytest.mark.parametrize(("padding", "big_endian"), [(0, False), (5, False), (1, True)])
@pytest.mark.parametrize(
    ("encoding", "array", "expected"),
    [
        ("bgr8", BGR, BGR),
        ("8UC3", BGR, BGR),
        ("rgb8", BGR[..., ::-1].copy(), BGR),
        ("bgra8", np.dstack([BGR, GREY]), BGR),
        ("rgba8", np.dstack([BGR[..., ::-1], GREY]).copy(), BGR),
        ("rgb16", BGR[..., ::-1].astype(np.uint16, order="C") * 257, BGR),
        ("mono8", GREY, GREY),
        ("8UC1", GREY, GREY),
        *[("mono16", GREY.astype(np.uint16) * gain, GREY) for gain in (1, 4, 16, 256, 257)],
        *[(f"bayer_{pattern}8", mosaic(pattern), ORANGE) for pattern in ("rggb", "bggr", "gbrg", "grbg")],
    ],
)
def test_lossless_encodings_give_the_clean_picture(decoder, encoding, array, expected, padding, big_endian):
    assert np.array_equal(decoder.picture(raw(array, encoding, padding, big_endian)), expected)


@pytest.mark.parametrize(("encoding", "order"), [("yuv422", "uyvy"), ("yuv422_yuy2", "yuyv")])
def test_both_yuv_orders(decoder, encoding, order):
    orange = {"y": 136, "u": 74, "v": 178}  # by the BT.601 matrix
    packed = np.tile(np.array([orange[name] for name in order], np.uint8), (20, 12)).reshape(20, 24, 2)
    assert np.abs(decoder.picture(raw(packed, encoding)).astype(int) - ORANGE).max() <= 2


def test_a_dark_frame_or_a_hot_pixel_does_not_change_a_12_bit_cameras_scale(decoder):
    bright = np.tile(GREY, (6, 6)).astype(np.uint16) * 16
    hot = bright.copy()
    hot[0, 0] = 65535
    first, dark, with_hot, last = (decoder.picture(raw(i, "mono16")) for i in (bright, bright // 16, hot, bright))
    assert np.array_equal(dark, first // 16)
    assert with_hot[0, 0] == 255
    assert np.array_equal(last, first)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"step": 24}, "step is 24"),
        ({"data": bytes(100)}, "truncated"),
        ({"data": bytes(20 * 24 * 4)}, "too long"),
        ({"width": 0, "height": 0}, "0x0"),
        ({"width": 100_000}, "100000x20"),
        ({"encoding": "rainbow"}, "unknown image encoding 'rainbow'"),
    ],
)
def test_malformed_images_are_refused_with_the_cause(decoder, changes, reason):
    message = raw(BGR, "bgr8")
    vars(message).update(changes)
    with pytest.raises(InputError, match=reason):
        decoder.picture(message)


@given(st.sampled_from(sorted(ENCODINGS)), st.integers(15, 19), st.integers(0, 160), st.integers(-3, 3), st.booleans())
def test_any_layout_gives_a_picture_of_its_size_or_an_input_error(encoding, width, step, extra, big_endian):
    layout = {"width": width, "height": 16, "step": step, "is_bigendian": big_endian}
    message = SimpleNamespace(header=None, encoding=encoding, data=bytes(max(16 * step + extra, 0)), **layout)
    try:
        picture = ImageDecoder(image_to_cvimage).picture(message)
    except InputError:
        return
    assert picture.dtype == np.uint8
    assert picture.shape in ((16, width), (16, width, 3))


@pytest.mark.parametrize(
    ("description", "array", "expected"),
    [
        ("png", BGR, BGR),
        ("rgb8; png compressed bgr8", BGR, BGR),
        ("rgb8; png compressed rgb8", BGR[..., ::-1], BGR),
        ("mono8; png compressed ", GREY, GREY),
        ("bayer_grbg8; png compressed ", mosaic("grbg"), ORANGE),
    ],
)
def test_compressed_pictures(decoder, description, array, expected):
    assert np.array_equal(decoder.picture(compressed(array, description)), expected)


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
@pytest.mark.parametrize("share", [0, 0.01, 0.8])
def test_cut_compressed_data_is_refused_quietly(decoder, suffix, share, capfd):
    data = cv2.imencode(suffix, np.tile(BGR, (4, 4, 1)))[1].tobytes()
    with pytest.raises(InputError, match=r"not an image|truncated"):
        decoder.picture(SimpleNamespace(format=suffix, data=data[: int(share * len(data))]))
    assert capfd.readouterr().err == ""


def test_a_padded_jpeg_is_whole(decoder):
    data = cv2.imencode(".jpg", ORANGE)[1].tobytes() + bytes(30)
    assert decoder.picture(SimpleNamespace(format="jpeg", data=data)) == pytest.approx(ORANGE, abs=3)


def test_a_compressed_image_past_the_limit_is_refused(decoder):
    with pytest.raises(InputError, match="9000x16"):
        decoder.picture(compressed(np.zeros((16, 9000), np.uint8), "png"))


def test_every_form_of_depth_gives_metres(decoder):
    millimetres = np.full((20, 24), 2500, np.uint16)
    inverse = np.full((20, 24), 10100 / 2.5 - 1009, np.uint16)
    for message in (
        raw(millimetres, "16UC1", big_endian=True),
        raw(np.full((20, 24), 2.5, np.float32), "32FC1", padding=3),
        compressed(millimetres, "16UC1; png compressed "),
        compressed(millimetres, "16UC1; compressedDepth", bytes(12)),
        compressed(inverse, "32FC1; compressedDepth png", struct.pack("<iff", 0, 10100, -1009)),
    ):
        assert to_metres(decoder.image(message), 0) == pytest.approx(np.full((20, 24), 2.5))


def test_a_picture_is_not_depth_nor_depth_a_picture(decoder):
    with pytest.raises(InputError, match="depth must be 16UC1"):
        to_metres(decoder.image(raw(BGR, "bgr8")), 0)
    with pytest.raises(InputError, match="not float32"):
        decoder.picture(raw(GREY.astype(np.float32), "32FC1"))


def test_disparities_under_the_minimum_are_unknown(decoder):
    message = SimpleNamespace(image=raw(GREY.astype(np.float32), "32FC1"), min_disparity=50.0, max_disparity=255.0)
    assert np.array_equal(np.isnan(decoder.disparity(message)), GREY < 50)


@pytest.mark.parametrize(
    ("sign", "limits"),
    [(-1, (250.0, 2.5)), (1, (250.0, 2.5)), (-1, (-250.0, -2.5)), (-1, (0.0, 0.0))],
    ids=["ZED before 5.4", "ZED with positive values", "ZED in ROS 1", "no limits"],
)
def test_a_zeds_disparities(decoder, sign, limits):
    pixels = np.where(GREY > 20, GREY, np.nan).astype(np.float32)
    message = SimpleNamespace(image=raw(sign * pixels, "32FC1"), min_disparity=limits[0], max_disparity=limits[1])
    assert np.array_equal(decoder.disparity(message), pixels, equal_nan=True)


def test_a_disparity_image_without_a_match_is_not_taken_for_negated(decoder):
    unmatched = raw(np.full((20, 24), -1, np.float32), "32FC1")
    assert np.isnan(decoder.disparity(SimpleNamespace(image=unmatched, min_disparity=0.0, max_disparity=63.0))).all()


@pytest.mark.parametrize(("padding", "changes"), [(0, {}), (8, {}), (0, {"step": 36})])
@pytest.mark.parametrize(("encoding", "chroma"), [("nv12", (74, 178)), ("nv21", (178, 74))])
def test_both_orders_of_a_chroma_plane(decoder, encoding, chroma, padding, changes):
    planes = np.vstack([np.full((20, 24), 136), np.tile(chroma, (10, 12))]).astype(np.uint8)
    picture = decoder.picture(raw(planes, encoding, padding, height=20, **changes))
    assert np.abs(picture.astype(int) - ORANGE).max() <= 2


def test_a_mask_is_whatever_is_neither_zero_nor_transparent(decoder):
    mask = GREY > 128
    ones = mask.astype(np.uint8)
    layer = np.dstack([ones * 0, ones * 0, ones * 0 + 200, ones * 255])
    for message in (
        raw(ones, "8UC1"),
        raw(ones * 255, "mono8"),
        raw(ones.astype(np.uint16), "mono16"),
        raw(layer, "bgra8"),
    ):
        assert np.array_equal(decoder.mask(message), mask)
