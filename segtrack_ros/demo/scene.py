"""A rendered stereo scene with exact truth: horses gallop behind pillars while the camera travels beside them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.camera import Camera
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.limits import MAX_OBJECTS, check_image_size
from segtrack_ros.core.mark import Mark
from segtrack_ros.demo.horse import Cutout, Horse
from segtrack_ros.demo.scenery import Scenery

_BASELINE = 0.12
_SPEED = 1.2  # metres a second
_HERD_WIDTH, _HERD_Z = 3.4, 3.9
_BLANK_COLOUR, _NOISE = (170, 178, 182), 3.0  # grey levels


@dataclass(frozen=True, eq=False)
class Shot:
    """One frame and its truth."""

    frame: Frame
    labels: Array  # H x W uint8: the visible horse's id, else 0
    depth: Array  # H x W float32, metres
    positions: dict[int, Array]  # by id, the centre of the visible surface; absent while there is none

    @property
    def marks(self) -> list[Mark]:
        """Each visible horse's true mask."""
        return [Mark(mask=self.labels == object_id, id=object_id) for object_id in self.positions]


class Scene:
    """A sequence of shots, each rendered when it is asked for and the same every time. Ids run from 1 to `objects`.

    A pillar passes about every six seconds, first at two. At its default width, in metres, it hides part of a
    lone horse; at 1.5 it hides all of it for a while; at 0 there is none. If `blank`, all that lies behind the
    horses is one plain colour, and the images have sensor noise.
    """

    def __init__(
        self,
        width: int = 640,
        height: int = 480,
        objects: int = 1,
        frames: int = 150,
        fps: float = 30.0,
        pillar_width: float = 0.3,
        blank: bool = False,
    ) -> None:
        check_image_size(width, height)
        if not 1 <= objects <= MAX_OBJECTS:
            raise InputError(f"the scene takes 1 to {MAX_OBJECTS} objects, not {objects}")
        if frames < 1 or not 0 < fps < math.inf:
            raise InputError(f"the scene needs a positive length and rate, not {frames} frames at {fps} a second")
        focal = 0.875 * min(width, height * 4 / 3)
        self.camera = Camera(focal, focal, (width - 1) / 2, (height - 1) / 2, _BASELINE)
        self.size, self.fps, self._frames = (width, height), fps, frames
        self._scenery, self._is_blank = Scenery(self.camera, pillar_width), blank
        length = min(1.8, 0.95 * _HERD_WIDTH / objects)
        self._horses = {number + 1: Horse(number, length, focal * length / _HERD_Z) for number in range(objects)}

    def __len__(self) -> int:
        return self._frames

    def __iter__(self) -> Iterator[Shot]:
        return (self[index] for index in range(len(self)))

    def __getitem__(self, index: int) -> Shot:
        time = range(len(self))[index] / self.fps
        eye = np.array([_SPEED * time + 0.3 * math.sin(1.3 * time), 0.03 * math.sin(3.1 * time), 0])
        places = {object_id: self._place(object_id, time) for object_id in self._horses}
        left, cutouts = self._render(eye, places, time)
        right, _ = self._render(eye + np.array([_BASELINE, 0, 0]), places, time)
        if self._is_blank:
            noise = np.random.default_rng(index % len(self)).standard_normal((2, *left.shape), np.float32)
            left, right = (np.array([left, right]) + _NOISE * noise).round().clip(0, 255).astype(np.uint8)
        labels, depth = np.zeros(left.shape[:2], np.uint8), self._scenery.depth(*self.size, eye)
        for object_id, cutout in cutouts.items():
            covered = cutout.opacity > 0.5
            for columns in self._scenery.pillar_columns(self.size[0], eye):
                covered[:, slice(*(max(end - cutout.region[1].start, 0) for end in (columns.start, columns.stop)))] = 0
            labels[cutout.region][covered] = object_id
            depth[cutout.region][covered] = places[object_id][2]
        positions = {}
        for object_id, cutout in sorted(cutouts.items()):
            pixels = np.argwhere(labels[cutout.region] == object_id)
            if len(pixels):
                row, column = pixels.mean(axis=0) + [part.start for part in cutout.region]
                ray = (column - self.camera.cx) / self.camera.fx, (row - self.camera.cy) / self.camera.fy, 1
                positions[object_id] = np.array(ray) * places[object_id][2]
        return Shot(Frame(left, right, time, camera=self.camera), labels, depth, positions)

    def _place(self, object_id: int, time: float) -> Array:
        """The horses run in file, each drifting nearer and farther."""
        lane = _HERD_WIDTH * ((object_id - 0.5) / len(self._horses) - 0.5)
        return np.array([_SPEED * time + lane, 0, _HERD_Z + 0.5 * math.sin(0.9 * time + math.pi * object_id)])

    def _render(self, eye: Array, places: dict[int, Array], time: float) -> tuple[Array, dict[int, Cutout]]:
        """The image from one eye, and the horses in it from far to near."""
        canvas = np.empty((self.size[1], self.size[0], 3), np.uint8)
        if self._is_blank:
            canvas[:] = _BLANK_COLOUR
        else:
            self._scenery.draw_background(canvas, eye)
        cutouts = {}
        for object_id in sorted(places, key=lambda object_id: -places[object_id][2]):
            if cutout := self._horses[object_id].seen(places[object_id] - eye, time, self.camera, self.size):
                cutout.draw(canvas)
                cutouts[object_id] = cutout
        self._scenery.draw_pillars(canvas, eye)
        return canvas, cutouts
