"""Declares the parameters on a node, and keeps a checked Config of their current values."""

from dataclasses import replace

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor, SetParametersResult
from rclpy.exceptions import ParameterException
from rclpy.node import Node
from rclpy.parameter import Parameter

from pose_ros.errors import PoseRosError
from pose_ros.ros.config import DEFINITIONS, Config, Definition, checked, unknown_names
from pose_ros.runtime.model import open_on_cpu


class Parameters:
    def __init__(self, node: Node) -> None:
        self.config = Config()
        node.add_on_set_parameters_callback(self._on_set)
        try:
            for name, definition in DEFINITIONS.items():
                node.declare_parameter(name, definition.default, _descriptor(definition))
        except ParameterException as error:
            raise PoseRosError(str(error)) from error
        # rclpy has no public list of the names that were given but never declared.
        self.mistakes = unknown_names(name for name in node._parameter_overrides if not node.has_parameter(name))

    def _on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        try:
            changes = {p.name: checked(p.name, p.value) for p in parameters if p.name in DEFINITIONS}
            for name in changes.keys() & {"model", "detector"}:
                if changes[name] != getattr(self.config, name):
                    open_on_cpu(changes[name], is_detector=name == "detector")
        except PoseRosError as error:
            return SetParametersResult(successful=False, reason=str(error))
        # rclpy stores this very list, and Humble has no other hook to turn 5 into 5.0.
        parameters[:] = [Parameter(p.name, value=changes[p.name]) if p.name in changes else p for p in parameters]
        self.config = replace(self.config, **changes)
        return SetParametersResult(successful=True)


def _descriptor(definition: Definition) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(
        description=definition.description,
        additional_constraints=definition.allowed,
        read_only=not definition.live,
        dynamic_typing=True,
    )
    if definition.limits:
        low, high = definition.limits
        if isinstance(definition.default, float):
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        else:
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high, step=1)]
    return descriptor
