"""What the trials draw themselves: walls, boards, a hand and a projector's dots."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.evaluation.staged.layers import Sprite
from segtrack_ros.evaluation.staged.source import HEIGHT, SIZE, WIDTH

_SKINS_AND_GLOVES = np.array(
    [(150, 175, 225), (110, 145, 200), (70, 100, 150), (45, 60, 95), (210, 140, 70), (225, 225, 225), (40, 40, 40)]
)


def painted(rng: np.random.Generator, size: tuple[int, int] = SIZE) -> Array:
    """One dull colour, lit a little unevenly."""
    colour = rng.uniform(60, 215) * rng.uniform(0.88, 1.12, 3)
    return cv2.resize((colour * rng.uniform(0.96, 1.04, (2, 2, 1))).clip(0, 255).astype(np.uint8), size)


def board(rng: np.random.Generator, picture: Array, width: float, height: float) -> Sprite:
    """Three in four show a part of the picture, and the others are plain."""
    size = round(width), round(height)
    if rng.random() < 0.25:
        return Sprite.board(painted(rng, size))
    zoom = rng.uniform(0.7, 1.6)
    crop = np.array([[zoom, 0, -rng.uniform(0, WIDTH)], [0, zoom, -rng.uniform(0, HEIGHT)]])
    return Sprite.board(cv2.warpAffine(picture, crop, size, borderMode=cv2.BORDER_REFLECT))


def hand(rng: np.random.Generator, palm: float, unlike: Sprite) -> Sprite:
    """Fingers, a palm that is `palm` pixels wide and an arm, which runs along x from the anchor at the fingertips."""
    unit = palm / 8
    opacity = np.zeros((round(14 * unit), WIDTH), np.uint8)

    def limb(start: tuple[float, float], end: tuple[float, float], width: float) -> None:
        ends = [(round(x * unit), round(y * unit)) for x, y in (start, end)]
        cv2.line(opacity, ends[0], ends[1], (255,), max(round(width * unit), 1), cv2.LINE_AA)

    for finger in (-1.5, -0.5, 0.5, 1.5):
        limb((rng.uniform(1, 2) + abs(finger), 7 + 2.5 * finger), (9, 7 + 1.9 * finger), 1.7)
    limb((8, 1.2), (13, 4.5), 2)
    limb((11, 7), (13, 7), 8)
    limb((13, 7), (WIDTH / unit, 7), 6)
    own = unlike.pixels[unlike.pixels[..., 3] > 127, :3].mean(axis=0)
    colour = _SKINS_AND_GLOVES[rng.choice(np.argsort(np.linalg.norm(_SKINS_AND_GLOVES - own, axis=1))[-4:])]
    roundness = cv2.GaussianBlur(opacity, (0, 0), unit) / 255
    mottle = cv2.resize(rng.uniform(0.93, 1.07, (6, 40)), opacity.shape[::-1])
    image = (((0.55 + 0.45 * roundness) * mottle)[..., None] * colour).clip(0, 255).astype(np.uint8)
    return Sprite(np.dstack([image, opacity]), np.array([2, 7]) * unit)


def dots(rng: np.random.Generator) -> Array:
    """H x W uint8: the light that a projector adds, as the left camera sees it."""
    pitch = rng.uniform(7, 14)
    grid = np.mgrid[0:HEIGHT:pitch, 0:WIDTH:pitch].reshape(2, -1)
    rows, columns = (grid + rng.uniform(0, 0.8 * pitch, grid.shape)).astype(int)
    light = np.zeros((HEIGHT, WIDTH), np.float32)
    light[rows % HEIGHT, columns % WIDTH] = rng.uniform(0.6, 1, len(rows))
    sigma = rng.uniform(0.7, 1.3)
    return cv2.convertScaleAbs(
        cv2.GaussianBlur(light, (0, 0), sigma), alpha=rng.uniform(50, 150) * 2 * np.pi * sigma**2
    )
