"""The scene's still parts: sky, wall, lawn and pillars. They repeat for ever along x.

The world's axes are the camera's (x right, y down, z forward), in metres. An `eye` is a camera's place in it.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.camera import Camera
from segtrack_ros.demo.photographs import dyed, mirrored, photograph, resized

GROUND_Y = 1.0
PILLAR_SPACING = 7.0
_SKY_Z, _WALL_Z, _PILLAR_Z = 60.0, 7.0, 2.0
_WALL_HEIGHT, _WALL_PERIOD = 1.9, 8.0
_FIRST_PILLAR_X = 2.8


@dataclass(frozen=True, eq=False)
class Plane:
    """A picture that repeats every `period` along x. Its first row lies at `top` (y, z), and its last at `bottom`."""

    picture: Array
    period: float
    top: tuple[float, float]
    bottom: tuple[float, float]

    def draw(self, canvas: Array, camera: Camera, eye: Array, columns: slice = np.s_[0:]) -> None:
        """Cover the canvas in the given columns, from the plane's top edge down."""
        to_image = self._homography(camera, eye)
        first = max(math.ceil(to_image[1, 2] / to_image[2, 2]), 0)
        region = canvas[first:, columns]
        if region.size:
            to_region = np.array([[1, 0, -columns.start], [0, 1, -first], [0, 0, 1]]) @ to_image
            region[:] = cv2.warpPerspective(self.picture, to_region, region.shape[1::-1], borderMode=cv2.BORDER_WRAP)

    def _homography(self, camera: Camera, eye: Array) -> Array:
        rows, columns = self.picture.shape[:2]
        across = self.period / columns, 0, 0
        down = 0, *(np.subtract(self.bottom, self.top) / (rows - 1))
        corner = -(eye[0] % self.period), self.top[0] - eye[1], self.top[1]
        intrinsics = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
        return intrinsics @ np.column_stack([across, down, corner])


class Scenery:
    def __init__(self, camera: Camera, pillar_width: float) -> None:
        self._camera, self._pillar_width = camera, pillar_width
        self._sky, self._wall, self._lawn = _sky(camera), _wall(camera), _lawn(camera)
        self._pillar = _pillar(camera)

    def draw_background(self, canvas: Array, eye: Array) -> None:
        wall_top = round(self._camera.cy + self._camera.fy * (self._wall.top[0] - eye[1]) / _WALL_Z)
        lawn_top = round(self._camera.cy + self._camera.fy * (GROUND_Y - eye[1]) / _WALL_Z)
        for plane, end in (self._sky, wall_top + 1), (self._wall, lawn_top + 1), (self._lawn, len(canvas)):
            plane.draw(canvas[: max(end, 0)], self._camera, eye)

    def draw_pillars(self, canvas: Array, eye: Array) -> None:
        for columns in self.pillar_columns(canvas.shape[1], eye):
            self._pillar.draw(canvas, self._camera, eye, columns)

    def pillar_columns(self, width: int, eye: Array) -> list[slice]:
        """The image columns that pillars hide, from top to bottom."""
        x = eye[0] + (np.arange(width) - self._camera.cx) * _PILLAR_Z / self._camera.fx
        hidden = (x - _FIRST_PILLAR_X + self._pillar_width / 2) % PILLAR_SPACING < self._pillar_width
        edges = np.flatnonzero(np.diff(hidden, prepend=False, append=False))
        return [slice(start, stop) for start, stop in edges.reshape(-1, 2).tolist()]

    def depth(self, width: int, height: int, eye: Array) -> Array:
        """H x W float32, metres."""
        drop = (np.arange(height) - self._camera.cy) / self._camera.fy
        upright = np.where(drop * _WALL_Z + eye[1] < self._wall.top[0], _SKY_Z, _WALL_Z)
        by_row = 1 / np.maximum(1 / upright, drop / (GROUND_Y - eye[1]))
        depth = np.repeat(by_row.astype(np.float32)[:, None], width, axis=1)
        for columns in self.pillar_columns(width, eye):
            depth[:, columns] = _PILLAR_Z
        return depth


def _sky(camera: Camera) -> Plane:
    """From above the top of the view to behind the wall."""
    bottom = -0.1 * _SKY_Z
    height = bottom + _SKY_Z * max(camera.cy / camera.fy + 0.02, 0.45)
    picture = mirrored(cv2.convertScaleAbs(photograph("rocket"), alpha=1.5, beta=20))
    period, density = height * picture.shape[1] / len(picture), camera.fx / _SKY_Z
    picture = resized(picture, period * density, height * density)
    return Plane(picture, period, (bottom - height, _SKY_Z), (bottom, _SKY_Z))


def _wall(camera: Camera) -> Plane:
    """Dry stone, hung with posters whose colours resemble the horses'."""
    density = camera.fx / _WALL_Z
    stones = dyed(photograph("gravel"), (70, 66, 66), (205, 212, 215))
    picture = resized(np.tile(mirrored(stones), (1, 2, 1)), _WALL_PERIOD * density, _WALL_HEIGHT * density)
    rows, columns = picture.shape[:2]
    for place, name in (0.10, "coffee"), (0.45, "chelsea"), (0.75, "astronaut"):
        poster = cv2.copyMakeBorder(photograph(name), 14, 14, 14, 14, cv2.BORDER_CONSTANT, value=(235, 240, 240))
        poster = resized(poster, 0.5 * rows * poster.shape[1] / len(poster), 0.5 * rows)
        picture[rows // 8 :, round(place * columns) :][: len(poster), : poster.shape[1]] = poster
    return Plane(picture, _WALL_PERIOD, (GROUND_Y - _WALL_HEIGHT, _WALL_Z), (GROUND_Y, _WALL_Z))


def _lawn(camera: Camera) -> Plane:
    grass = np.tile(mirrored(dyed(photograph("grass"), (20, 60, 30), (95, 185, 140))), (2, 1, 1))
    return Plane(resized(grass, 1.2 * camera.fx, 0.6 * camera.fy), 5.0, (GROUND_Y, _WALL_Z), (GROUND_Y, 2.0))


def _pillar(camera: Camera) -> Plane:
    bricks = dyed(np.rot90(photograph("brick")[:, 180:330]).copy(), (40, 48, 120), (175, 185, 200))
    density, period, height = camera.fx / _PILLAR_Z, 1.0, 0.3
    top = -_PILLAR_Z * (camera.cy + 2) / camera.fy - 0.1
    picture = resized(bricks, period * density, height * density)
    return Plane(picture, period, (top, _PILLAR_Z), (top + height, _PILLAR_Z))
