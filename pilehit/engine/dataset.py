"""A session as the engine sees it."""

from collections.abc import Sequence
from dataclasses import dataclass

from pilehit.engine.labels import Label
from pilehit.engine.setup import Setup
from pilehit.engine.strikes import Strike


@dataclass(frozen=True)
class Dataset:
    """Strikes are indexed from 0 here and numbered from 1 wherever a user reads them."""

    setup: Setup
    strikes: Sequence[Strike]  # read from disk at each access: pass over them, do not keep them
    labels: Sequence[Label]
