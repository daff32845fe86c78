import cv2
import numpy as np
import pytest

from segtrack_ros.core.box import Box
from segtrack_ros.core.errors import InputError
from segtrack_ros.demo.scene import Scene


def test_a_shot_does_not_depend_on_what_was_rendered_before():
    played = list(Scene(160, 120, frames=5))
    alone = Scene(160, 120, frames=5)[-1]
    assert len(played) == 5
    assert np.array_equal(played[4].frame.left, alone.frame.left)
    assert np.array_equal(played[4].frame.right, alone.frame.right)
    assert alone.frame.stamp == pytest.approx(4 / 30)


@pytest.mark.parametrize("index", [0, 65, 10_000])
def test_the_right_image_agrees_with_the_true_depth(index):
    scene = Scene(objects=2, frames=20_000)
    shot = scene[index]
    rows, columns = np.indices(shot.depth.shape, np.float32)
    disparity = scene.camera.fx * scene.camera.baseline / shot.depth

    def error(shift):
        warped = cv2.remap(shot.frame.right, columns - disparity + shift, rows, cv2.INTER_LINEAR)
        return cv2.absdiff(warped, shot.frame.left).mean(axis=2)

    for depths in (shot.labels > 0), (shot.depth == 7), (shot.labels == 0) & (shot.depth < 7):
        assert np.median(error(0)[depths]) < 0.6 * min(np.median(error(shift)[depths]) for shift in (-1, 1))


def test_a_position_is_the_mean_of_the_visible_points():
    scene = Scene(320, 240, objects=3)
    shot, camera = scene[65], scene.camera
    assert list(shot.positions) == [mark.id for mark in shot.marks] == [1, 2, 3]
    for mark in shot.marks:
        rows, columns = np.nonzero(mark.mask)
        z = shot.depth[rows, columns].astype(float)
        points = (columns - camera.cx) * z / camera.fx, (rows - camera.cy) * z / camera.fy, z
        assert shot.positions[mark.id] == pytest.approx(np.mean(points, axis=1), abs=1e-4)


def test_the_horse_changes_shape():
    shapes = [shot.labels[Box.of_mask(shot.labels).slices()] for shot in Scene(frames=2, fps=2.2)]
    first, second = (cv2.resize(shape, (100, 100)) > 0 for shape in shapes)
    assert (first & second).sum() / (first | second).sum() < 0.8


@pytest.mark.parametrize(("pillar_width", "least", "most"), [(0, 0.9, 1), (0.3, 0.4, 0.7), (1.5, 0, 0)])
def test_the_pillar_hides_as_much_as_its_width_says(pillar_width, least, most):
    shots = list(Scene(160, 120, frames=50, fps=10, pillar_width=pillar_width))
    areas = np.array([(shot.depth[shot.labels > 0] ** 2).sum() for shot in shots])
    assert least <= areas.min() / areas[0] <= most
    assert areas[-1] > 0.8 * areas[0]
    assert [bool(shot.positions) for shot in shots] == list(areas > 0)


@pytest.mark.parametrize("size", [(16, 16), (1242, 375), (241, 641), (2000, 16)])
def test_any_image_size_shows_the_horse(size):
    shot = Scene(*size)[0]
    assert shot.frame.size == size
    assert shot.labels.any()


@pytest.mark.parametrize("options", [{"objects": 0}, {"width": 5}, {"frames": 0}, {"fps": 0}])
def test_impossible_scenes_are_refused(options):
    with pytest.raises(InputError):
        Scene(**options)


def test_a_blank_background_shows_only_noise_that_is_new_in_each_image():
    scene = Scene(160, 120, pillar_width=0, blank=True)
    images = [scene[0].frame.left, scene[0].frame.right, scene[1].frame.left]
    skies = [image[:20, :, 0].ravel() for image in images]
    assert np.std(skies) == pytest.approx(3, abs=0.2) and np.abs(np.corrcoef(skies) - np.eye(3)).max() < 0.1
    assert np.array_equal(scene[0].frame.left, images[0])
