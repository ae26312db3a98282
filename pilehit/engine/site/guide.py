"""Leads through the plan: which point is next, and what becomes of each strike."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import lru_cache
from itertools import islice

from pilehit.engine.dataset import Dataset
from pilehit.engine.labels import Label
from pilehit.engine.site.coverage import Coverage, point_key
from pilehit.engine.site.likeness import odd_ones
from pilehit.engine.site.strike_checks import (
    ADVICE,
    SECOND_BLOW,
    Blow,
    Flaw,
    examine,
    find_flaw,
)
from pilehit.engine.strikes import Strike

# Why something that was recorded is no strike of the test.
NOISE, RINGING, TAP, NOT_COUNTING = SET_ASIDE = (
    "background noise",
    "ringing after a strike",
    "sensor check",
    "recorded during a pause",
)
REBOUND_S = 0.2  # nobody strikes twice on purpose within this
COMPARED = 3  # earlier strikes on the point


class Outcome(Enum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    SET_ASIDE = "not counted"  # no strike of the test, though kept like all else


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    label: Label = field(default_factory=Label)
    text: str = ""
    relabelled: dict[int, Label] = field(default_factory=dict)  # earlier strikes that fall too


def set_aside(reason: str) -> Verdict:
    return Verdict(Outcome.SET_ASIDE, Label(excluded=reason), f"{reason.capitalize()}.")


class Guide:
    """It only proposes labels. Its place in the plan moves when they appear in the dataset."""

    def __init__(self, dataset: Callable[[], Dataset]) -> None:
        self._dataset = dataset
        self._coverage = Coverage.of((), ())
        self._chosen: int | None = None  # by skip, back or redo; until a strike there counts
        self._blow = lru_cache(4 * COMPARED)(self._examine_saved)

    @property
    def coverage(self) -> Coverage:
        dataset, before = self._dataset(), self._coverage
        self._coverage = now = before.updated(dataset.setup.plan, dataset.labels)
        if (step := self._chosen) is not None and (
            now.plan != before.plan or now.accepted[step] > before.accepted[step]
        ):
            self._chosen = None
        return now

    @property
    def step(self) -> int | None:
        """The one to strike now. None once the plan is complete."""
        coverage = self.coverage
        return coverage.next_open(coverage.last_step) if self._chosen is None else self._chosen

    def go_to(self, step: int | None) -> None:
        if step is None or 0 <= step < len(self.coverage.plan):
            self._chosen = step

    def skip(self) -> None:
        self.go_to(self.coverage.next_open((self.step or 0) + 1))

    def back(self) -> None:
        self.go_to((len(self.coverage.plan) if self.step is None else self.step) - 1)

    def redo(self) -> dict[int, Label]:
        """Withdraw the last strike that counts at this point, or else at any, and return there."""
        coverage, step = self.coverage, self.step
        begun = step is not None and coverage.accepted[step]
        point = coverage.plan[step].label if step is not None and begun else None
        index = next(self._counting(point), None)
        if index is None:
            return {}
        label = self._dataset().labels[index]
        self.go_to(step if begun else coverage.steps_at(label)[-1])
        return {index: replace(label, excluded=Flaw.REDONE.value)}

    def overrule(self) -> dict[int, Label]:
        """Let the last strike on the plan count, if it was rejected."""
        index, label = next(self._planned(), (0, Label()))
        return {index: replace(label, excluded="")} if label.excluded else {}

    def judge(self, strike: Strike, since_s: float) -> Verdict:
        """`since_s` is the time since the last strike on the plan, by the instrument's clock."""
        setup, step = self._dataset().setup, self.step
        if step is None:
            return Verdict(Outcome.ACCEPTED)
        label = setup.plan[step].label
        if not strike.hits:
            return Verdict(Outcome.ACCEPTED, label)
        blow = examine(strike, setup)
        if blow.is_noise:
            return set_aside(NOISE)
        if since_s < REBOUND_S:
            return self._judge_rebound(blow)
        earlier = list(islice(self._counting(label), COMPARED))
        blows, last = [self._blow(index) for index in earlier], next(self._counting(), None)
        if flaw := find_flaw(blow, blows, None if last is None else self._blow(last)):
            return _rejected(label, flaw, blow)
        odd = odd_ones([each.shapes for each in (blow, *blows)])
        if 0 in odd:
            return _rejected(label, Flaw.UNLIKE, blow)
        if odd and len(earlier) == 2:  # only the third strike can show up one of the first two
            index = earlier[odd[0] - 1]
            text = f"Strike {index + 1} was {Flaw.UNLIKE.value}, and no longer counts."
            return Verdict(Outcome.ACCEPTED, label, text, self._excluding(index, Flaw.UNLIKE))
        return Verdict(Outcome.ACCEPTED, label)

    def last_planned(self) -> int | None:
        return next((index for index, _ in self._planned()), None)

    def _judge_rebound(self, blow: Blow) -> Verdict:
        index, label = next(self._planned())
        if blow.peak_v < SECOND_BLOW * self._blow(index).peak_v:
            return set_aside(RINGING)
        verdict = _rejected(label, Flaw.DOUBLE, blow)
        return replace(verdict, relabelled=self._excluding(index, Flaw.DOUBLE))

    def _excluding(self, index: int, flaw: Flaw) -> dict[int, Label]:
        return {index: replace(self._dataset().labels[index], excluded=flaw.value)}

    def _planned(self) -> Iterator[tuple[int, Label]]:
        """The strikes on the plan's points, newest first."""
        coverage, labels = self.coverage, self._dataset().labels
        for index in reversed(range(len(labels)) if coverage.is_begun else ()):
            if coverage.steps_at(labels[index]):
                yield index, labels[index]

    def _counting(self, point: Label | None = None) -> Iterator[int]:
        """The strikes that count, at one point or at all, newest first."""
        coverage = self.coverage
        steps = range(len(coverage.plan)) if point is None else coverage.steps_at(point)
        indices = (
            index
            for index, label in self._planned()
            if not label.excluded and (point is None or point_key(label) == point_key(point))
        )
        return islice(indices, sum(coverage.accepted[step] for step in steps))

    def _examine_saved(self, index: int) -> Blow:
        dataset = self._dataset()
        return examine(dataset.strikes[index], dataset.setup)


def _rejected(label: Label, flaw: Flaw, blow: Blow) -> Verdict:
    sensors = {Flaw.CLIPPED: blow.clipped, Flaw.MISSING: blow.unheard}.get(flaw, ())
    where = f" ({', '.join(sensor.title for sensor in sensors)})" if sensors else ""
    text = f"{flaw.value.capitalize()}{where}. {ADVICE[flaw]}"
    return Verdict(Outcome.REJECTED, replace(label, excluded=flaw.value), text)
