"""The settings of a run: the command line over the --config file over the preset."""

import argparse
import difflib
from pathlib import Path
from typing import Any

from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.settings import Settings
from segtrack_ros.node_settings import NodeSettings
from segtrack_ros.recordings.parameter_files import read_parameters

_OF_EVERY_NODE = ("use_sim_time", "start_type_description_service", "qos_overrides")


def read_settings(file: Path | None, preset: str | None) -> tuple[NodeSettings, TrackerConfig]:
    """A --config file's settings over those of `preset`, or of the file's own preset."""
    given = read_parameters(file) if file else {}
    given = {name: value for name, value in given.items() if name.partition(".")[0] not in _OF_EVERY_NODE}
    try:
        _check_names(given)
        node = NodeSettings().updated(_known_to(NodeSettings(), given))
        node = node.updated({"preset": preset or node.preset})
        return node, TrackerConfig.preset(node.preset).updated(_known_to(TrackerConfig(), given))
    except InputError as error:
        raise InputError(f"{file}: {error}" if file else str(error)) from None


def run_settings(args: argparse.Namespace) -> tuple[NodeSettings, TrackerConfig]:
    """Those of the node's own parameters that make sense for a recording apply."""
    node, config = read_settings(args.config, args.preset)
    names = "rectify", "baseline", "depth_scale", "depth_registered"
    options = {name: getattr(args, name) for name in names if getattr(args, name)}
    if args.mono or args.side_by_side or args.right or args.right_topic or args.depth or args.depth_topic:
        options["depth_source"] = "none" if args.mono else "side_by_side" if args.side_by_side else "stereo"
    if not args.calib:
        args.calib = node.calibration_files
    return node.updated(options), config


def _known_to(settings: Settings, given: dict[str, Any]) -> dict[str, Any]:
    return {name: given[name] for name, _, _ in settings.entries() if name in given}


def _check_names(given: dict[str, Any]) -> None:
    known = [name for settings in (TrackerConfig(), NodeSettings()) for name, _, _ in settings.entries()]
    groups = {name.rpartition(".")[0] for name in known}
    for name, value in given.items():
        is_empty_group = name in groups and value in (None, {})
        if name not in known and not is_empty_group:
            close = [full for full in known if full.endswith(f".{name}")] or difflib.get_close_matches(
                name.lower(), known
            )
            raise InputError(f"unknown setting {name!r}" + (f"; did you mean {close[0]!r}?" if close else ""))
