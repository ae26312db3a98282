"""A simulated bridge in known states, of the size and shape of the Z24 test.

Each record is the response of eight modes to noise. A state shifts their frequencies a little and
bends their shapes. All else works against a diagnoser: sensors move between set-ups, the
temperature drifts, and the excitation changes in strength, place and colour.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pilehit.engine.labels import Label
from pilehit.engine.strikes import Hit, Strike

RATE_HZ = 100.0
MODES_HZ = np.array([3.9, 5.0, 9.8, 10.3, 12.7, 13.5, 17.5, 19.3])
DAMPING = np.array([0.009, 0.017, 0.015, 0.013, 0.025, 0.03, 0.035, 0.025])
TEMPERATURE_SHIFT = 0.003  # of all frequencies together, from one recording to the next


@dataclass(frozen=True)
class Bridge:
    states: int = 17
    setups: int = 9
    records: int = 10  # per state and set-up
    seconds: int = 60
    channels: int = 5
    references: int = 2  # channels whose sensors stay where they are
    state_shift: float = 0.012  # standard deviation of each mode's frequency over the states
    seed: int = 0

    def simulate(self) -> Iterator[tuple[Strike, Label]]:
        """Every state in every set-up, but for the last combination, which is missing."""
        random = np.random.default_rng(self.seed)
        shifts = random.normal(1, self.state_shift, (self.states, len(MODES_HZ)))
        bends = random.normal(0, 0.04, (self.states, len(MODES_HZ)))
        places = random.uniform(0.05, 0.95, (self.setups, self.channels))
        places[:, : self.references] = places[0, : self.references]
        phases = random.uniform(0, np.pi, (self.channels, len(MODES_HZ)))
        half_waves = np.pi * np.arange(1, len(MODES_HZ) + 1)
        for state, setup in list(np.ndindex(self.states, self.setups))[:-1]:
            label = Label(state=f"state {state + 1:02}", setup=f"set-up {setup + 1}")
            shapes = np.sin(np.outer(places[setup], half_waves) + phases + bends[state])
            modes_hz = MODES_HZ * shifts[state] * random.normal(1, TEMPERATURE_SHIFT)
            for record, samples in enumerate(self._recording(modes_hz, shapes, random)):
                hits = tuple(Hit(n, row, RATE_HZ) for n, row in enumerate(samples, 1))
                name = f"state{state + 1:02}-setup{setup + 1}-{record + 1:02}.wav"
                yield Strike(hits, name), label

    def _recording(
        self, modes_hz: np.ndarray, shapes: np.ndarray, random: np.random.Generator
    ) -> Iterator[np.ndarray]:
        """Consecutive records, channel × sample, that share their weather and their traffic."""
        count = int(self.seconds * RATE_HZ)
        frequencies_hz = np.fft.rfftfreq(count, 1 / RATE_HZ)
        ratios = frequencies_hz / modes_hz[:, None]
        accelerance = ratios**2 / (1 - ratios**2 + 2j * DAMPING[:, None] * ratios)
        strengths = random.lognormal(0, 0.3, len(MODES_HZ))
        for _ in range(self.records):
            gusts = np.interp(
                np.arange(count), np.linspace(0, count, 12), random.lognormal(0, 0.5, 12)
            )
            forces = np.fft.rfft(gusts * random.standard_normal((len(MODES_HZ), count)))
            forces *= (strengths * random.lognormal(0, 0.2, len(MODES_HZ)))[:, None]
            colour = (1 + frequencies_hz / 10) ** random.normal(-1, 0.4) * random.lognormal(0, 0.5)
            motion = shapes @ np.fft.irfft(accelerance * forces * colour, count)
            yield (1e-3 * random.normal(motion, 0.3)).astype(np.float32)
