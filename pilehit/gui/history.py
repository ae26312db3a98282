"""Undo and redo, which also bring back what was selected. No Qt here."""

from collections.abc import Callable
from dataclasses import dataclass, field

from pilehit.engine.edits import Edit


@dataclass(frozen=True)
class Step:
    edit: Edit
    selection: tuple[int, ...]


@dataclass
class History:
    done: list[Step] = field(default_factory=list)
    undone: list[Step] = field(default_factory=list)

    def record(self, step: Step) -> None:
        self.done.append(step)
        self.undone.clear()

    def undo(self, apply: Callable[[Edit], object]) -> Step:
        """Take back the last step. If it cannot be written, the history stays as it is."""
        apply(self.done[-1].edit.inverted())
        self.undone.append(self.done.pop())
        return self.undone[-1]

    def redo(self, apply: Callable[[Edit], object]) -> Step:
        apply(self.undone[-1].edit)
        self.done.append(self.undone.pop())
        return self.done[-1]
