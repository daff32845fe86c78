"""Scores the tracker, and OpenCV's CSRT beside it, on data sets with ground truth."""
