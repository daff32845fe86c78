"""The scene's deforming object: a flat, galloping horse."""

import math
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
import skimage.data

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.camera import Camera
from segtrack_ros.demo.photographs import dyed, mirrored, photograph, resized
from segtrack_ros.demo.scenery import GROUND_Y

_STRIDES_A_SECOND = 1.1
_HEIGHT = 0.82  # of the silhouette's picture, in lengths
_HOOVES = 0.77
_REACH = 0.2  # how far a limb may swing out of the picture
_COATS = (  # darkest and lightest, BGR
    ((25, 60, 125), (120, 190, 250)),
    ((150, 140, 140), (255, 255, 255)),
    ((15, 15, 25), (85, 85, 110)),
    ((40, 140, 175), (170, 240, 255)),
)


@dataclass(frozen=True, eq=False)
class Cutout:
    """A horse as one camera sees it: the picture (h x w x 3) and opacity (h x w, 0 to 1) of an image region."""

    region: tuple[slice, slice]
    picture: Array
    opacity: Array

    def draw(self, canvas: Array) -> None:
        canvas[self.region] = cv2.blendLinear(self.picture, canvas[self.region], self.opacity, 1 - self.opacity)


class Horse:
    """`length` is in metres. `number` picks its coat and the timing of its strides."""

    def __init__(self, number: int, length: float, pixels_long: float) -> None:
        self._length, self._phase = length, 2.4 * number
        self._skin = resized(_skin(number % len(_COATS)), pixels_long, pixels_long * _HEIGHT)

    def seen(self, place: Array, time: float, camera: Camera, size: tuple[int, int]) -> Cutout | None:
        """With the ground under its middle at `place` from the camera; None where that is out of view."""
        scale = camera.fx * self._length / place[2]
        left = camera.cx + camera.fx * place[0] / place[2] - scale / 2
        top = camera.cy + camera.fy * (GROUND_Y + place[1]) / place[2] - scale * _HOOVES
        box = Box(left, top, scale, scale * _HEIGHT).grown(1 + 2 * _REACH).intersection(Box(0, 0, *size))
        rows, columns = box.slices()
        if rows.start >= rows.stop or columns.start >= columns.stop:
            return None
        x = ((np.arange(columns.start, columns.stop) - left) / scale).astype(np.float32)
        y = ((np.arange(rows.start, rows.stop) - top) / scale).astype(np.float32)
        x, y = _at_rest(x[None], y[:, None], 2 * math.pi * _STRIDES_A_SECOND * time + self._phase)
        skin_rows, skin_columns = self._skin.shape[:2]
        warped = cv2.remap(self._skin, x * skin_columns, y * (skin_rows / _HEIGHT), cv2.INTER_LINEAR)
        return Cutout((rows, columns), cv2.cvtColor(warped, cv2.COLOR_BGRA2BGR), warped[..., 3] / np.float32(255))


def _at_rest(x: Array, y: Array, stride: float) -> tuple[Array, Array]:
    """Where points of the galloping horse lie on the standing one, in lengths from its picture's corner."""
    legs, front = np.maximum(y - 0.36, 0) ** 1.5, np.clip((x - 0.35) / 0.25, 0, 1)
    swing = front * (0.5 * math.sin(stride) + 0.1) + (1 - front) * (0.4 * math.sin(stride + 2.4) - 0.05)
    nod = np.maximum(x - 0.6, 0) * 0.16 * (1 + math.sin(stride + 1.0))
    pitch = (x - 0.5) * 0.07 * math.cos(stride)
    leap = 0.02 * (1 + math.sin(stride))
    return x - legs * swing, y - nod + pitch + leap


@cache
def _skin(coat: int) -> Array:
    """H x W x 4 uint8: the silhouette, in the fur of the cat's forehead, shaded as if it were round."""
    shape = (~skimage.data.horse()).astype(np.uint8)
    fur = mirrored(photograph("chelsea")[:85, 130:330])
    fur = dyed(resized(np.vstack([fur, fur[::-1], fur]), *shape.shape[::-1]), *_COATS[coat])
    bulge = cv2.GaussianBlur(shape.astype(np.float32), (0, 0), 12)
    light = 0.7 + 0.3 * bulge + 7 * np.gradient(bulge, axis=0)
    return np.dstack([np.clip(fur * light[..., None], 0, 255).astype(np.uint8), shape * 255])
