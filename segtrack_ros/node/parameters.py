"""ROS parameters that mirror the settings."""

from collections.abc import Iterable
from typing import Any, TypeVar

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.node import Node
from rclpy.parameter import Parameter

from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.settings import Rule, Settings, Value
from segtrack_ros.node_settings import NodeSettings

S = TypeVar("S", bound=Settings)

# These have had their effect by the time that anybody could set them.
_READ_ONLY = ("preset", "autostart")


class Parameters:
    """Declares a parameter for each setting, and keeps `settings` and `config` equal to them.

    Raises InputError for an invalid value given at start. Fixed settings cannot change while `locked`.
    """

    def __init__(self, node: Node) -> None:
        given = {name: parameter.value for name, parameter in node._parameter_overrides.items()}
        self.settings = _updated(NodeSettings(), given)
        self.config = _updated(TrackerConfig.preset(self.settings.preset), given)
        self.locked = False
        for name, value, rule in self._entries():
            declared = list(value) if isinstance(value, tuple) else value
            node.declare_parameter(name, declared, _descriptor(name, value, rule), ignore_override=True)
        self.unknown = [name for name in given if not node.has_parameter(name)]
        node.add_on_set_parameters_callback(self._set)

    def _entries(self) -> list[tuple[str, Value, Rule]]:
        return [*self.settings.entries(), *self.config.entries()]

    @property
    def names(self) -> list[str]:
        return [name for name, _, _ in self._entries()]

    def _set(self, parameters: Iterable[Parameter]) -> SetParametersResult:
        values = {parameter.name: parameter.value for parameter in parameters}
        try:
            settings, config = _updated(self.settings, values), _updated(self.config, values)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        for (name, old, rule), (_, new, _) in zip(
            self._entries(), [*settings.entries(), *config.entries()], strict=True
        ):
            if self.locked and rule.fixed and new != old:
                reason = f"{name} cannot change while the node is configured: set it at start, or after cleanup"
                return SetParametersResult(successful=False, reason=reason)
        self.settings, self.config = settings, config
        return SetParametersResult(successful=True)


def _updated(settings: S, values: dict[str, Any]) -> S:
    """With those of the values that are its own."""
    return settings.updated({name: values[name] for name, _, _ in settings.entries() if name in values})


def _descriptor(name: str, value: Value, rule: Rule) -> ParameterDescriptor:
    # The rule checks the type. Unlike rclpy, it takes `2` for `2.0`.
    descriptor = ParameterDescriptor(description=rule.description, dynamic_typing=True, read_only=name in _READ_ONLY)
    constraints = [f"One of: {', '.join(rule.choices)}."] if rule.choices else []
    if rule.fixed and name not in _READ_ONLY:
        constraints.append("Fixed while the node is configured.")
    descriptor.additional_constraints = " ".join(constraints)
    if rule.low is not None and rule.high is not None:
        if isinstance(value, float):
            descriptor.floating_point_range = [
                FloatingPointRange(from_value=float(rule.low), to_value=float(rule.high))
            ]
        else:
            descriptor.integer_range = [IntegerRange(from_value=int(rule.low), to_value=int(rule.high), step=1)]
    return descriptor
