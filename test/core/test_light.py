import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

from segtrack_ros.core.light.change import Light, change_between, thumbnail
from segtrack_ros.core.light.dots import without_dots

PHOTO = np.ascontiguousarray(data.astronaut()[..., ::-1])
lights = st.builds(
    lambda gain, tint, gamma: Light((gain / tint, gain, gain * tint), gamma),
    st.floats(0.4, 0.8) | st.floats(1.25, 2.0),
    st.floats(0.85, 1.15),
    st.floats(0.9, 1.1),
)


@given(lights)
def test_a_change_of_light_is_measured_while_the_camera_moves(light):
    found, is_cut = change_between(thumbnail(PHOTO[:, 3:]), thumbnail(light.on(PHOTO[:, :-3])))
    assert not is_cut
    assert np.abs(found.table.astype(int) - light.table)[30:220].max() <= 6


@given(lights, lights)
def test_two_changes_add_up_to_one(first, second):
    dark = PHOTO // 8 + 20
    assert np.abs(first.then(second).on(dark).astype(int) - second.on(first.on(dark))).max() <= 2


@pytest.mark.parametrize("shift", [0, 5, 40])
def test_a_pan_or_an_occluder_is_no_change_of_light(shift):
    now = PHOTO[:, shift : shift + 400].copy()
    now[:, :60] = 250
    assert change_between(thumbnail(PHOTO[:, :400]), thumbnail(now)).light is None


def test_another_scene_is_a_cut_and_a_noisy_blank_wall_is_none():
    assert change_between(thumbnail(PHOTO), thumbnail(data.coffee())) == (None, True)
    walls = np.random.default_rng(0).normal(128, 5, (2, 240, 320)).astype(np.uint8)
    assert change_between(*map(thumbnail, walls)) == (None, False)


@pytest.mark.parametrize("photo", [data.camera, data.brick, data.gravel, data.grass, data.astronaut])
def test_ordinary_images_are_left_alone(photo):
    image = photo()
    assert without_dots(image) is image


def test_dots_are_removed():
    dim = data.camera() // 3
    dots = cv2.GaussianBlur((np.random.default_rng(0).random(dim.shape) < 0.01).astype(np.float32), (0, 0), 0.9)
    dotted = cv2.add(dim, cv2.convertScaleAbs(dots, alpha=500))
    assert np.mean(without_dots(dotted) > dim + 20) < 0.05 * np.mean(dotted > dim + 20)
