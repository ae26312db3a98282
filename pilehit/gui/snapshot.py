"""Tells which strikes must be worked through again, so that a small change costs little."""

from dataclasses import dataclass, replace

import numpy as np

from pilehit.engine.arrays import Ints
from pilehit.gui.document import Document


@dataclass(frozen=True)
class Snapshot:
    """All that a result for each strike depends on."""

    shared: object  # what bears on every strike
    hit_counts: tuple[int, ...]
    corrected: tuple[int, ...]

    @classmethod
    def of(cls, document: Document, *also: object) -> "Snapshot":
        session = document.session
        sensors = [replace(sensor, name="", group="") for sensor in session.setup.sensors]
        return cls((sensors, also), tuple(session.hit_counts.tolist()), tuple(document.corrected))

    def changed_since(self, old: "Snapshot | None") -> Ints:
        is_changed = np.ones(len(self.hit_counts), bool)
        if old and old.shared == self.shared and (count := len(old.hit_counts)) <= len(is_changed):
            is_changed[:count] = np.not_equal(self.hit_counts[:count], old.hit_counts)
            is_changed[list(self.corrected[len(old.corrected) :])] = True
        return np.flatnonzero(is_changed)
