"""The feature network on ONNX Runtime."""

from collections.abc import Mapping

import numpy as np
import onnxruntime

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.errors import InputError
from segtrack_ros.deep.mobilenet import INPUT, build_model

# The last block at each of the strides 4, 8 and 16, with 24, 40 and 112 channels.
LAYERS = ("blocks.1.1", "blocks.2.2", "blocks.4.1")


class Network:
    """May be called from several threads at once, and releases the GIL while it runs."""

    def __init__(self, weights: Mapping[str, Array], provider: str, threads: int) -> None:
        available = onnxruntime.get_available_providers()
        if provider not in available:
            raise InputError(f"this ONNX Runtime has no execution provider {provider!r}; it has {', '.join(available)}")
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Spinning threads would take the cores from the rest of the tracker between two frames.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        # Memory patterns are kept per input shape, and the window's shape keeps changing.
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(build_model(weights, LAYERS), options, providers=[provider])
        if provider not in self._session.get_providers():
            raise InputError(f"the execution provider {provider} did not start; ONNX Runtime's log above says why")

    def __call__(self, window: Array) -> list[Array]:
        """H x W x 3 uint8 BGR -> one h x w x C float32 map for each of LAYERS.

        Cell (i, j) of a map of stride s is centred on pixel (s i, s j), not on the middle of an s x s block.
        """
        return [maps[0] for maps in self._session.run(None, {INPUT: np.ascontiguousarray(window)[None]})]
