"""Sequences with exact truth, composited in memory from the objects and backgrounds of a mask data set."""
