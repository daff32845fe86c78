"""Typed settings: frozen dataclasses whose fields carry a description and a range.

Groups nest, and a setting is addressed by its dotted name, as in YAML files and ROS parameters.
"""

import dataclasses
import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from segtrack_ros.core.errors import InputError

Value = bool | int | float | str | tuple[str, ...]
V = TypeVar("V", bound=Value)
S = TypeVar("S", bound="Settings")


@dataclass(frozen=True)
class Rule:
    """What a setting means and which values it takes. A `fixed` one cannot change while tracking."""

    description: str
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()
    fixed: bool = False

    def checked(self, name: str, value: Any, default: Value) -> Value:
        """`value` as the type of `default`, or an InputError that says what is allowed."""
        kind = type(default)
        if (kind, type(value)) in ((float, int), (tuple, list)):
            value = kind(value)
        if not isinstance(value, kind) or isinstance(value, bool) != (kind is bool):
            raise InputError(f"{name} must be {_KIND_NAMES[kind]}, not {value!r}")
        if self.low is not None and self.high is not None and not self.low <= cast(float, value) <= self.high:
            raise InputError(f"{name} must be from {self.low:g} to {self.high:g}, not {value!r}")
        for item in value if isinstance(value, tuple) else (value,):
            if self.choices and item not in self.choices:
                raise InputError(f"{name} takes {', '.join(self.choices)}, not {item!r}")
        return value


_KIND_NAMES = {bool: "true or false", int: "a whole number", float: "a number", str: "text", tuple: "a list"}


def setting(
    default: V,
    description: str,
    low: float | None = None,
    high: float | None = None,
    *,
    choices: tuple[str, ...] = (),
    fixed: bool = False,
) -> V:
    """Declare a field of a `Settings` dataclass."""
    return dataclasses.field(default=default, metadata={"rule": Rule(description, low, high, choices, fixed)})


@dataclass(frozen=True)
class Settings:
    """Base of every group. Values are checked on construction."""

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            if "rule" in field.metadata:
                value = field.metadata["rule"].checked(field.name, getattr(self, field.name), field.default)
                object.__setattr__(self, field.name, value)

    def entries(self, prefix: str = "") -> Iterator[tuple[str, Value, Rule]]:
        """Every setting's dotted name, value and rule."""
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if isinstance(value, Settings):
                yield from value.entries(f"{prefix}{field.name}.")
            else:
                yield prefix + field.name, value, field.metadata["rule"]

    def updated(self: S, values: Mapping[str, Any]) -> S:
        """A copy with the given dotted names changed. A misspelt name is an error that suggests the right one."""
        known = {name: (value, rule) for name, value, rule in self.entries()}
        for name, value in values.items():
            if name not in known:
                close = difflib.get_close_matches(name, known, n=1)
                raise InputError(f"unknown setting {name!r}" + (f"; did you mean {close[0]!r}?" if close else ""))
            known[name][1].checked(name, value, known[name][0])
        return self._replaced(values, "")

    def _replaced(self: S, values: Mapping[str, Any], prefix: str) -> S:
        changes = {}
        for field in dataclasses.fields(self):
            name, current = prefix + field.name, getattr(self, field.name)
            is_group = isinstance(current, Settings)
            changes[field.name] = current._replaced(values, f"{name}.") if is_group else values.get(name, current)
        return dataclasses.replace(self, **changes)
