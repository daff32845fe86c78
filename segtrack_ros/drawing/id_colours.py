"""One colour per object id, the same in overlays, mask files and markers."""

import numpy as np

from segtrack_ros.core.arrays import Array


def _davis_palette() -> Array:
    """An id's bits are dealt in turn to red, green and blue, from their top bits down."""
    ids = np.arange(256)[:, None]
    bits = [((ids >> (3 * turn + np.arange(3))) & 1) << (7 - turn) for turn in range(3)]
    return np.sum(bits, axis=0).astype(np.uint8)


PALETTE = _davis_palette()  # 256 x 3 uint8, RGB
PALETTE.flags.writeable = False


def rgb_of(object_id: int) -> tuple[int, int, int]:
    """The id's palette colour, 0 to 255. The first seven are brightened, to show up on a picture."""
    colour = PALETTE[object_id].astype(int)
    red, green, blue = (colour * 255 // 128 if object_id < 8 else colour).tolist()
    return red, green, blue


def bgr_of(object_id: int) -> tuple[int, int, int]:
    return rgb_of(object_id)[::-1]
