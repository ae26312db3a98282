"""Live hits to strikes, each as soon as it is whole or has waited long enough."""

import math
import time
from collections.abc import Collection

from pilehit.engine.grouping import Group, Grouper
from pilehit.engine.strikes import Strike
from pilehit.io.readers.formats import series_of
from pilehit.io.sources.source import Hits

BEHIND_S = 1.0  # by the instrument's clock, which is all that a backlog has
# By ours: the quiet after which hits make a strike, if every sensor has reported and if not.
WHOLE_S, SETTLE_S = 0.02, 0.5
TOGETHER_S = 0.05


class Assembler:
    """A hit that is later still comes out as a strike of its own, for the session to join."""

    def __init__(self) -> None:
        self._clock: tuple[str, float | None] = ("", None)
        self._grouper = Grouper(BEHIND_S)
        self._files: dict[tuple[int, float | None], str] = {}  # of the hits that wait
        self._latest_s: dict[int, float] = {}  # by channel, of those hits
        self._heard_at = math.inf

    def add(self, delivery: Hits) -> list[Strike]:
        strikes = []
        if (clock := (series_of(delivery.file), delivery.started_at)) != self._clock:
            strikes = self.flush()
            self._clock, self._grouper = clock, Grouper(BEHIND_S)
        for hit in delivery.hits:
            self._files[hit.channel, hit.crossing_s] = delivery.file
            self._latest_s[hit.channel] = hit.crossing_s or 0
        self._grouper.add(delivery.hits)
        self._heard_at = time.monotonic()
        return strikes + self._strikes(self._grouper.settled(delivery.hits[-1].crossing_s or 0))

    def settled(self, channels: Collection[int]) -> list[Strike]:
        """To be asked when the source has nothing more for now."""
        newest_s = max(self._latest_s.values(), default=0)
        heard = {channel for channel, s in self._latest_s.items() if s > newest_s - TOGETHER_S}
        wait_s = WHOLE_S if channels and heard.issuperset(channels) else SETTLE_S
        return self.flush() if time.monotonic() - self._heard_at >= wait_s else []

    def flush(self) -> list[Strike]:
        self._latest_s, self._heard_at = {}, math.inf
        return self._strikes(self._grouper.flush())

    def _strikes(self, groups: list[Group]) -> list[Strike]:
        strikes, started_at = [], self._clock[1]
        for group in groups:
            files = [self._files.pop((hit.channel, hit.crossing_s), "") for hit in group.hits]
            at = None if started_at is None else started_at + (group.hits[0].crossing_s or 0)
            strikes.append(Strike(group.hits, files[0], recorded_at=at))
        return strikes
