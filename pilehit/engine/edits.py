"""Edits are values that can be inverted. Undo and the session's change log both use them."""

from dataclasses import dataclass, field

from pilehit.engine.labels import Label
from pilehit.engine.setup import Setup


@dataclass(frozen=True)
class Arrival:
    strike: int
    channel: int
    time_s: float | None  # from the hit's first sample; None returns to the automatic pick


@dataclass(frozen=True)
class Change:
    """New values for some of what a user can edit."""

    labels: dict[int, Label] = field(default_factory=dict)  # by strike index
    setup: Setup | None = None
    arrivals: tuple[Arrival, ...] = ()


@dataclass(frozen=True)
class Edit:
    description: str
    before: Change
    after: Change

    def inverted(self) -> "Edit":
        return Edit(f"Undo: {self.description}", self.after, self.before)
