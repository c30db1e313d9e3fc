"""The error that users are meant to read."""


class PoseRosError(Exception):
    """A fault in the input or the set-up. Its text names the cause and, where known, the remedy."""
