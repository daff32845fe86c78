import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from segtrack_ros.core.errors import InputError
from segtrack_ros.drawing import PALETTE
from segtrack_ros.recordings.files.mask_files import (
    painted_object,
    read_annotation,
    read_labels,
    read_marks,
    write_labels,
)

ONE = cv2.ellipse(np.zeros((120, 160), np.uint8), (50, 60), (30, 20), 20, 0, 360, 1, -1)
TWO = cv2.circle(ONE.copy(), (95, 70), 18, 2, -1)
SOFT = cv2.GaussianBlur(ONE * 255, None, 1.5)
PHOTO = cv2.resize(np.random.default_rng(0).integers(0, 256, (30, 40, 3), np.uint8), (160, 120))
picture = Image.fromarray


def coloured(labels, *colours):
    return np.array(colours, np.uint8)[labels]


def with_palette(labels, *colours):
    image = picture(labels.astype(np.uint8))
    image.putpalette(np.array(colours, np.uint8).tobytes())
    return image


def layer(colour, alpha):
    return picture(np.dstack([np.broadcast_to(np.array(colour, np.uint8), (120, 160, 3)), alpha]))


def read(tmp_path, image, suffix=".png", **options):
    image.save(tmp_path / f"mäsk{suffix}", **options)
    return read_labels(tmp_path / f"mäsk{suffix}")


EXACT = {
    "0/1": picture(ONE),
    "0/255": picture(ONE * 255),
    "0/128": picture(ONE * 128),
    "1 bit": picture(ONE > 0),
    "16 bits": picture(ONE.astype(np.uint16) * 65535),
    "16-bit 0/1": picture(ONE.astype(np.uint16)),
    "RGB 0/1": picture(ONE).convert("RGB"),
    "blue": picture(coloured(ONE, (0, 0, 0), (0, 0, 255))),
    "opaque RGBA": picture(ONE * 255).convert("RGBA"),
    "opaque grey and alpha": picture(ONE * 255).convert("LA"),
    "red on white": picture(coloured(ONE, (255, 255, 255), (255, 0, 0))),
    "a plot's colours": picture(coloured(ONE, (68, 1, 84), (253, 231, 36))),
    "a plot's colours in a palette": picture(coloured(ONE, (68, 1, 84), (253, 231, 36))).quantize(2),
    "white on grey": picture(coloured(ONE, 128, 255)),
    "white on dark grey": picture(coloured(ONE, 30, 255)),
    "grey on white": picture(coloured(ONE, 255, 128)),
    "red on green": picture(coloured(ONE, (0, 255, 0), (255, 0, 0))),
    "palette": with_palette(ONE, *PALETTE),
    "grey palette": picture(ONE * 255).convert("P"),
    "palette with white first": with_palette(1 - ONE, (255, 255, 255), (0, 0, 0)),
    "palette with red first": with_palette(1 - ONE, (255, 0, 0), (0, 0, 0)),
    "white under transparency": layer((255, 255, 255), ONE * 255),
    "black on a layer": layer((0, 0, 0), ONE * 255),
    "half-transparent paint": layer((0, 200, 0), ONE * 100),
    "cut-out photograph": layer(PHOTO, ONE * 255),
}
ROUGH = {
    "soft": (picture(SOFT), ".png"),
    "very soft": (picture(cv2.GaussianBlur(ONE * 255, None, 4)), ".png"),
    "soft colour": (picture(np.dstack([SOFT, SOFT // 2, SOFT * 0])), ".png"),
    "soft palette": (picture(np.dstack([SOFT, SOFT // 2, SOFT * 0])).quantize(8), ".png"),
    "soft layer": (layer((255, 0, 0), SOFT), ".png"),
    "soft float": (picture(SOFT.astype(np.float32) / 255), ".tif"),
    "one grey on the rim": (picture(np.maximum(ONE * 255, cv2.dilate(ONE, np.ones((2, 2))) * 100)), ".png"),
    "a faint speck": (picture(cv2.circle(ONE * 255, (150, 5), 1, 3, -1)), ".png"),
    "JPEG": (picture(ONE * 255), ".jpg"),
    "a plot's JPEG": (picture(coloured(ONE, (68, 1, 84), (253, 231, 36))), ".jpg"),
    "soft on grey": (picture(SOFT // 2 + 100), ".png"),
    "red JPEG": (picture(coloured(ONE, (0, 0, 0), (255, 0, 0))), ".jpg"),
    "red on white JPEG": (picture(coloured(ONE, (255, 255, 255), (255, 0, 0))), ".jpg"),
}


@pytest.mark.parametrize("name", EXACT)
def test_one_object_however_it_is_saved(tmp_path, name):
    assert np.array_equal(read(tmp_path, EXACT[name]), ONE)


@pytest.mark.parametrize("name", ROUGH)
def test_soft_edges_and_noise_leave_one_object(tmp_path, name):
    labels = read(tmp_path, *ROUGH[name])
    assert labels.max() == 1
    assert np.count_nonzero(labels != ONE) < 0.04 * ONE.sum()


@pytest.mark.parametrize(
    ("image", "ids"),
    [
        (picture(TWO), (1, 2)),
        (picture(TWO * 100), (100, 200)),
        (picture(coloured(TWO, 0, 1, 40)), (1, 40)),
        (picture(coloured(TWO, 0, 1, 255)), (1, 255)),
        (picture(TWO.astype(np.uint16) * 3), (3, 6)),
        (with_palette(TWO * 3, *PALETTE), (3, 6)),
        (with_palette(TWO, (0, 0, 0), (9, 200, 9), (200, 9, 9)), (1, 2)),
        (picture(PALETTE[TWO]), (1, 2)),
        (picture(coloured(TWO, (0, 0, 0, 0), (0, 0, 255, 255), (255, 0, 0, 255))), (1, 2)),
    ],
)
def test_several_objects_keep_their_ids(tmp_path, image, ids):
    image.save(tmp_path / "m.png")
    marks = read_marks(tmp_path / "m.png")
    assert tuple(mark.id for mark in marks) == ids
    assert [np.array_equal(mark.mask, index == TWO) for index, mark in enumerate(marks, 1)] == [True, True]


@pytest.mark.parametrize("form", ["JPEG", "soft", "soft layer"])
def test_two_paints_with_rough_edges_are_two_objects(tmp_path, form):
    paints = coloured(TWO, (0, 0, 0, 0), (0, 0, 255, 255), (255, 0, 0, 255))
    paints = paints if form == "JPEG" else cv2.GaussianBlur(paints, None, 1)
    image = picture(paints) if form == "soft layer" else picture(paints).convert("RGB")
    labels = read(tmp_path, image, ".jpg" if form == "JPEG" else ".png")
    assert labels.max() == 2
    assert np.count_nonzero(labels != TWO) < 0.05 * np.count_nonzero(TWO)


def test_ids_without_a_zero_have_the_borders_for_background(tmp_path):
    picture(TWO + 1).save(tmp_path / "m.png")
    assert [(mark.id, mark.mask.sum()) for mark in read_marks(tmp_path / "m.png")] == [
        (2, np.sum(TWO == 1)),
        (3, np.sum(TWO == 2)),
    ]


def test_an_object_that_fills_most_of_the_image_is_taken_from_ids(tmp_path):
    large = 1 - np.roll(ONE, 50, axis=0)
    for image in (picture(large), with_palette(large, *PALETTE), layer((255, 255, 255), large * 255)):
        image.save(tmp_path / "m.png")
        assert np.array_equal(read_marks(tmp_path / "m.png")[0].mask, large)
    assert np.array_equal(painted_object(large), large)


def test_a_mask_that_is_no_file_meets_the_same_rules():
    assert np.array_equal(painted_object(coloured(ONE, (84, 1, 68), (36, 231, 253))), ONE)
    with pytest.raises(InputError, match="inverted"):
        painted_object(255 - np.roll(ONE, 50, axis=0) * 255)


def test_a_void_outline_is_no_object(tmp_path):
    outlined = np.where(ONE, 1, cv2.dilate(ONE, np.ones((7, 7))) * 255)
    assert np.array_equal(read(tmp_path, with_palette(outlined, *PALETTE)), ONE)
    assert np.array_equal(read_annotation(tmp_path / "mäsk.png"), outlined)


def test_a_thin_stroke_is_kept(tmp_path):
    stroke = cv2.line(ONE * 0, (10, 10), (150, 90), 1)
    assert np.array_equal(read(tmp_path, picture(stroke * 255)), stroke)


@pytest.mark.parametrize(
    ("image", "reason"),
    [
        (picture(ONE * 0), "empty"),
        (layer((255, 0, 0), ONE * 0), "empty"),
        (picture(255 - ONE * 255), "inverted"),
        (picture(255 - np.roll(ONE, 50, axis=0) * 255), "inverted"),
        (picture(np.roll(ONE, 50, axis=0) == 0), "inverted"),
        (picture(coloured(np.roll(ONE, 50, axis=0), (0, 200, 0), (0, 0, 0))), "inverted"),
        (picture(ONE * 0 + 255), "empty"),
        (picture(np.tile(np.arange(160, dtype=np.uint8) // 4, (120, 1))), "39 objects; the limit is 32"),
        (picture(PALETTE[np.tile(np.arange(160) // 4, (120, 1))]), "39 objects; the limit is 32"),
        (picture(PHOTO), "photograph"),
        (with_palette(np.tile(np.arange(160) // 4, (120, 1)), *PALETTE), "39 objects; the limit is 32"),
    ],
)
def test_what_is_no_mask_is_refused(tmp_path, image, reason):
    image.save(tmp_path / "m.png")
    with pytest.raises(InputError, match=f"m.png: .*{reason}"):
        read_marks(tmp_path / "m.png")


@pytest.mark.parametrize("length", [0, 20, 100])
def test_a_cut_file_is_refused(tmp_path, length):
    write_labels(tmp_path / "m.png", TWO)
    (tmp_path / "m.png").write_bytes((tmp_path / "m.png").read_bytes()[:length])
    with pytest.raises(InputError, match=r"m\.png: "):
        read_labels(tmp_path / "m.png")


@given(arrays(np.uint8, (17, 19), elements=st.integers(0, 254)))
def test_written_labels_are_a_palette_png_that_reads_back(tmp_path_factory, labels):
    path = tmp_path_factory.getbasetemp() / "labels.png"
    write_labels(path, labels)
    with Image.open(path) as image:
        assert image.mode == "P"
        assert np.array_equal(image, labels)
    assert np.array_equal(read_labels(path), labels)
