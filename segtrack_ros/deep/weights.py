"""Where the network's weights come from and where they are kept."""

import hashlib
import os
import shutil
import tempfile
from pathlib import Path

from segtrack_ros.core.errors import InputError
from segtrack_ros.deep.extra import require

MODEL = "timm/mobilenetv3_large_100.ra_in1k"
REVISION = "96f46a1c52932f27492dff66c72378eb99b443a7"
FILE_NAME = "model.safetensors"
SIZE = 22058321
SHA256 = "f425af34cc1cead2b5d6211f789a1f30b94835dc32f9c0fcc5a916e4fd2dde85"


def default_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "segtrack", MODEL.split("/")[1])


def find_weights(folder: Path | None = None, download: bool = False) -> Path:
    """The verified weights file in `folder`, by default the user's cache."""
    path = _file_in(folder)
    if path.is_file():
        return _verified(path)
    if download:
        return install_weights(folder)
    command = "segtrack weights" + (f" --out {folder}" if folder else "")
    raise InputError(f"the deep preset's weights are not at {path}; fetch them with `{command}`")


def install_weights(folder: Path | None = None, source: Path | None = None) -> Path:
    """Put the weights into `folder`, from the folder `source` or else from the model hub, unless they are there."""
    path = _file_in(folder)
    original = find_weights(source) if source else None
    if path.is_file():
        if _is_intact(path):
            return path
        if folder:  # Many models have a file of this name, so only one in the cache is ours to replace.
            raise InputError(f"{path} exists and is not the weights of {MODEL}; remove it or choose another folder")
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        complete = Path(shutil.copyfile(original, Path(scratch, FILE_NAME))) if original else _download(scratch)
        complete.replace(path)
    return path


def _file_in(folder: Path | None) -> Path:
    return Path(folder or default_folder()).expanduser() / FILE_NAME


def _download(folder: str) -> Path:
    require("huggingface_hub")
    from huggingface_hub import hf_hub_download

    try:
        path = Path(hf_hub_download(MODEL, FILE_NAME, revision=REVISION, local_dir=folder, token=False))
    except Exception as error:  # The client's errors have no common base across its versions.
        raise InputError(
            f"could not fetch {MODEL} from the model hub ({type(error).__name__}: {' '.join(str(error).split())}); "
            f"without a connection, copy its {FILE_NAME} here and run `segtrack weights --from FOLDER`"
        ) from error
    if not _is_intact(path):
        raise InputError(f"the download of {MODEL} is damaged (wrong checksum); try again")
    return path


def _verified(path: Path) -> Path:
    if not _is_intact(path):
        raise InputError(
            f"{path} is not the weights of {MODEL} (cut short, a Git LFS pointer or another model); "
            "`segtrack weights` fetches them"
        )
    return path


def _is_intact(path: Path) -> bool:
    return path.stat().st_size == SIZE and hashlib.sha256(path.read_bytes()).hexdigest() == SHA256
