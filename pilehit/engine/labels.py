"""What the user says of a strike."""

from dataclasses import dataclass, field
from functools import cached_property

from pilehit.engine.errors import UserError
from pilehit.engine.positions import Position

# The session file gives each text a fixed width, so that an edit rewrites it in place.
TEXT_BYTES = {
    "point": 64,
    "pile": 64,
    "side": 32,
    "state": 96,
    "setup": 96,
    "excluded": 160,
    "note": 320,
}


@dataclass(frozen=True)
class Label:
    point: str = ""
    pile: str = ""
    side: str = ""
    position: Position = field(default_factory=dict)
    state: str = ""
    setup: str = ""
    excluded: str = ""  # the reason; empty for a strike that counts
    note: str = ""

    def __post_init__(self) -> None:
        for name, width in TEXT_BYTES.items():
            text = getattr(self, name)
            if len(text.encode()) > width:
                raise UserError(f'the {name} text "{text[:30]}…" is longer than {width} bytes')

    @property
    def is_labelled(self) -> bool:
        """Whether there is something to learn from: a position or a state."""
        return bool(self.position or self.state)

    @cached_property
    def lesson(self) -> str:
        """All that a model learns from it, as text; empty if it is unlabelled or excluded."""
        if self.excluded or not self.is_labelled:
            return ""
        position = [f"{name}{metres:.7f}" for name, metres in sorted(self.position.items())]
        return repr([self.pile, self.side, self.state, self.setup, *position])
