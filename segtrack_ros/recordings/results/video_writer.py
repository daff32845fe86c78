"""Writes H.264 in MP4, which ordinary players and browsers open."""

from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import cv2

from segtrack_ros.core.arrays import Array
from segtrack_ros.recordings.whole_files import naming

# Fragments keep what was written playable if the run is cut short; closing turns them into an ordinary file.
_CONTAINER_OPTIONS = {"movflags": "hybrid_fragmented+frag_keyframe", "flush_packets": "1"}
_ENCODER_OPTIONS = {"preset": "ultrafast", "tune": "zerolatency", "crf": "21", "g": "15", "colorspace": "smpte170m"}


class VideoWriter:
    """The video takes the first image's size, made even. A failed write raises OSError."""

    def __init__(self, path: Path | str, fps: float) -> None:
        self._path = Path(path)
        self._rate = Fraction(min(max(fps, 0.1), 1000)).limit_denominator(1001)
        self._size = (0, 0)
        self._container: Any = None
        self._stream: Any = None

    def write(self, image: Array) -> None:
        """Add an H x W x 3 BGR or H x W grey uint8 image."""
        if self._container is None:
            self._start(image.shape[1], image.shape[0])
        if image.ndim == 2:
            image = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
        if image.shape[1::-1] != self._size:
            image = cv2.resize(image, self._size, interpolation=cv2.INTER_AREA)
        even = cv2.copyMakeBorder(image, 0, self._size[1] % 2, 0, self._size[0] % 2, cv2.BORDER_REPLICATE)
        planes: Array = cv2.cvtColor(even, cv2.COLOR_BGR2YUV_I420)
        self._encode(av.VideoFrame.from_ndarray(planes, format="yuv420p"))

    def close(self) -> None:
        if self._container is not None:
            self._encode(None)
            container, self._container = self._container, None
            with naming(self._path):
                container.close()

    def __enter__(self) -> "VideoWriter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start(self, width: int, height: int) -> None:
        self._size = width, height
        self._container = av.open(f"file:{self._path}", "w", format="mp4", container_options=_CONTAINER_OPTIONS)
        self._stream = self._container.add_stream("libx264", rate=self._rate, options=_ENCODER_OPTIONS)
        self._stream.width, self._stream.height = width + width % 2, height + height % 2
        self._stream.pix_fmt = "yuv420p"

    def _encode(self, picture: Any) -> None:
        try:
            with naming(self._path):
                self._container.mux(self._stream.encode(picture))
        except OSError:
            container, self._container = self._container, None
            with suppress(av.FFmpegError):
                container.close()
            raise
