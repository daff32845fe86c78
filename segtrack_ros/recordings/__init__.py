"""Folders, videos, bags, calibration, masks and results. Imports no ROS: messages are duck-typed."""
