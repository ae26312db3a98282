import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pilehit.engine.grouping import Grouper
from pilehit.engine.strikes import Hit


def hit(channel, time_s, level_db=80):
    return Hit(channel, crossing_s=time_s, stored={"amplitude_db": level_db})


def blow(time_s, level_db=80):
    return [hit(channel, time_s + channel * 4e-4, level_db) for channel in range(1, 7)]


def sizes(hits):
    grouper = Grouper()
    grouper.add(hits)
    return [len(group.hits) for group in grouper.flush()]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        pytest.param([hit(2, 1.03, 55), hit(2, 1.06, 50)], [8], id="re-triggers"),
        pytest.param([hit(2, 1.03)], [7], id="one loud re-trigger"),
        pytest.param(blow(1.08, 68), [12], id="bounce"),
        pytest.param(blow(1.3, 50), [12], id="late ringing"),
        pytest.param(blow(1.3, 70), [6, 6], id="quick weaker strike"),
        pytest.param(blow(1.02), [6, 6], id="machine at 50 a second"),
        pytest.param([hit(3, 1.6, 46)], [6, 1], id="noise afterwards"),
        pytest.param([hit(3, 0.95, 46)], [1, 6], id="noise just before"),
    ],
)
def test_what_belongs_to_a_blow(later, expected):
    assert sizes(blow(1) + later) == expected


def test_a_wave_along_a_long_line_is_one_blow():
    assert sizes([hit(channel, 1 + 0.006 * channel) for channel in range(1, 9)]) == [8]


def test_a_blow_waits_for_the_settling_time():
    grouper = Grouper(settle_s=0.5)
    grouper.add(blow(1))
    assert grouper.settled(1.4) == []
    assert [len(group.hits) for group in grouper.settled(1.6)] == [6]
    assert grouper.flush() == []


def test_a_blow_waits_for_its_own_re_triggers():
    grouper = Grouper(settle_s=0.5)
    grouper.add([*blow(1), hit(1, 1.1, 50)])
    assert grouper.settled(1.55) == []
    assert [(g.number, len(g.hits), g.is_late) for g in grouper.settled(1.7)] == [(0, 7, False)]


def test_a_late_hit_names_its_blow_even_if_it_is_the_earliest():
    grouper = Grouper()
    first, *rest = blow(1)
    grouper.add(rest + blow(2))
    grouper.flush()
    grouper.add([first])
    [late] = grouper.flush()
    assert (late.number, late.hits, late.is_late) == (0, (first,), True)


def test_a_waveform_and_its_parameters_become_one_hit():
    grouper = Grouper()
    grouper.add([Hit(1, np.ones(8, np.int16), 1e6, crossing_s=1.0), hit(1, 1.0)])
    [[whole]] = [group.hits for group in grouper.flush()]
    assert (len(whole.samples), whole.stored) == (8, {"amplitude_db": 80})


@given(st.lists(st.floats(0, 0.45), min_size=35, max_size=35))
def test_delays_within_the_settling_time_change_nothing(delays_s):
    hits = [each for n in range(5) for each in [*blow(0.6 * n), hit(4, 0.6 * n + 0.04, 55)]]
    written = sorted(zip(hits, delays_s, strict=True), key=lambda p: p[0].crossing_s + p[1])
    grouper, groups = Grouper(settle_s=0.5), []
    for each, delay_s in written:
        grouper.add([each])
        groups += grouper.settled(each.crossing_s + delay_s)
    groups += grouper.flush()
    assert [list(group.hits) for group in groups] == [hits[n : n + 7] for n in range(0, 35, 7)]
