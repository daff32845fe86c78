"""Pictures of results, for people."""

from segtrack_ros.drawing.id_colours import PALETTE, bgr_of, rgb_of
from segtrack_ros.drawing.overlay import draw_overlay

__all__ = ["PALETTE", "bgr_of", "draw_overlay", "rgb_of"]
