import math
from dataclasses import replace

import numpy as np
import pytest

from pilehit.engine.dataset import Dataset
from pilehit.engine.presets import PAPER_PLAN, PAPER_SETUP
from pilehit.engine.simulation import SimulatedPile
from pilehit.engine.site.guide import Guide, Outcome
from pilehit.engine.strikes import Hit, Strike
from pilehit.io.readers import Recording, read_strikes

POINTS = [step.label for step in PAPER_PLAN]


class Site:
    def __init__(self, setup=PAPER_SETUP):
        self.setup, self.strikes, self.labels = setup, [], []
        self.guide, self._rng = Guide(self.dataset), np.random.default_rng(0)

    def dataset(self):
        return Dataset(self.setup, self.strikes, tuple(self.labels))

    def blow(self, point=0, force=1.0):
        return SimulatedPile().strike(POINTS[point], self._rng, force)

    def take(self, strike):
        verdict = self.guide.judge(strike, math.inf)
        self.strikes.append(strike)
        self.labels.append(verdict.label)
        self.relabel(verdict.relabelled)
        return verdict

    def strike(self, *points):
        return [self.take(self.blow(point)) for point in points][-1]

    def relabel(self, labels):
        for index, label in labels.items():
            self.labels[index] = label


def changed(strike, change, channels=range(1, 7)):
    hits = (
        replace(h, samples=change(h.samples)) if h.channel in channels else h for h in strike.hits
    )
    return replace(strike, hits=tuple(hits))


def echoed(share):
    return lambda wave: (wave + share * np.pad(wave, (2400, 0))[: wave.size]).astype(np.int16)


def test_good_strikes_walk_the_whole_plan():
    site = Site()
    site.strike(*np.repeat(range(20), 5))
    assert site.labels == [point for point in POINTS for _ in range(5)]
    assert site.guide.step is None
    assert not site.strike(0).label.is_labelled


@pytest.mark.parametrize("pile", ["pile-11m", "pile-13m"])
def test_slightly_clipped_strikes_of_the_finite_difference_model_all_count(shared_data, pile):
    site = Site()
    for path in sorted((shared_data / "simulated" / pile / "grid").glob("*.wav")):
        assert site.take(*read_strikes(Recording(path))).outcome is Outcome.ACCEPTED
    assert site.guide.coverage.done == 100


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda site: site.blow(force=15), "clipped"),
        (lambda site: site.blow(force=0.08), "too weak"),
        (lambda site: changed(site.blow(), echoed(0.7)), "double blow"),
        (lambda site: changed(site.blow(), np.zeros_like, [4]), "channel missing"),
        (lambda site: changed(site.blow(), lambda w: w * np.nan, [4]), "channel missing"),
        (lambda site: site.blow(point=4), "unlike the point's other strikes"),
        (lambda site: site.blow(force=0), "background noise"),
        (lambda site: changed(site.blow(), echoed(0.15)), ""),
    ],
)
def test_a_flawed_strike_is_asked_for_again(make, reason):
    site = Site()
    site.strike(0, 0)
    assert site.take(make(site)).label.excluded == reason
    assert site.guide.coverage.accepted[0] == (2 if reason else 3)


def test_a_feeble_first_strike_is_held_against_the_point_before():
    site = Site()
    site.strike(*[0] * 5)
    assert site.take(site.blow(point=1, force=0.04)).label.excluded == "too weak"


def test_a_first_strike_on_the_wrong_point_is_found_out_by_the_third():
    site = Site()
    assert "Strike 1" in site.strike(4, 0, 0).text
    assert [bool(label.excluded) for label in site.labels] == [True, False, False]


def test_a_dead_sensor_that_was_let_pass_does_not_stop_the_test():
    site = Site()
    assert "S4" in site.take(changed(site.blow(), np.zeros_like, [4])).text
    site.relabel(site.guide.overrule())
    assert site.take(changed(site.blow(), np.zeros_like, [4])).outcome is Outcome.ACCEPTED
    assert site.take(changed(site.blow(), np.zeros_like, [5])).outcome is Outcome.REJECTED


def test_skip_back_and_redo():
    site = Site(replace(PAPER_SETUP, plan=tuple(replace(s, strikes=1) for s in PAPER_PLAN[:3])))
    guide = site.guide
    assert guide.redo() == guide.overrule() == {}
    guide.back()
    guide.skip()
    assert site.strike(1).label.point == "A2"
    assert Guide(site.dataset).step == guide.step == 2  # as after a crash
    site.relabel(guide.redo())
    assert (guide.step, site.labels[0].excluded) == (1, "redone")
    site.strike(1, 2)
    assert guide.step == 0  # the skipped point comes last
    site.strike(0)
    guide.back()
    assert site.strike(2).label.point == "A3"
    assert guide.step is None


@pytest.mark.parametrize(
    "alter",
    [
        lambda hit, n: Hit(
            hit.channel, crossing_s=n, stored={"amplitude_db": 80, "threshold_db": 40}
        ),
        lambda hit, n: replace(hit, samples=hit.samples[:: 1 + n % 2], rate_hz=2e5 / (1 + n % 2)),
        lambda hit, n: replace(hit, samples=hit.samples[: 4000 - 500 * n]),
    ],
    ids=["no waveforms", "mixed rates", "mixed lengths"],
)
def test_odd_recorders_are_no_reason_to_reject(alter):
    site = Site()
    for number in range(5):
        site.take(Strike(tuple(alter(hit, number) for hit in site.blow().hits)))
    assert site.labels == [POINTS[0]] * 5
