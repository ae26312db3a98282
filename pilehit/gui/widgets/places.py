"""The places that labels name, and which strikes landed at each."""

import operator
from collections.abc import Sequence
from itertools import compress, count
from typing import NamedTuple

from pilehit.engine.jobs import T
from pilehit.engine.labels import Label
from pilehit.engine.positions import COORDINATES, Axis, Position
from pilehit.engine.setup import Setup

DEFAULT_AXES = (Axis("height", "cm"),)


class Place(NamedTuple):
    pile: str
    side: str
    coordinates: frozenset[tuple[str, float]]
    point: str

    @classmethod
    def of(cls, label: Label) -> "Place":
        return cls(label.pile, label.side, frozenset(label.position.items()), label.point)

    @property
    def label(self) -> Label:
        return Label(self.point, self.pile, self.side, dict(self.coordinates))


class Places:
    """Follows a session's labels at the cost of those that changed."""

    def __init__(self) -> None:
        self.labels: Sequence[Label] = ()
        self.strikes: dict[Place, set[int]] = {}

    def update(self, labels: Sequence[Label]) -> None:
        if len(labels) < len(self.labels):
            self.labels, self.strikes = (), {}
        changed = list(compress(count(), map(operator.is_not, labels, self.labels)))
        for strike in changed:
            if self.labels[strike].position:
                place = Place.of(self.labels[strike])
                self.strikes[place].remove(strike)
                if not self.strikes[place]:
                    del self.strikes[place]
        for strike in [*changed, *range(len(self.labels), len(labels))]:
            if labels[strike].position:
                self.strikes.setdefault(Place.of(labels[strike]), set()).add(strike)
        self.labels = labels

    def counting(self, place: Place) -> int:
        """How many strikes at a place are not excluded."""
        return sum(not self.labels[strike].excluded for strike in self.strikes.get(place, ()))


def axes_of(setup: Setup) -> tuple[Axis, ...]:
    """The set-up's coordinates or, until it has any, those that a first label would give it."""
    return setup.axes or DEFAULT_AXES


def lengths(position: Position, setup: Setup) -> list[str]:
    units = {axis.name: axis.unit for axis in axes_of(setup)}
    axes = [Axis(name, units.get(name, "m")) for name in COORDINATES if name in position]
    return [f"{a.name} {a.from_metres(position[a.name]):.6g} {a.unit}" for a in axes]


def describe(label: Label, setup: Setup) -> str:
    """A place in words, such as "P3, side A, height 150 cm"."""
    names = [label.point, label.pile and f"pile {label.pile}", label.side and f"side {label.side}"]
    return ", ".join(part for part in [*names, *lengths(label.position, setup)] if part)


def has_places(setup: Setup, labels: Sequence[Label]) -> bool:
    """False for a session that is about states alone."""
    return bool(setup.axes) or not any(map(operator.attrgetter("state"), labels))


def thinned(items: Sequence[T], most: int) -> Sequence[T]:
    """At most so many, evenly spread."""
    return items[:: (len(items) - 1) // most + 1 or 1]
