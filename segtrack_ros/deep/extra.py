"""The check for the optional libraries."""

from importlib.util import find_spec

from segtrack_ros.core.errors import InputError


def require(*modules: str) -> None:
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise InputError(
            f"the deep preset needs {', '.join(missing)}: run `pip install '.[deep]'` in segtrack_ros's source folder, "
            "or see docs/deep.md for a robot"
        )
