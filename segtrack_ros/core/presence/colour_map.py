"""Where the object's colours are in the whole image."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.memory.memory import Memory
from segtrack_ros.core.picture import Picture
from segtrack_ros.core.window import Window

OVERVIEW_SIDE = 128
INNER, OUTER = 0.8, 1.8  # a box's colours and its surround's are read within these multiples of it
FAINT = 0.01  # a density that says nothing


class ColourMap:
    def __init__(self, image: Array, memory: Memory) -> None:
        self._window = Window.covering(Box(0, 0, image.shape[1], image.shape[0]), OVERVIEW_SIDE)
        picture = Picture(image, self._window, memory.whole.seen.observation.picture.is_grey)
        self._odds = 4 * np.maximum(memory.segmenter.palette.rarity(picture.lab) - 0.5, 0) ** 2

    def density(self, box: Box) -> float:
        """Above 0, and about 1 for a box that is full of colours which only the object has."""
        within = self._odds[self._window.box_in_window(box.grown(INNER)).slices()]
        return float(within.sum()) / max(within.size, 1) + FAINT

    def peaks(self, size: tuple[float, float], count: int) -> list[tuple[float, Box]]:
        """The boxes of this size in which the colours stand out most from their surround, with that contrast."""
        contrasts, found = self._contrasts(size), []
        for _ in range(count):
            _, contrast, _, (column, row) = cv2.minMaxLoc(contrasts)
            box = self._at(column, row, size)
            contrasts[self._window.box_in_window(box.grown(2)).slices()] = -1
            found.append((contrast, box))
        return found

    def nudge(self, box: Box) -> Box:
        """Moved to the centre of the colours in and just around it."""
        rows, columns = self._window.box_in_window(box.grown(1.3)).slices()
        within = self._odds[rows, columns]
        moments = cv2.moments(within) if within.size else None
        if not moments or moments["m00"] < FAINT * within.size:
            return box
        return self._at(
            columns.start + moments["m10"] / moments["m00"],
            rows.start + moments["m01"] / moments["m00"],
            (box.w, box.h),
        )

    def _contrasts(self, size: tuple[float, float]) -> Array:
        sides = np.minimum(np.array(size) * self._window.from_image.diagonal()[:2], self._window.size)
        inner, outer = (
            cv2.blur(self._odds, [int(side) | 1 for side in factor * sides], borderType=cv2.BORDER_CONSTANT)
            for factor in (INNER, OUTER)
        )
        return inner - outer

    def _at(self, column: float, row: float, size: tuple[float, float]) -> Box:
        x, y, _ = self._window.to_image @ (column, row, 1)
        return Box.around(x, y, *size)
