"""Where the whole object is: the correlation filter's box, corrected by the mask."""

import numpy as np

from segtrack_ros.core.box import Box
from segtrack_ros.core.xp import X

MAX_COAST = 0.25  # seconds that the velocity is trusted for in one step
MIN_SIDE = 4.0


class Placement:
    """`anchor` keeps the first box's framing of the object; `body` holds all of its pixels."""

    def __init__(self, anchor: Box, body: Box) -> None:
        self.anchor, self.body = anchor, body
        self._first_anchor, self._first_body = anchor, body
        self.velocity = np.zeros(2)

    def predicted(self, elapsed: float) -> Box:
        return self.anchor.moved(*(self.velocity * min(elapsed, MAX_COAST)))

    def body_at(self, anchor: Box) -> Box:
        return self.body.mapped(self.anchor, anchor)

    def move_to(self, anchor: Box) -> None:
        self.anchor, self.body = anchor, self.body_at(anchor)

    def update(self, anchor: Box, seen: Box, usual: Box | None, pull: float, elapsed: float) -> None:
        """anchor: as located. seen: the mask's box. usual: the usual shape's. pull: how far the mask is trusted."""
        body = self.body_at(anchor)
        whole = seen.union(usual) if usual and X("uni", 1) else seen
        body = body.toward(whole, X("shr", 0.3)).union(body.toward(whole, X("grow", 0.5)).intersection(whole))
        anchor = anchor.toward(self._first_anchor.mapped(self._first_body, seen), pull)
        if elapsed > 0:
            self.velocity += 0.6 * (np.subtract(anchor.centre, self.anchor.centre) / elapsed - self.velocity)
        self.anchor, self.body = (Box.around(*box.centre, max(box.w, MIN_SIDE), max(box.h, MIN_SIDE)) for box in (anchor, body))
