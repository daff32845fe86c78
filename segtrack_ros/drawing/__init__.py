"""Pictures of results, for people."""

from segtrack_ros.drawing.overlay import draw_overlay
from segtrack_ros.drawing.palette import PALETTE, bgr_of, rgb_of

__all__ = ["PALETTE", "bgr_of", "draw_overlay", "rgb_of"]
