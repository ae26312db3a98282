"""Live hits to strikes, each as soon as it is whole or has waited long enough."""

import math
import time
from collections.abc import Collection

from pilehit.engine.strikes import Strike
from pilehit.io.readers.series import Series
from pilehit.io.sources.source import Hits

BEHIND_S = 1.0  # by the instrument's clock, which is all that a backlog has
# By ours: the quiet after which hits make a strike, if every sensor has reported and if not.
WHOLE_S, SETTLE_S = 0.02, 0.5
TOGETHER_S = 0.05


class Assembler:
    """A hit that is later still comes out as a strike of its own, for the session to join."""

    def __init__(self) -> None:
        self._series = Series(BEHIND_S)
        self._latest_s: dict[int, float] = {}  # by channel, of the hits that wait
        self._heard_at = math.inf

    def add(self, delivery: Hits) -> list[Strike]:
        self._latest_s |= {hit.channel: hit.crossing_s or 0 for hit in delivery.hits}
        self._heard_at = time.monotonic()
        records = self._series.add(delivery.hits, delivery.file, delivery.started_at)
        return [record.strike for record in records]

    def settled(self, channels: Collection[int]) -> list[Strike]:
        """To be asked when the source has nothing more for now."""
        newest_s = max(self._latest_s.values(), default=0)
        heard = {channel for channel, s in self._latest_s.items() if s > newest_s - TOGETHER_S}
        wait_s = WHOLE_S if channels and heard.issuperset(channels) else SETTLE_S
        return self.flush() if time.monotonic() - self._heard_at >= wait_s else []

    def flush(self) -> list[Strike]:
        self._latest_s, self._heard_at = {}, math.inf
        return [record.strike for record in self._series.flush()]
