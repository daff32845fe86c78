"""Writes config/segtrack.yaml, docs/tuning.md and the parameter tables of docs/reference.md from the settings.

In a checkout: python -m segtrack_ros.node.reference
"""

import json
import textwrap
from pathlib import Path

from segtrack_ros.core.config import PRESETS, TrackerConfig
from segtrack_ros.core.settings import Rule, Value
from segtrack_ros.node_settings import NodeSettings

Entry = tuple[str, Value, Rule]

# The tracker's settings that a robot's user may want, by name or group. The others are for tuning.
_FOR_USERS = ("seed", "threads", "window.side", "window.margin", "learner.incremental", "recovery")

_MARKER = "<!-- The rest is written by `python -m segtrack_ros.node.reference`. -->\n"
_FILE_HEAD = """\
# The parameters of the segtrack node, with their defaults. Copy this file, and uncomment those to change.
# A value given here also overrides the preset's. The weights of docs/tuning.md may be added.
# Written by `python -m segtrack_ros.node.reference`.
/**:
  ros__parameters:
"""
_TUNING_HEAD = """\
# Tuning

<!-- Written by `python -m segtrack_ros.node.reference`. -->

These are the weights and sizes inside the tracker; [method.md](method.md) explains the terms. Each is a parameter of
the node, a key of a `--config` file and a setting of `TrackerConfig`, like the everyday ones in
[reference.md](reference.md#parameters). They were tuned together, so [measure](evaluation.md) any change.

A preset is named where its default differs. Live settings can change while tracking.

"""
# ROS refuses a parameter file with no parameter in it.
_UNCOMMENTED = "autostart"


def generated_files(root: Path) -> dict[Path, str]:
    """What each file should hold, in the checkout at `root`."""
    node, tracker = list(NodeSettings().entries()), list(TrackerConfig().entries())
    everyday = [entry for entry in tracker if {entry[0], entry[0].partition(".")[0]}.intersection(_FOR_USERS)]
    page = root / "docs" / "reference.md"
    by_hand = page.read_text(encoding="utf-8").partition(_MARKER)[0]
    return {
        root / "config" / "segtrack.yaml": _parameter_file(node + everyday),
        root / "docs" / "tuning.md": _TUNING_HEAD + _table([entry for entry in tracker if entry not in everyday]),
        page: f"{by_hand}{_MARKER}\n### The node\n\n{_table(node)}\n### The tracker\n\n{_table(everyday)}",
    }


def _parameter_file(entries: list[Entry]) -> str:
    blocks = []
    for name, value, rule in entries:
        about = f"{rule.description} ({_allowed(rule)})" if _allowed(rule) else rule.description
        lines = textwrap.wrap(about, 116, initial_indent="    ## ", subsequent_indent="    ## ")
        lines.append(f"    {'' if name == _UNCOMMENTED else '# '}{name}: {_literal(value)}\n")
        blocks.append("\n".join(lines))
    return _FILE_HEAD + "\n".join(blocks)


def _table(entries: list[Entry]) -> str:
    presets = {preset: {name: value for name, value, _ in TrackerConfig.preset(preset).entries()} for preset in PRESETS}
    rows = ["| Parameter | Default | Range | Live | Meaning |", "|---|---|---|---|---|"]
    for name, value, rule in entries:
        others = [f"{key}: `{_literal(own[name])}`" for key, own in presets.items() if own.get(name, value) != value]
        default = "<br>".join([f"`{_literal(value)}`", *others])
        meaning = rule.description.replace("|", "\\|")
        rows.append(f"| `{name}` | {default} | {_allowed(rule)} | {'no' if rule.fixed else 'yes'} | {meaning} |")
    return "\n".join(rows) + "\n"


def _allowed(rule: Rule) -> str:
    return ", ".join(rule.choices) if rule.low is None else f"{rule.low:.10g} to {rule.high:.10g}"


def _literal(value: Value) -> str:
    text = json.dumps(value)
    # YAML 1.1 reads 1e-05 as text.
    return text.replace("e", ".0e") if isinstance(value, float) and "." not in text else text


if __name__ == "__main__":
    for path, text in generated_files(Path(__file__).resolve().parents[2]).items():
        path.write_text(text, encoding="utf-8")
