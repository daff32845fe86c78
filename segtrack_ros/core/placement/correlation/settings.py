"""Settings of the correlation filter."""

from dataclasses import dataclass

from segtrack_ros.core.settings import Settings, setting


@dataclass(frozen=True)
class CorrelationSettings(Settings):
    learning_rate: float = setting(
        0.03,
        "Weight of each learned frame in the filter. Higher adapts sooner and drifts sooner.",
        0.0,
        1.0,
        fixed=True,
    )
    colour_learning_rate: float = setting(0.08, "The same for the colour histograms.", 0.0, 1.0, fixed=True)
    size_learning_rate: float = setting(
        0.05, "The same for the filters that measure scale and aspect ratio.", 0.0, 1.0, fixed=True
    )
    aspect_gain: float = setting(
        0.3, "Share of a measured change of aspect ratio that is applied. 0 keeps the ratio.", 0.0, 1.0, fixed=True
    )
