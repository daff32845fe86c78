import numpy as np
import pytest

from segtrack_ros.cli.main import main
from segtrack_ros.core.errors import InputError
from segtrack_ros.deep import load_network, weights

onnx = pytest.importorskip("onnx")
pytest.importorskip("onnxruntime")
pytestmark = pytest.mark.skipif(
    not (weights.default_folder() / weights.FILE_NAME).exists(), reason="run `segtrack weights` first"
)

# The first three channels of cell (2, 3) for `ramps(64, 96)`, from timm 1.0.32 on PyTorch 2.13.
TIMM_OUTPUTS = {
    "blocks.1.1": [2.473, 2.107, 8.038],
    "blocks.2.2": [2.019, 14.447, -13.987],
    "blocks.4.1": [-2.078, -1.536, -2.146],
}


def ramps(height, width):
    y, x, channel = np.indices((height, width, 3))
    return ((x * (channel + 2) + y * (5 - channel)) % 256).astype(np.uint8)


@pytest.fixture
def network(monkeypatch):
    monkeypatch.setattr("segtrack_ros.deep.network.LAYERS", tuple(TIMM_OUTPUTS))
    return load_network()


def test_outputs_equal_those_of_timm(network):
    found = [maps[2, 3, :3] for maps in network(ramps(64, 96))]
    np.testing.assert_allclose(found, list(TIMM_OUTPUTS.values()), atol=2e-3)


def test_one_network_takes_windows_of_any_shape(network):
    for height, width in ((16, 16), (48, 160), (160, 48)):
        maps = network(ramps(height, width)[:, ::-1])
        assert [m.shape for m in maps] == [(height // s, width // s, c) for s, c in ((4, 24), (8, 40), (16, 112))]
        assert all(m.dtype == np.float32 for m in maps)


def test_the_graph_ends_at_the_last_layer_asked_for():
    from safetensors.numpy import load_file

    from segtrack_ros.deep.mobilenet import build_model

    model = onnx.load_from_string(build_model(load_file(weights.find_weights()), ["blocks.1.0"]))
    onnx.checker.check_model(model)
    assert sum(node.op_type == "Conv" for node in model.graph.node) == 1 + 2 + 3


def test_an_unknown_provider_is_refused_with_the_choices():
    with pytest.raises(InputError, match=r"'Abacus'.*CPUExecutionProvider"):
        load_network(provider="Abacus")


def test_the_command_copies_weights_to_a_folder_that_loads(tmp_path, capsys):
    assert main(["weights", "--from", str(weights.default_folder()), "--out", str(tmp_path / "robot")]) == 0
    assert str(tmp_path / "robot") in capsys.readouterr().out
    assert load_network(tmp_path / "robot")(ramps(32, 32))
