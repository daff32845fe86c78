"""MobileNetV3-Large as an ONNX graph, built from weights that have timm's names."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from segtrack_ros.core.arrays import Array

INPUT = "image"
_BLOCKS_PER_STAGE = (1, 2, 3, 4, 2, 3)
_HALVING_BLOCKS = ("blocks.1.0", "blocks.2.0", "blocks.3.0", "blocks.5.0")
_FIRST_HARD_SWISH_STAGE = 3
_NORM_EPSILON = 1e-5
_RGB_MEAN, _RGB_DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
_OPSET, _IR_VERSION = 14, 7


def build_model(weights: Mapping[str, Array], layers: Sequence[str]) -> bytes:
    """1 x H x W x 3 uint8 BGR in; the outputs of the named blocks out, each 1 x h x w x C float32.

    Batch normalisation is folded into the convolutions, and the graph ends at the last block that is needed.
    """
    graph = _Graph(weights)
    x = graph.stem()
    outputs: dict[str, str] = {}
    for stage, count in enumerate(_BLOCKS_PER_STAGE):
        for block in (f"blocks.{stage}.{index}" for index in range(count)):
            if len(outputs) < len(layers):
                x = graph.block(x, block, "HardSwish" if stage >= _FIRST_HARD_SWISH_STAGE else "Relu")
                if block in layers:
                    outputs[block] = graph.add("Transpose", x, perm=[0, 2, 3, 1])
    definition = helper.make_graph(
        graph.nodes,
        "mobilenetv3_large_100",
        [helper.make_tensor_value_info(INPUT, TensorProto.UINT8, [1, "height", "width", 3])],
        [helper.make_tensor_value_info(outputs[layer], TensorProto.FLOAT, [1, None, None, None]) for layer in layers],
        graph.constants,
    )
    model = helper.make_model(definition, opset_imports=[helper.make_opsetid("", _OPSET)], ir_version=_IR_VERSION)
    return bytes(model.SerializeToString())


class _Graph:
    """Each method appends nodes and returns the name of their result."""

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self._weights = weights
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | Array, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        result = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def stem(self) -> str:
        x = self.add("Cast", self.add("Transpose", INPUT, perm=[0, 3, 1, 2]), to=TensorProto.FLOAT)
        x = self.add("Sub", x, 255 * _RGB_MEAN[::-1, None, None])
        kernel, bias = self._folded("conv_stem", "bn1")
        kernel = (kernel / (255 * _RGB_DEVIATION[:, None, None]))[:, ::-1]
        return self.add("HardSwish", self._convolution(x, kernel, bias, stride=2))

    def block(self, start: str, name: str, activation: str) -> str:
        """An inverted residual block. The network's first has no expansion."""
        expands = f"{name}.conv_pwl.weight" in self._weights
        convolutions = ("conv_pw", "conv_dw", "conv_pwl") if expands else ("conv_dw", "conv_pw")
        *expansion, depthwise, projection = (
            self._folded(f"{name}.{convolution}", f"{name}.bn{number}")
            for number, convolution in enumerate(convolutions, 1)
        )
        stride = 2 if name in _HALVING_BLOCKS else 1
        x = self.add(activation, self._convolution(start, *expansion[0])) if expands else start
        x = self.add(activation, self._convolution(x, *depthwise, stride=stride))
        if f"{name}.se.conv_reduce.weight" in self._weights:
            x = self._squeeze_and_excite(x, f"{name}.se")
        x = self._convolution(x, *projection)
        channels_in = expansion[0][0].shape[1] if expands else len(depthwise[0])
        return self.add("Add", x, start) if stride == 1 and channels_in == len(projection[0]) else x

    def _squeeze_and_excite(self, x: str, name: str) -> str:
        reduce, expand = (
            (self._weights[f"{name}.{step}.weight"], self._weights[f"{name}.{step}.bias"])
            for step in ("conv_reduce", "conv_expand")
        )
        gate = self.add("Relu", self._convolution(self.add("GlobalAveragePool", x), *reduce))
        return self.add("Mul", x, self.add("HardSigmoid", self._convolution(gate, *expand), alpha=1 / 6, beta=0.5))

    def _convolution(self, x: str, kernel: Array, bias: Array, stride: int = 1) -> str:
        outputs, inputs, side, _ = kernel.shape
        groups = outputs if inputs == 1 else 1
        return self.add("Conv", x, kernel, bias, strides=[stride] * 2, pads=[side // 2] * 4, group=groups)

    def _folded(self, convolution: str, norm: str) -> tuple[Array, Array]:
        """The kernel and bias of a convolution followed by its batch normalisation."""
        gain, offset, mean, variance = (
            self._weights[f"{norm}.{part}"] for part in ("weight", "bias", "running_mean", "running_var")
        )
        scale = gain / np.sqrt(variance + _NORM_EPSILON)
        return self._weights[f"{convolution}.weight"] * scale[:, None, None, None], offset - mean * scale

    def _constant(self, value: Array) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value.astype(np.float32), name))
        return name
