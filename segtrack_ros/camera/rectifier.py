"""Rectifies raw images for the tracker, and maps its results back onto the raw left image."""

from dataclasses import replace

import cv2
import numpy as np

from segtrack_ros.camera.calibration import Calibration
from segtrack_ros.camera.lens import Lens, outline
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.mark import Mark, Points
from segtrack_ros.core.result import Patch, State, TrackedObject, TrackResult


class Rectifier:
    """For raw images of one `size` (width, height). Rectified images have the same size."""

    def __init__(self, left: Calibration, right: Calibration | None, size: tuple[int, int]) -> None:
        self._size = size
        self._lens = Lens(left, size, "left")
        self.rotation = self._lens.rotation
        self._left_maps = self._lens.maps()
        self._right_maps = Lens(right, size, "right").maps() if right else None
        self._back_map = self._lens.back_map()

    def frame(self, raw: Frame) -> Frame:
        """A disparity image is rectified by its nature, and is passed on as it is."""
        right = None
        if raw.right is not None:
            if self._right_maps is None:
                raise InputError("there is no calibration of the right camera")
            right = _resampled(raw.right, self._right_maps)
        depth = None if raw.depth is None else self._nearest(raw.depth)
        return replace(raw, left=_resampled(raw.left, self._left_maps), right=right, depth=depth)

    def mark(self, raw: Mark) -> Mark:
        raw.check(*self._size)
        mask, on, off = (
            None if image is None else self._nearest((image != 0).view(np.uint8)).view(bool)
            for image in (raw.mask, raw.object_strokes, raw.background_strokes)
        )
        box = None if raw.box is None else _box_through(self._lens.to_rectified(_side_centres(Box(*raw.box))))
        mark = replace(raw, mask=mask, box=box, object_strokes=on, background_strokes=off)
        mark = replace(mark, points=self._clicks(raw.points), background_points=self._clicks(raw.background_points))
        try:
            mark.check(*self._size)
        except InputError as error:
            raise InputError(f"the mark lies outside the part of the image that is rectified: {error}") from None
        return mark

    def result(self, rectified: TrackResult) -> TrackResult:
        labels = np.zeros_like(rectified.labels)
        if (occupied := Box.of_mask(rectified.labels)) and (region := self._raw_region(occupied)):
            labels[region] = cv2.remap(rectified.labels, self._back_map[region], None, cv2.INTER_NEAREST)
        patches = tuple(filter(None, map(self._raw_patch, rectified.patches)))
        objects = tuple(self._raw_object(tracked, labels) for tracked in rectified.objects)
        return replace(rectified, labels=labels, objects=objects, patches=patches)

    def _clicks(self, raw: Points | None) -> Points | None:
        """Like strokes, those outside the rectified image are left out."""
        if raw is None or not len(raw):
            return None
        centres = np.floor(np.array(raw, float)) + 0.5
        moved = self._lens.to_rectified(centres)
        is_inside = ((moved >= 0) & (moved < self._size)).all(axis=1)
        is_invertible = np.abs(self._lens.to_raw(moved) - centres).max(axis=1) < 1
        return [(x, y) for x, y in moved[is_inside & is_invertible].tolist()]

    def _nearest(self, raw: Array) -> Array:
        return cv2.remap(raw, *self._left_maps, cv2.INTER_NEAREST)

    def _raw_region(self, rectified: Box) -> tuple[slice, slice] | None:
        """The raw pixels that a rectified box can reach."""
        points = self._lens.to_raw(outline(rectified))
        low, high = points.min(axis=0) - 2, points.max(axis=0) + 2
        inside = Box(*low, *(high - low)).intersection(Box(0, 0, *self._size))
        return inside.slices() if min(inside.w, inside.h) >= 1 else None

    def _raw_patch(self, patch: Patch) -> Patch | None:
        height, width = patch.posterior.shape
        region = self._raw_region(Box(patch.x, patch.y, width, height)) if width and height else None
        if region is None:
            return None
        within = self._back_map[region] - np.array([patch.x, patch.y], np.float32)
        return Patch(region[1].start, region[0].start, cv2.remap(patch.posterior, within, None, cv2.INTER_LINEAR))

    def _raw_object(self, tracked: TrackedObject, labels: Array) -> TrackedObject:
        bbox = Box.of_mask(labels == tracked.id) if tracked.bbox else None
        state = State.OCCLUDED if tracked.bbox and not bbox else tracked.state
        # Far outside the image a lens model folds back: map the sides at the border, and add the rest unchanged.
        sides = _side_centres(tracked.extent)
        inside = np.clip(sides, 0, self._size)
        extent = _box_through(self._lens.to_raw(inside) + sides - inside)
        back = self.rotation.T
        position = tracked.position and replace(
            tracked.position,
            point=back @ tracked.position.point,
            covariance=back @ tracked.position.covariance @ back.T,
            velocity=None if tracked.position.velocity is None else back @ tracked.position.velocity,
        )
        points = None if tracked.points is None else (tracked.points @ back.T).astype(np.float32)
        return replace(tracked, state=state, bbox=bbox, extent=extent, position=position, points=points)


def _resampled(raw: Array, maps: tuple[Array, Array]) -> Array:
    return cv2.remap(raw, *maps, cv2.INTER_LINEAR)


def _side_centres(box: Box) -> Array:
    """Where a box touches a round object. Mapping its corners instead would grow it with every trip."""
    cx, cy = box.centre
    return np.array([[box.x, cy], [box.x + box.w, cy], [cx, box.y], [cx, box.y + box.h]], float)


def _box_through(points: Array) -> Box:
    low, high = points.min(axis=0), points.max(axis=0)
    return Box(*low.tolist(), *(high - low).tolist())
