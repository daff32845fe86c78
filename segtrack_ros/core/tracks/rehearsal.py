"""A few made-up frames that take a tracker through all of its code."""

from collections.abc import Iterator

import cv2
import numpy as np

from segtrack_ros.core.camera import Camera
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.mark import Mark


def rehearsal() -> Iterator[tuple[Frame, list[Mark]]]:
    """A square is marked by its box and followed; then it vanishes, and time goes back. Last, it is marked in grey."""
    rng = np.random.default_rng(0)
    empty = cv2.blur(rng.integers(0, 128, (96, 128, 3), np.uint8), (3, 3))
    scene = empty.copy()
    scene[32:64, 48:80, 2] += 127
    camera = Camera(100.0, 100.0, 64.0, 48.0, baseline=0.1)
    for stamp, left in ((0.0, scene), (0.03, scene), (0.06, scene), (0.09, empty), (0.01, empty), (0.04, scene)):
        frame = Frame(left, np.roll(left, -4, axis=1), stamp, camera=camera)
        yield frame, [Mark(box=(48, 32, 32, 32))] if stamp == 0 else []
    yield Frame(cv2.cvtColor(scene, cv2.COLOR_BGR2GRAY), stamp=0.07), [Mark(mask=scene[..., 2] > empty[..., 2], id=1)]
