"""Positions: one to three named coordinates, in metres inside and the user's unit outside."""

from dataclasses import dataclass
from typing import TypeVar

from pilehit.engine.arrays import Floats

COORDINATES = ("height", "depth", "x", "y", "z")
UNITS_PER_METRE = {"m": 1.0, "cm": 100.0, "mm": 1000.0, "in": 1 / 0.0254, "ft": 1 / 0.3048}

Position = dict[str, float]  # coordinate name -> metres; an unknown coordinate is absent
Length = TypeVar("Length", float, Floats)


@dataclass(frozen=True)
class Axis:
    """A coordinate with the unit in which the user gives and reads it."""

    name: str
    unit: str

    @property
    def column(self) -> str:
        return f"{self.name}_{self.unit}"

    @property
    def title(self) -> str:
        return f"{self.name.capitalize()} ({self.unit})"

    def to_metres(self, value: Length) -> Length:
        return value / UNITS_PER_METRE[self.unit]

    def from_metres(self, metres: Length) -> Length:
        return metres * UNITS_PER_METRE[self.unit]
