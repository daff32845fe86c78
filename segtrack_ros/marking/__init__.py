"""Marking objects with the mouse."""

from segtrack_ros.marking.still import select_marks

__all__ = ["select_marks"]
