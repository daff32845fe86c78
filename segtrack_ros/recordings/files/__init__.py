"""Folders of images, videos, and files of calibration and masks."""
