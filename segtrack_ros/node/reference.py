"""Writes config/segtrack.yaml and the parameter tables of docs/reference.md from the settings.

In a checkout: python -m segtrack_ros.node.reference
"""

import json
import textwrap
from pathlib import Path

from segtrack_ros.core.config import PRESETS, TrackerConfig
from segtrack_ros.core.settings import Rule, Settings, Value
from segtrack_ros.node_settings import NodeSettings

_MARKER = "<!-- The rest is written by `python -m segtrack_ros.node.reference`. -->\n"
_FILE_HEAD = """\
# The parameters of the segtrack node, with their defaults. Copy this file, and uncomment those to change.
# A value given here also overrides the preset's.
# Written by `python -m segtrack_ros.node.reference`.
/**:
  ros__parameters:
"""
# ROS refuses a parameter file with no parameter in it.
_UNCOMMENTED = "autostart"


def generated_files(root: Path) -> dict[Path, str]:
    """What each file should hold, in the checkout at `root`."""
    page = root / "docs" / "reference.md"
    by_hand = page.read_text(encoding="utf-8").partition(_MARKER)[0]
    tables = f"\n### The node\n\n{_table(NodeSettings(), {})}\n### The tracker\n\n{_table(TrackerConfig(), _presets())}"
    return {root / "config" / "segtrack.yaml": _parameter_file(), page: by_hand + _MARKER + tables}


def _parameter_file() -> str:
    blocks = []
    for name, value, rule in (*NodeSettings().entries(), *TrackerConfig().entries()):
        about = f"{rule.description} ({_allowed(rule)})" if _allowed(rule) else rule.description
        lines = textwrap.wrap(about, 116, initial_indent="    ## ", subsequent_indent="    ## ")
        lines.append(f"    {'' if name == _UNCOMMENTED else '# '}{name}: {_literal(value)}\n")
        blocks.append("\n".join(lines))
    return _FILE_HEAD + "\n".join(blocks)


def _presets() -> dict[str, dict[str, Value]]:
    return {preset: {name: value for name, value, _ in TrackerConfig.preset(preset).entries()} for preset in PRESETS}


def _table(settings: Settings, presets: dict[str, dict[str, Value]]) -> str:
    rows = ["| Parameter | Default | Range | Live | Meaning |", "|---|---|---|---|---|"]
    for name, value, rule in settings.entries():
        others = [f"{preset}: `{_literal(own[name])}`" for preset, own in presets.items() if own[name] != value]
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
