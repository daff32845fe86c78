"""What the user asks for from a bag."""

from dataclasses import dataclass


@dataclass(frozen=True)
class WantedTopics:
    """A topic that is not named is looked for; `mono` reads the left image alone."""

    left: str | None = None
    right: str | None = None
    depth: str | None = None
    mono: bool = False
