"""The contents of the output messages, alike for the node and for the bag that `segtrack track` writes."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from segtrack_ros.camera.calibration import Calibration
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.result import Position, TrackedObject, TrackResult
from segtrack_ros.drawing import rgb_of

_ARROW, _CUBE, _TEXT, _DELETE_ALL = 0, 1, 9, 3  # constants of visualization_msgs/Marker
_FLOAT32 = 7  # of sensor_msgs/PointField
_POINT = np.dtype([("xyz", "<f4", 3), ("rgb", "<u4")])
_UNKNOWN_VARIANCE = 1e6  # of an orientation that is not measured
_LEAST_SIZE = 0.02  # metres; RViz complains of a marker with a side of zero
# Neither is the colour of an object, which its points and its label have.
_BOX_COLOUR, _ARROW_COLOUR = (0.6, 0.8, 1.0, 0.25), (1.0, 0.6, 0.0, 1.0)


class OutputMessages:
    """`make("sensor_msgs/msg/Image", **fields)` builds a message, with defaults for the fields not given.

    A field named `data` is passed as a flat uint8 array; other sequences are lists.
    """

    def __init__(self, make: Callable[..., Any]) -> None:
        self._make = make

    def header(self, nanoseconds: int, frame_id: str) -> Any:
        sec, nanosec = divmod(nanoseconds, 1_000_000_000)
        stamp = self._make("builtin_interfaces/msg/Time", sec=sec, nanosec=nanosec)
        return self._make("std_msgs/msg/Header", stamp=stamp, frame_id=frame_id)

    def image(self, header: Any, image: Array) -> Any:
        """mono8, bgr8 or 32FC1, by the array's type and shape."""
        encoding = "32FC1" if image.dtype == np.float32 else "bgr8" if image.ndim == 3 else "mono8"
        height, width = image.shape[:2]
        layout = {"height": height, "width": width, "encoding": encoding, "step": image.nbytes // height}
        return self._make("sensor_msgs/msg/Image", header=header, data=image.ravel().view(np.uint8), **layout)

    def camera_info(self, header: Any, calibration: Calibration) -> Any:
        matrices = {name: [float(value) for value in getattr(calibration, name)] for name in "dkrp"}
        layout = {"width": calibration.width, "height": calibration.height, "distortion_model": calibration.model}
        return self._make("sensor_msgs/msg/CameraInfo", header=header, **layout, **matrices)

    def objects(self, header: Any, result: TrackResult) -> Any:
        objects = [self._object(tracked) for tracked in result.objects]
        return self._make("segtrack_ros/msg/TrackedObjectArray", header=header, objects=objects)

    def pose(self, header: Any, tracked: TrackedObject) -> Any:
        """For an object that has a position. Its orientation is not measured, which the covariance says."""
        assert tracked.position is not None
        covariance = np.eye(6) * _UNKNOWN_VARIANCE
        covariance[:3, :3] = tracked.position.covariance
        place = self._pose(tracked.position.point)
        pose = self._make("geometry_msgs/msg/PoseWithCovariance", pose=place, covariance=covariance.ravel().tolist())
        return self._make("geometry_msgs/msg/PoseWithCovarianceStamped", header=header, pose=pose)

    def points(self, header: Any, result: TrackResult) -> Any:
        """The objects' visible surfaces, each in its colour."""
        clouds = [np.empty(0, _POINT)]
        for tracked in result.objects:
            if tracked.points is not None:
                red, green, blue = rgb_of(tracked.id)
                clouds.append(np.empty(len(tracked.points), _POINT))
                clouds[-1]["xyz"], clouds[-1]["rgb"] = tracked.points, red << 16 | green << 8 | blue
        cloud = np.concatenate(clouds)
        fields = [
            self._make("sensor_msgs/msg/PointField", name=name, offset=4 * index, datatype=_FLOAT32, count=1)
            for index, name in enumerate(("x", "y", "z", "rgb"))
        ]
        layout = {"height": 1, "width": len(cloud), "point_step": _POINT.itemsize, "row_step": cloud.nbytes}
        data = cloud.view(np.uint8)
        return self._make(
            "sensor_msgs/msg/PointCloud2", header=header, fields=fields, data=data, is_dense=True, **layout
        )

    def markers(self, header: Any, result: TrackResult) -> Any:
        """A box, a label and a second's travel for each object with a position, replacing all earlier markers."""
        markers = [self._make("visualization_msgs/msg/Marker", header=header, action=_DELETE_ALL)]
        for tracked in result.objects:
            if tracked.position is not None:
                markers += self._markers(header, tracked, tracked.position)
        return self._make("visualization_msgs/msg/MarkerArray", markers=markers)

    def _markers(self, header: Any, tracked: TrackedObject, position: Position) -> list[Any]:
        def marker(name: str, kind: int, at: Array, scale: Iterable[float], rgba: Iterable[float], **more: Any) -> Any:
            colour = self._make("std_msgs/msg/ColorRGBA", **dict(zip("rgba", rgba, strict=True)))
            look = {"type": kind, "pose": self._pose(at), "scale": self._xyz("Vector3", scale), "color": colour}
            return self._make("visualization_msgs/msg/Marker", header=header, ns=name, id=tracked.id, **look, **more)

        centre, size = _bounds(tracked.points, position)
        letter = max(0.2 * float(size.max()), 0.05)
        above, own = centre - (0, size[1] / 2 + letter, 0), [value / 255 for value in (*rgb_of(tracked.id), 255)]
        markers = [
            marker("box", _CUBE, centre, size, _BOX_COLOUR),
            marker("label", _TEXT, above, (0, 0, letter), own, text=f"{tracked.id}:{tracked.state.value}"),
        ]
        if position.velocity is not None and np.linalg.norm(position.velocity) > _LEAST_SIZE:
            ends = [self._xyz("Point", end) for end in ((0, 0, 0), position.velocity)]
            widths = (letter / 5, letter / 2, 0)
            markers.append(marker("velocity", _ARROW, position.point, widths, _ARROW_COLOUR, points=ends))
        return markers

    def _object(self, tracked: TrackedObject) -> Any:
        fields = {
            "id": int(tracked.id),
            "state": tracked.state.value,
            "confidence": float(tracked.confidence),
            "bbox": self._box(tracked.bbox or Box(0, 0, 0, 0)),
            "extent": self._box(tracked.extent),
            "position_problem": tracked.position_problem,
        }
        if position := tracked.position:
            fields.update(
                has_position=True,
                position=self._xyz("Point", position.point),
                position_covariance=np.ravel(position.covariance).tolist(),
                size=self._xyz("Vector3", position.size),
            )
            if position.velocity is not None:
                fields.update(has_velocity=True, velocity=self._xyz("Vector3", position.velocity))
        return self._make("segtrack_ros/msg/TrackedObject", **fields)

    def _box(self, box: Box) -> Any:
        return self._make("segtrack_ros/msg/Box", **{name: float(value) for name, value in box._asdict().items()})

    def _pose(self, point: Array) -> Any:
        upright = self._make("geometry_msgs/msg/Quaternion", w=1.0)
        return self._make("geometry_msgs/msg/Pose", position=self._xyz("Point", point), orientation=upright)

    def _xyz(self, kind: str, values: Iterable[float]) -> Any:
        x, y, z = map(float, values)
        return self._make(f"geometry_msgs/msg/{kind}", x=x, y=y, z=z)


def _bounds(points: Array | None, position: Position) -> tuple[Array, Array]:
    """The centre and size of the box around the surface, whose mean is seldom its middle. Stray depths are left out."""
    if points is None or not len(points):
        return position.point, np.maximum(position.size, _LEAST_SIZE)
    trim = len(points) // 50
    kept = points[np.argsort(points[:, 2])[trim : len(points) - trim]]
    low, high = kept.min(axis=0), kept.max(axis=0)
    return (low + high) / 2, np.maximum(high - low, _LEAST_SIZE)
