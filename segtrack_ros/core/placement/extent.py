"""Where the whole object is: the correlation filter's box, corrected by the mask."""

import math

import numpy as np

from segtrack_ros.core.box import Box

MAX_COAST = 0.25  # seconds that the velocity is trusted for in one step
COAST_TIME = 0.5  # seconds in which a hidden object's velocity fades
GROW_RATE, SHRINK_RATE, VELOCITY_RATE = 0.5, 0.3, 0.6
# Mean sides that the body may reach past where it first was on the anchor, which bounds a leak.
SLACK = 0.8
IN_VIEW = 0.85
MIN_SIDE = 4.0
MAX_SIDE = 3.0  # image sides


class Extent:
    """`anchor` keeps the first box's framing of the object; `body` holds all of its pixels.

    `mask_weight`, from 0 to 1, is how far masks may resize the anchor and reach beyond it.
    """

    def __init__(self, anchor: Box, body: Box, size: tuple[int, int], mask_weight: float) -> None:
        self._mask_weight = mask_weight
        self.image = Box(0, 0, *size)
        self.anchor, self.body = self._bounded(anchor), self._bounded(body)
        self._first_anchor, self._first_body = self.anchor, self.body
        self._velocity = np.zeros(2)

    @property
    def has_left(self) -> bool:
        """Whether most of the anchor is past the image's borders."""
        return self._is_mostly_outside(self.anchor)

    def is_leaving(self, box: Box) -> bool:
        """Whether a good part of this box is past a border that the object moves toward."""
        inside = box.intersection(self.image)
        outward = np.subtract(box.centre, inside.centre) @ self._velocity > 0
        return (inside.area < IN_VIEW * box.area and bool(outward)) or self._is_mostly_outside(box)

    def predicted(self, elapsed: float, zoom: float = 1.0) -> Box:
        """`zoom` is how much nearer the object is expected to be, which also speeds it up in the image."""
        return self.anchor.moved(*(self._velocity * min(elapsed, MAX_COAST) * zoom**2)).grown(zoom)

    def coast(self, elapsed: float) -> None:
        self._move_to(self.predicted(elapsed))
        self._velocity *= math.exp(-elapsed / COAST_TIME)

    def rescale(self, size: tuple[int, int]) -> None:
        before, self.image = self.image, Box(0, 0, *size)
        self._move_to(self.anchor.mapped(before, self.image))
        self._velocity *= (self.image.w / before.w, self.image.h / before.h)

    def jump(self, anchor: Box, body: Box) -> None:
        self.anchor, self.body, self._velocity = anchor, body, np.zeros(2)

    def update(self, anchor: Box, seen: Box, usual: Box | None, mask_share: float, elapsed: float) -> None:
        """anchor: as located. seen: the mask's box. usual: the usual shape's. mask_share: its weight."""
        body = self.body.mapped(self.anchor, anchor)
        seen = self._beyond_borders(seen, body)
        whole = seen.union(usual) if usual else seen
        body = body.toward(whole, SHRINK_RATE).union(body.toward(whole, GROW_RATE).intersection(whole))
        goal = self._first_anchor.mapped(self._first_body, seen)
        anchor = anchor.toward(Box.around(*goal.centre, anchor.w, anchor.h).toward(goal, self._mask_weight), mask_share)
        reach = self._first_body.mapped(self._first_anchor, anchor).union(anchor)
        margin = 2 * SLACK * max(self._mask_weight, 0.3) * math.sqrt(reach.area)
        body = body.intersection(Box.around(*reach.centre, reach.w + margin, reach.h + margin))
        if elapsed > 0:
            step = np.subtract(anchor.centre, self.anchor.centre)
            self._velocity += VELOCITY_RATE * (step / max(elapsed, 1e-3) - self._velocity)
        self.anchor, self.body = self._bounded(anchor), self._bounded(body)

    def _is_mostly_outside(self, box: Box) -> bool:
        return box.intersection(self.image).area < 0.5 * min(box.area, self.image.area)

    def _move_to(self, anchor: Box) -> None:
        self.anchor, self.body = self._bounded(anchor), self._bounded(self.body.mapped(self.anchor, anchor))

    def _beyond_borders(self, seen: Box, body: Box) -> Box:
        """Where the mask touches the image's border, the object goes on as far as expected."""
        inner, both = Box.around(*self.image.centre, self.image.w - 6, self.image.h - 6), seen.union(body)
        left, top = both.x if seen.x < inner.x else seen.x, both.y if seen.y < inner.y else seen.y
        right = both.x + both.w if seen.x + seen.w > inner.x + inner.w else seen.x + seen.w
        bottom = both.y + both.h if seen.y + seen.h > inner.y + inner.h else seen.y + seen.h
        return Box(left, top, right - left, bottom - top)

    def _bounded(self, box: Box) -> Box:
        w, h = (min(max(side, MIN_SIDE), MAX_SIDE * limit) for side, limit in zip(box[2:], self.image[2:], strict=True))
        cx, cy = box.centre
        return Box.around(min(max(cx, -w), self.image.w + w), min(max(cy, -h), self.image.h + h), w, h)
