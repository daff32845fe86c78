"""Each function stages one kind of disturbance, and draws all of its geometry from the stage's generator."""

import math
from dataclasses import replace

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.frame import Frame
from segtrack_ros.evaluation.clip import Shots, Truth
from segtrack_ros.evaluation.staged import props
from segtrack_ros.evaluation.staged.layers import Layer, Panorama, back_and_forth
from segtrack_ros.evaluation.staged.source import HEIGHT, SIZE, WIDTH, Source
from segtrack_ros.evaluation.staged.stage import FPS, MAX_SWAY, Actor, Stage, glide, heading

_SETTLED = 10  # the first scored frame of real footage
_GRACE = 3  # unscored frames after an object vanishes


def plain(stage: Stage) -> Shots:
    """The source's own frames, forward and then back."""
    whole = np.count_nonzero(stage.source.mask(0))
    for t in range(stage.length):
        frame, mask = _footage(stage.source, t)
        is_in_view = bool(2 * np.count_nonzero(mask) >= whole)
        yield frame, Truth(Box.of_mask(mask), mask, is_scored=t >= _SETTLED, is_in_view=is_in_view)


def exposure(stage: Stage) -> Shots:
    """The gain, the white balance, the gamma or several of them step or ramp. One time in three they go back."""
    rng = stage.rng
    changes = ((rng.random(3) < 0.3) | (np.arange(3) == rng.choice(3, p=(0.6, 0.25, 0.15)))).tolist()
    gain = rng.uniform(*((0.4, 0.8) if rng.random() < 0.5 else (1.25, 2.2)))
    warmth, green = rng.uniform(0.08, 0.25) * rng.choice([-1, 1]), rng.uniform(-0.06, 0.06)
    gains = gain ** changes[0] * (1 + np.array([-warmth, green, warmth])) ** changes[1]
    gamma = rng.uniform(1.15, 1.6) ** (rng.choice([-1, 1]) * changes[2])
    start, ramp = rng.integers(4, _SETTLED), 1 if rng.random() < 0.6 else rng.integers(3, 16)
    back = rng.integers(28, 38) if rng.random() < 1 / 3 else stage.length
    for t, (frame, truth) in enumerate(plain(stage)):
        share = np.interp(t, np.array([start, start + ramp, back, back + ramp]), [0, 1, 1, 0])
        table = 255 * np.linspace(0, 1, 256)[None, :, None] ** gamma**share * gains**share
        yield replace(frame, left=cv2.LUT(frame.left, table.round().clip(0, 255).astype(np.uint8))), truth


def cut(stage: Stage) -> Shots:
    """Another sequence is shown for a while, and the object's own goes on meanwhile."""
    away, back, _ = stage.moments((1, 2), (1, 4), (2, 3))
    nothing = Truth(mask=np.zeros((HEIGHT, WIDTH), bool), is_in_view=False)
    for t, (frame, truth) in enumerate(plain(stage)):
        yield (_footage(stage.other, t)[0], nothing) if away <= t < back else (frame, replace(truth, is_scored=t > 0))


def removed(stage: Stage) -> Shots:
    """The object stands just before a wall, and is gone from one frame to the next."""
    target = stage.target(80, 200)
    place, gone = stage.place(target.radius), int(stage.rng.integers(8, 25))
    stage.wall_metres = target.metres + stage.rng.uniform(0.05, 0.5)
    for t in range(stage.length):
        yield stage.shot(t, [target.at(t, place)] if t < gone else [], t >= gone + _GRACE)


def covered(stage: Stage) -> Shots:
    """A board slides over the object, which stands in its own surroundings, rests, and slides back or on."""
    stage.wall = Panorama(stage.source.backdrop)
    return _covering(stage)


def blank_wall(stage: Stage) -> Shots:
    """As `covered`, before a wall that shows nothing but the sensor's noise."""
    stage.wall, stage.noise = Panorama(props.painted(stage.rng)), stage.rng.uniform(1.5, 6)
    return _covering(stage)


def _covering(stage: Stage) -> Shots:
    rng, target = stage.rng, stage.target(70, 150)
    place, angle = stage.place(target.radius + 20), rng.choice(4, p=(0.35, 0.15, 0.35, 0.15)) * math.pi / 2
    width = 2 * target.radius * rng.uniform(1.02, 1.5)
    board = props.board(rng, stage.other.images[0], width, rng.uniform(2.2 * target.radius, 1.5 * HEIGHT))
    aside = heading(angle) * (width / 2 + target.radius + rng.uniform(0, 40))
    way = place + np.array([[1], [0], [0], [rng.choice([-1, 1])]]) * aside
    moments, metres = (
        stage.moments((2, 8), (20, 70), (8, 35), (15, 45), (10, 15)),
        target.metres * rng.uniform(0.45, 0.9),
    )
    for t in range(stage.length):
        yield stage.shot(t, [target.at(t, place), Layer(board, glide(t, moments[:4], way), metres, angle=angle)])


def pole(stage: Stage) -> Shots:
    """The object passes behind a thin pole. Half of the time the camera follows it."""
    rng, target = stage.rng, stage.target()
    width, side = max(target.radius * rng.uniform(0.15, 0.7), 6), rng.choice([-1, 1])
    post = props.board(rng, stage.other.images[0], width, 1.5 * HEIGHT)
    half_way = min(target.radius + width + rng.uniform(10, 70), WIDTH / 2 - target.radius)
    x, y = stage.place(target.radius + half_way)[0], stage.place(target.radius)[1]
    lean, metres, speed = (
        rng.uniform(-0.15, 0.15),
        target.metres * rng.uniform(0.5, 0.95),
        2 * side * half_way / stage.length,
    )
    stage.wall, stage.wall_speed = Panorama(stage.source.backdrop), -speed * (rng.random() < 0.5)
    for t in range(stage.length):
        pan = stage.wall_speed * t
        runner = target.at(t, np.array([x - side * half_way + speed * t + pan, y]))
        yield stage.shot(t, [runner, Layer(post, np.array([x + pan, HEIGHT / 2]), metres, angle=lean)])


def twin(stage: Stage) -> Shots:
    """The object leaves and returns. Its twin stands clear of its way all along, about as far from the camera."""
    rng, target = stage.rng, stage.target(60, 125)
    moments, way = _absence(stage, target.radius, target.radius)
    copy = Actor(target.sprites, rng, target.metres * rng.uniform(0.95, 1.05), is_target=False)
    passed = np.vstack([np.linspace(way[0], way[1], 20), np.linspace(way[2], way[3], 20)])
    places = [stage.place(copy.radius) for _ in range(40)]
    clear = target.radius + copy.radius
    place = max(places, key=lambda place: min(np.linalg.norm(passed - place, axis=1).min(), clear))
    for t in range(stage.length):
        present = [] if moments[1] < t < moments[2] else [target.at(t, glide(t, moments, way))]
        yield stage.shot(t, [copy.at(t, place), *present])


def resized(stage: Stage) -> Shots:
    """The object leaves, and returns 0.4 to 2.5 times as large."""
    scale = stage.rng.uniform(1.3, 2.5) ** stage.rng.choice([-1, 1])
    target = stage.target(60, 260 / scale if scale > 1.6 else 160) if scale > 1 else stage.target(45 / scale, 180)
    stage.wall_metres = max(stage.wall_metres, 1.3 * target.metres / scale)
    return _returning(stage, target, scale, 0)


def turned(stage: Stage) -> Shots:
    """The object leaves, and returns turned by 30 to 180 degrees."""
    return _returning(stage, stage.target(), 1, math.radians(stage.rng.uniform(30, 180)) * stage.rng.choice([-1, 1]))


def _returning(stage: Stage, target: Actor, scale: float, angle: float) -> Shots:
    moments, way = _absence(stage, target.radius, target.radius * scale)
    for t in range(stage.length):
        change = (scale, angle) if t >= moments[2] else (1, 0)
        yield stage.shot(t, [] if moments[1] < t < moments[2] else [target.at(t, glide(t, moments, way), *change)])


def _absence(stage: Stage, radius: float, later_radius: float) -> tuple[Array, list[Array]]:
    """When and where an object sets off, is out of view, starts back, and arrives. Half use one border both ways."""
    rng = stage.rng
    borders = rng.integers(4, size=2) if rng.random() < 2 / 3 else [rng.integers(4)] * 2
    ends = []
    for border, margin in zip(borders, (radius, later_radius), strict=True):
        inside, (axis, is_far) = stage.place(margin + 10), divmod(border, 2)
        outside = inside + rng.uniform(-50, 50, 2)
        outside[axis] = SIZE[axis] + margin + MAX_SWAY if is_far else -margin - MAX_SWAY
        ends.append((inside, outside))
    moments = stage.moments((8, 18), (20, 40), (10, 65), (20, 40), (15, 25))
    return moments[:4], [*ends[0], *ends[1][::-1]]


def neighbour(stage: Stage) -> Shots:
    """Something of like colours comes, rests partly behind or before the object, and then stands on either side."""
    rng, target = stage.rng, stage.target(80, 150)
    gains, flips, size = rng.uniform(0.85, 1.15, 3), [(1, 0), (0, 1), (1, 1)][rng.integers(3)], rng.uniform(0.8, 1.2)
    sprites = [sprite.altered(gains, np.array(flips)).scaled(size) for sprite in target.sprites]
    like = Actor(sprites, rng, target.metres + rng.uniform(0.01, 0.3) * rng.choice([-1, 1, 1]), is_target=False)
    place, direction = stage.place(2.2 * target.radius), heading(rng.normal(0, 0.6)) * rng.choice([-1, 1])
    near, far = (side * (target.reach(side) + like.reach(-side)) for side in (direction, -direction))
    rest, beside = near * rng.uniform(0.4, 0.75), (near if rng.random() < 0.6 else far) * rng.uniform(1.05, 1.3)
    way = place + np.array([near * rng.uniform(1.6, 2.5), rest, rest, beside])
    moments = stage.moments((1, 8), (15, 35), (15, 45), (20, 35), (25, 35))[:4]
    for t in range(stage.length):
        yield stage.shot(t, [target.at(t, place), like.at(t, glide(t, moments, way))], t >= moments[3])


def hand(stage: Stage) -> Shots:
    """A hand of another colour reaches in, holds the object's edge, carries it elsewhere and withdraws."""
    rng, target = stage.rng, stage.target(80, 160)
    angle = rng.integers(4) * math.pi / 2 + rng.uniform(-0.35, 0.35)
    sprite, direction = props.hand(rng, target.radius * rng.uniform(0.45, 0.8), target.sprites[0]), heading(angle)
    start, end = stage.place(target.radius + 20), stage.place(target.radius + 20)
    grip, away = direction * target.reach(direction) * rng.uniform(0.1, 0.7), direction * rng.uniform(250, 400)
    moments = stage.moments((3, 8), (15, 30), (5, 20), (30, 55), (5, 15), (15, 30), (10, 20))[:6]
    way = grip + np.array([start + away, start, start, end, end, end + away])
    metres = target.metres - rng.uniform(0.02, 0.1)
    stage.wall_metres = target.metres + rng.uniform(0.2, 2)
    for t in range(stage.length):
        carried = target.at(t, glide(t, moments[2:4], [start, end]))
        yield stage.shot(t, [carried, Layer(sprite, glide(t, moments, way), metres, angle=angle)])


def projector(stage: Stage) -> Shots:
    """The object wanders through a dim grey scene, under dots that stay where they are in the left image."""
    target, stage.dots = stage.target(), Panorama(props.dots(stage.rng))
    moments = stage.moments((0, 1), (3, 6), (3, 6))
    way = [stage.place(target.radius + 10) for _ in moments]
    for t in range(stage.length):
        yield stage.shot(t, [target.at(t, glide(t, moments, way))])


def _footage(source: Source, t: int) -> tuple[Frame, Array]:
    index = back_and_forth(range(len(source.images)), t)
    return Frame(source.images[index].copy(), stamp=t / FPS), source.mask(index)
