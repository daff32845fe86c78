"""Whatever the frames and marks, a result is well formed or the mark is refused."""

import cv2
import numpy as np
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from segtrack_ros import Box, Camera, Frame, InputError, Mark, State, Tracker

sides = st.sampled_from([16, 17, 40, 97, 200, 700])
kinds = st.sampled_from(["black", "saturated", "frozen", "moved", "noise", "grey", "resized"])
depths = st.sampled_from(["none", "pair", "noise pair", "depth", "disparity"])
gaps = st.sampled_from([0.0, 1e-9, 0.03, 0.03, 5.0, 1e9, -1.0])


def next_image(kind, image, rng):
    return {
        "black": np.zeros_like(image),
        "saturated": np.full_like(image, 255),
        "frozen": image,
        "moved": np.roll(image, 3, axis=1),
        "noise": rng.integers(0, 256, image.shape, np.uint8),
        "grey": image[:, :, 0],
        "resized": cv2.resize(image, tuple(rng.integers(16, 200, 2).tolist())),
    }[kind]


def frame_of(left, depth, stamp, rng):
    values = rng.choice([0, 0.5, 2, 2, 2, 2, 2, 1e30, -1, np.nan, np.inf], left.shape[:2])
    source = {
        "none": {},
        "pair": {"right": np.roll(left, -3, axis=1)},
        "noise pair": {"right": rng.integers(0, 256, left.shape, np.uint8)},
        "depth": {"depth": values},
        "disparity": {"disparity": values.astype(np.float32)},
    }[depth]
    return Frame(left, stamp=stamp, camera=Camera(100, 100, 50, 50, 0.1), **source)


def mark_of(kind, shape, rng):
    (x, right), (y, bottom) = (np.sort(rng.choice([0, side, *rng.integers(0, side, 3)], 2)) for side in shape[::-1])
    mask = np.zeros(shape, np.uint8)
    if kind == "box":
        return Mark(box=(x - 2.5, y - 2.5, right - x + 5, bottom - y + 5))
    if kind in ("line", "strokes"):
        cv2.line(mask, (int(x), int(y)), (int(right), int(bottom)), 1)
    else:
        mask[y : bottom + 1, x : right + 1] = 1
    if kind == "specks":
        mask &= rng.random(shape) < 0.02
    return Mark(object_strokes=mask) if kind == "strokes" else Mark(mask)


@settings(max_examples=60)
@given(
    shape=st.tuples(sides, sides),
    mark=st.sampled_from(["mask", "line", "specks", "box", "strokes"]),
    steps=st.lists(st.tuples(kinds, depths, gaps), min_size=3, max_size=7),
    seed=st.integers(0, 999),
)
def test_results_are_well_formed(shape, mark, steps, seed):
    rng = np.random.default_rng(seed)
    image = cv2.resize(rng.integers(0, 256, (12, 12, 3), np.uint8), shape[::-1])
    tracker, stamp = Tracker(), 0.0
    for index, (kind, depth, gap) in enumerate(steps):
        stamp += gap
        frame = frame_of(next_image(kind, image, rng), depth, stamp, rng)
        marks = [mark_of(mark, frame.left.shape[:2], rng)] if index == 0 else []
        try:
            result = tracker.step(frame, marks)
        except InputError:
            assert index == 0
            reject()
        (tracked,) = result.objects
        assert result.labels.shape == result.posterior.shape == frame.left.shape[:2]
        assert 0 <= result.posterior.min() <= result.posterior.max() <= 1
        assert 0 <= tracked.confidence <= 1
        assert np.isfinite(tracked.extent).all()
        assert tracked.bbox == Box.of_mask(result.mask)
        assert (tracked.state is State.TRACKING) == result.mask.any()
        if tracked.position is not None:
            assert np.isfinite(
                [*tracked.position.point, *tracked.position.size, *tracked.position.covariance.flat]
            ).all()
