import hashlib
from pathlib import Path

import pytest

from segtrack_ros.cli.main import main
from segtrack_ros.core.errors import InputError
from segtrack_ros.deep import extra, load_network, weights

CONTENT = b"stands for the weights"


@pytest.fixture(autouse=True)
def small_weights(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(weights, "SIZE", len(CONTENT))
    monkeypatch.setattr(weights, "SHA256", hashlib.sha256(CONTENT).hexdigest())


@pytest.fixture
def hub(monkeypatch):
    """Stands in for the model hub's client. Serves `reply`, or raises it."""

    def download(model, name, *, revision, local_dir, token):
        download.requests.append((model, revision))
        if isinstance(download.reply, Exception):
            raise download.reply
        return str(holding(Path(local_dir), download.reply) / name)

    download.requests, download.reply = [], CONTENT
    monkeypatch.setattr(pytest.importorskip("huggingface_hub"), "hf_hub_download", download)
    return download


def holding(folder, content):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / weights.FILE_NAME).write_bytes(content)
    return folder


def test_missing_weights_name_the_command_and_are_not_fetched(hub):
    with pytest.raises(InputError, match="`segtrack weights`"):
        weights.find_weights()
    assert hub.requests == []


def test_the_pinned_revision_is_fetched_once(hub):
    for _ in range(2):
        assert weights.find_weights(download=True).read_bytes() == CONTENT
    assert hub.requests == [(weights.MODEL, weights.REVISION)]
    assert [path.name for path in weights.default_folder().iterdir()] == [weights.FILE_NAME]


@pytest.mark.parametrize(("reply", "message"), [(CONTENT[::-1], "damaged"), (ConnectionError("down"), "--from")])
def test_a_failed_download_leaves_nothing(hub, reply, message):
    hub.reply = reply
    with pytest.raises(InputError, match=message):
        weights.install_weights()
    assert list(weights.default_folder().iterdir()) == []


def test_a_folder_mends_a_damaged_cache(tmp_path):
    holding(weights.default_folder(), CONTENT[:5])
    with pytest.raises(InputError, match="cut short"):
        weights.find_weights()
    weights.install_weights(source=holding(tmp_path / "stick", CONTENT))
    assert weights.find_weights().read_bytes() == CONTENT


def test_another_model_is_not_overwritten(tmp_path):
    folder = holding(tmp_path / "mine", b"another model")
    with pytest.raises(InputError, match="choose another folder"):
        weights.install_weights(folder, holding(tmp_path / "stick", CONTENT))
    assert (folder / weights.FILE_NAME).read_bytes() == b"another model"


def test_the_command_refuses_a_source_without_weights(tmp_path, capsys):
    assert main(["weights", "--from", str(tmp_path)]) == 1
    assert str(tmp_path / weights.FILE_NAME) in capsys.readouterr().err


def test_a_missing_library_names_the_extra(monkeypatch):
    monkeypatch.setattr(extra, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"onnxruntime.*\[deep\]"):
        load_network()
