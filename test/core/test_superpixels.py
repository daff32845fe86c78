import cv2
import numpy as np
import pytest
from skimage import data, segmentation

from segtrack_ros.core.box import Box
from segtrack_ros.core.config import FlowSettings, SuperpixelSettings
from segtrack_ros.core.motion.affine import fit_affine
from segtrack_ros.core.motion.flow import source_map
from segtrack_ros.core.picture import Picture
from segtrack_ros.core.segmentation.superpixels import track_superpixels
from segtrack_ros.core.window import Window, warp

SETTINGS = SuperpixelSettings(spacing=8)
PHOTO = np.ascontiguousarray(data.astronaut()[:, :, ::-1])
WINDOW = Window(Box(128, 64, 256, 256), 256, 256)


def follow(images, windows):
    picture = Picture(images[0], windows[0])
    history = [track_superpixels(picture.planes, windows[0], SETTINGS)]
    for image, window in zip(images[1:], windows[1:], strict=True):
        before, picture = picture, Picture(image, window)
        source = source_map(
            picture.grey, before.grey, before.window.from_image @ window.to_image, FlowSettings(level=1)
        )
        history.append(track_superpixels(picture.planes, window, SETTINGS, history[-1], source))
    return history


def shared_centres(first, last):
    """Image positions, in both, of the superpixels that both have."""
    _, *indices = np.intersect1d(first.ids, last.ids, return_indices=True)
    return [
        cv2.transform(each.positions[None, i], each.window.to_image[:2])[0]
        for each, i in zip((first, last), indices, strict=True)
    ]


def test_boundary_recall_matches_scikit_image():
    rows, columns = np.indices((256, 256))
    truth = np.hypot(rows - 128, columns - 128) < 80 + 25 * np.sin(7 * np.arctan2(rows - 128, columns - 128))
    image = np.where(truth[..., None], data.chelsea()[:256, :256], data.astronaut()[:256, 128:384])
    ours = follow([np.ascontiguousarray(image[:, :, ::-1])], [Window(Box(0, 0, 256, 256), 256, 256)])[0]
    theirs = segmentation.slic(image, n_segments=len(ours), compactness=10)
    edge = segmentation.find_boundaries(truth, mode="inner")
    recall = [segmentation.find_boundaries(labels)[edge].mean() for labels in (ours.labels, theirs)]
    assert recall[0] > max(recall[1] - 0.02, 0.85)


def test_superpixels_follow_a_known_affine_motion():
    motion = np.vstack([cv2.getRotationMatrix2D((256, 192), 0.7, 1.008) + np.array([[0, 0, 3], [0, 0, -2]]), [0, 0, 1]])
    images = [warp(PHOTO, np.linalg.matrix_power(motion, -t), (512, 512)) for t in range(6)]
    history = follow(images, [WINDOW] * 6)
    first, last = shared_centres(history[0], history[-1])
    expected = cv2.transform(first[None], np.linalg.matrix_power(motion, 5)[:2])[0]
    assert len(first) > 0.65 * len(history[0])
    assert np.median(np.hypot(*(last - expected).T)) < 1.5  # they moved by about 18
    deformation = np.median(history[-1].filters[:, 1:, :2], axis=0)
    assert deformation == pytest.approx((motion[:2, :2] - np.eye(2)).T, abs=0.005)


def test_ids_persist_when_the_window_moves_and_changes_scale():
    first, last = follow([PHOTO] * 2, [WINDOW, Window(Box(150, 50, 280, 260), 256, 240)])
    before, after = shared_centres(first, last)
    assert len(before) > 0.75 * len(first)
    assert np.median(np.hypot(*(after - before).T)) < 1
    assert len(set(last.ids)) == len(last)
    assert (last.ids[last.parents < 0] >= first.next_id).all()


@pytest.mark.parametrize("zoom", [0.93, 1.07])
def test_births_and_deaths_keep_the_size_of_superpixels(zoom):
    history = follow([PHOTO] * 10, [Window(WINDOW.box.grown(0.7 * zoom**t), 256, 256) for t in range(10)])
    for superpixels in history:
        assert 0.6 < superpixels.areas.mean() / SETTINGS.spacing**2 < 1.6  # it would end at 3.7 or 0.3 without
        assert np.array_equal(np.bincount(superpixels.labels.ravel()), superpixels.areas)


def test_borders_and_moments_match_a_direct_count():
    superpixels = follow([PHOTO], [WINDOW])[0]
    labels, (pairs, lengths) = superpixels.labels, superpixels.borders
    touching = np.sort(
        np.hstack([[labels[:-1].ravel(), labels[1:].ravel()], [labels[:, :-1].ravel(), labels[:, 1:].ravel()]]), axis=0
    )
    expected, counts = np.unique(touching[:, touching[0] != touching[1]].T, axis=0, return_counts=True)
    assert dict(zip(map(tuple, pairs), lengths, strict=True)) == dict(zip(map(tuple, expected), counts, strict=True))
    crop = WINDOW.crop(PHOTO)
    pixels = crop[labels == 500]
    assert superpixels.mean_and_deviation(crop)[500] == pytest.approx([*pixels.mean(0), *pixels.std(0)], abs=1e-3)


def test_a_mean_leaves_out_unknown_pixels():
    superpixels = follow([PHOTO], [WINDOW])[0]
    values = np.where(superpixels.labels == 3, np.nan, 2).astype(np.float32)
    values[::2, ::2] = np.nan
    means = superpixels.mean(values)
    assert np.isnan(means[3])
    assert np.nanmin(means) == np.nanmax(means) == 2


def test_an_affine_fit_ignores_outliers():
    rng = np.random.default_rng(0)
    points, motion = 200 * rng.random((300, 2)), np.array([[1.02, 0.03], [-0.01, 0.97], [5, -8]])
    targets = points @ motion[:2] + motion[2]
    targets[:60] += 30
    fit = fit_affine(points, targets, np.ones(300))
    assert points[60:] @ fit[:2] + fit[2] == pytest.approx(targets[60:], abs=0.1)
