"""The `deep` preset's feature network. Its libraries, the extra `[deep]`, are imported only when it is loaded."""

from pathlib import Path
from typing import TYPE_CHECKING

from segtrack_ros.deep.extra import require
from segtrack_ros.deep.weights import find_weights

if TYPE_CHECKING:
    from segtrack_ros.deep.network import Network

__all__ = ["load_network"]


def load_network(
    folder: Path | None = None, provider: str = "CPUExecutionProvider", threads: int = 1, download: bool = False
) -> "Network":
    """The network with the weights in `folder`, by default the user's cache, on an ONNX Runtime execution provider.

    Missing weights are fetched if `download` is set, and are an InputError otherwise.
    """
    require("onnxruntime", "onnx", "safetensors")
    from safetensors.numpy import load_file

    from segtrack_ros.deep.network import Network

    return Network(load_file(find_weights(folder, download)), provider, threads)
