"""Composited stereo scenes: an object of a mask data set moves through a real drive, at a known distance."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.drawing.overlay import colour_copy
from segtrack_ros.evaluation.clip import Clip, Kind, Shots, Truth
from segtrack_ros.evaluation.datasets import choose_clips
from segtrack_ros.evaluation.footage import Footage
from segtrack_ros.evaluation.staged.layers import Layer, Sprite, back_and_forth, composite, noisy, target_mask
from segtrack_ros.evaluation.staged.source import mask_clips
from segtrack_ros.evaluation.staged.stage import FPS, glide

_WIDTH, _HEIGHT, _FRAMES = 640, 480, 120
_LAST = _FRAMES - 1
_USUAL_DRIVE, _USUAL_OBJECTS = "kitti_0001", ("bear", "elephant", "lucia")
_AREA, _METRES = 0.42, 6.0  # the object's first area in square metres, and its usual distance
_RIGHT_GAIN, _NOISE = 0.94, 2.0


@dataclass(frozen=True, eq=False)
class _Cast:
    sprites: list[Sprite]  # the object in each of its frames
    zoom: float  # that brings those to their size at one metre
    backdrop: Array  # the drive's first left image

    def target(self, t: int, x: float | None = None, y: float | None = None, metres: float = _METRES) -> Layer:
        """Unless it is placed, it crosses to the right and bobs."""
        place = np.array([190 + 350 * t / _LAST if x is None else x, _bob(t) if y is None else y])
        return Layer(back_and_forth(self.sprites, t).scaled(self.zoom / metres), place, metres, is_target=True)


def _bob(t: int) -> float:
    return 230 + 12 * math.sin(t / 7)


def _twin(cast: _Cast, t: int) -> list[Layer]:
    """A double that looks as large passes behind the object, and stays near it."""
    double = cast.target(t + 9, float(np.interp(t, [0, 60, _LAST], [560, 365, 330])), 225)
    return [cast.target(t), replace(double, metres=7.5, is_target=False)]


def _occluded(cast: _Cast, t: int) -> list[Layer]:
    """The object waits behind a nearer wall."""
    wall = Sprite.board(cv2.resize(cast.backdrop[:240, 320:], (800, 800))[:, 285:515])
    x = float(np.interp(t, [0, 45, 70, _LAST], [150, 370, 385, 590]))
    return [cast.target(t, x), Layer(wall, np.array([377.5, 239.5]), 4.6)]


def _exit(cast: _Cast, t: int) -> list[Layer]:
    """The object leaves on the right, and returns from the top."""
    if t <= 60:
        return [cast.target(t, float(np.interp(t, [0, 35], [330, 800])))] if t <= 40 else []
    x = float(np.interp(t, [61, _LAST], [260, 330]))
    return [cast.target(t, x, float(np.interp(t, [70, 95, _LAST], [-200, 200, _bob(t)])))]


def _camouflage(cast: _Cast, t: int) -> list[Layer]:
    """The object wears a part of the drive's first image."""
    target = cast.target(t)
    opacity, to_sprite = target.sprite.pixels[..., 3], np.column_stack([np.eye(2), target.sprite.anchor - (190, 200)])
    skin = cv2.warpAffine(cast.backdrop, to_sprite, opacity.shape[::-1], borderMode=cv2.BORDER_REFLECT)
    return [replace(target, sprite=replace(target.sprite, pixels=np.dstack([skin, opacity])))]


def _light(cast: _Cast, t: int) -> list[Layer]:
    """The object comes nearer, under `_changing_gains`."""
    x, metres = glide(t, [0, _LAST], [(260, 8.0), (400, 4.2)])
    return [cast.target(t, x, metres=metres)]


def _changing_gains(t: int) -> Array:
    """The image fades, flares up and dims again, while it grows warmer."""
    return np.interp(t, [30, 60, 61, 90, _LAST], [1, 0.35, 1.3, 1.3, 0.8]) * (
        1 + np.array([-0.25, 0, 0.15]) * t / _FRAMES
    )


_SCENES: dict[str, Callable[[_Cast, int], list[Layer]]] = {
    "camouflage": _camouflage,
    "exit": _exit,
    "light": _light,
    "occluded": _occluded,
    "twin": _twin,
}


def scene_clips(
    folder: Path, drive: Path, sequences: Sequence[str] = (), every: int = 1, split: str | None = None
) -> list[Clip]:
    """Each kind of scene for each `every`th of the chosen sequences of a mask data set.

    By default they are the usual three where it has those, else all. `drive` may also be the usual one's parent.
    """
    drive = drive / _USUAL_DRIVE if (drive / _USUAL_DRIVE).is_dir() else drive
    if not all((drive / name).is_file() for name in ("left.yaml", "right.yaml")):
        raise InputError(f"{drive} is not a stereo sequence: it needs left, right, left.yaml and right.yaml")
    pool, footage = mask_clips(folder, split), Footage.found_in(drive)
    usual = _USUAL_OBJECTS if set(_USUAL_OBJECTS) <= set(pool) else ()
    return [
        Clip(f"{scene}-{clip.name}", Kind.SCENE, _FRAMES, partial(_shots, scene, clip, footage), staged_from=clip.name)
        for clip in choose_clips(list(pool.values()), sequences or usual)[::every]
        for scene in _SCENES
    ]


def _shots(scene: str, clip: Clip, footage: Footage) -> Shots:
    drive, sprites, rng = _read_drive(footage), _read_sprites(clip), np.random.default_rng(0)
    camera = drive[0].camera
    assert camera is not None and camera.baseline is not None
    cast = _Cast(sprites, camera.fx * math.sqrt(_AREA / sprites[0].area), drive[0].left)
    for t in range(_FRAMES):
        layers, behind = _SCENES[scene](cast, t), back_and_forth(drive, t)
        assert behind.right is not None
        left, right = behind.left.copy(), behind.right.copy()
        mask = target_mask(composite(left, layers), layers)
        composite(right, layers, camera.fx * camera.baseline, (-camera.disparity_offset, 0))
        gains = np.diag(_changing_gains(t) if scene == "light" else np.ones(3))
        left, right = (
            noisy(cv2.transform(*view), _NOISE, rng) for view in ((left, gains), (right, _RIGHT_GAIN * gains))
        )
        box = Box.of_mask(mask)
        yield Frame(left, right, t / FPS, camera=camera), Truth(box, mask, layers[0].metres if box else None)


@lru_cache(maxsize=1)
def _read_sprites(clip: Clip) -> list[Sprite]:
    shots = ((frame.left, truth.mask) for frame, _, truth in clip.steps() if truth.box)
    return [Sprite.cut_out(colour_copy(image), mask) for image, mask in shots if mask is not None]


@lru_cache(maxsize=1)
def _read_drive(footage: Footage) -> list[Frame]:
    """Scaled to the scenes' height, and cropped around the principal point."""
    return [_cropped(frame, footage) for frame in footage.frames(min(footage.count() or _FRAMES, _FRAMES), exact=False)]


def _cropped(frame: Frame, footage: Footage) -> Frame:
    camera, zoom = frame.camera, _HEIGHT / frame.size[1]
    spare = round(frame.size[0] * zoom) - _WIDTH
    if frame.right is None or camera is None or camera.baseline is None or spare < 0:
        raise InputError(f"{footage.left.parent}: the scenes need calibrated stereo pairs that are 4:3 or wider")
    x = min(max(round(camera.cx * zoom - _WIDTH / 2), 0), spare)
    left, right = (
        colour_copy(cv2.resize(image, (_WIDTH + spare, _HEIGHT))[:, x : x + _WIDTH])
        for image in (frame.left, frame.right)
    )
    lengths = {name: getattr(camera, name) * zoom for name in ("fx", "fy", "cy", "disparity_offset")}
    return Frame(left, right, camera=replace(camera, cx=camera.cx * zoom - x, **lengths))
