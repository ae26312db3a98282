"""A simulated laboratory beam: sensors listed in 3-D, labels in 1-D, most channels silent.

Its flaws are those of real breaks and ball drops. The first wave is weak and fades fastest, so far
sensors pick a later one. The slow wave disperses. Each sensor has its own gain, delay and
resonance, and sits a little off its listed place.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from pilehit.engine.dataset import Dataset
from pilehit.engine.labels import Label
from pilehit.engine.positions import Axis
from pilehit.engine.setup import Sensor, Setup
from pilehit.engine.strikes import Hit, Strike

WIDTH_M, DEPTH_M, SENSOR_DEPTH_M = 0.1, 0.2, 0.07  # the top is struck, and the sides listen
SHEAR_RATIO = 0.58
# Mirror images of the strike in the sides and the bottom, with each echo's strength.
IMAGES = ((0, 0, 1), (2, 0, -0.4), (-2, 0, -0.4), (4, 0, 0.2), (0, -2, -0.5), (2, -2, 0.3))


@dataclass(frozen=True)
class Beam:
    sensors: int = 32
    pitch_m: float = 0.125  # sensors alternate between the two sides
    rate_hz: float = 1e7
    samples: int = 3000
    speed_m_s: float = 6000.0
    resonance_hz: float = 2.5e5
    fading_m: float = 0.25  # over which a wave at the resonance falls to 1/e
    fast_share: float = 0.15  # of the slow wave's amplitude, 10 cm from the strike
    noise: float = 0.004  # over the slow wave's peak there
    heard_m: float = 0.25  # further sensors are silent
    silent_noise: float = 1.0  # what is left of their noise
    scattering: float = 0.3  # of each wave, into a tail that differs with every path
    aim_m: float = 7e-4
    mounting_m: float = 1e-3
    delay_s: float = 0.3e-6
    flaws: int = 0  # the seed of what stays the same from strike to strike

    def struck(self, positions_m: Iterable[float], seed: int = 0) -> Dataset:
        flaws, random = np.random.default_rng(self.flaws), np.random.default_rng([1, seed])
        steps = np.arange(self.sensors)
        across_m, down_m = WIDTH_M / 2 * (-1) ** steps, np.full(self.sensors, -SENSOR_DEPTH_M)
        listed_m = np.c_[0.1 + self.pitch_m * steps, across_m, down_m]
        places_m = listed_m + flaws.normal(0, self.mounting_m, listed_m.shape)
        responses = [self._response(flaws) for _ in steps]
        labels = [Label(position={"x": float(x_m)}) for x_m in positions_m]
        strikes = [self._strike(x.position["x"], places_m, responses, random) for x in labels]
        places = (dict(zip("xyz", place, strict=True)) for place in listed_m.tolist())
        sensors = tuple(Sensor(n + 1, position=place) for n, place in enumerate(places))
        return Dataset(Setup((Axis("x", "mm"),), sensors, simulated=True), strikes, labels)

    @property
    def _omega(self):
        return 2 * np.pi * np.fft.rfftfreq(4 * self.samples, 1 / self.rate_hz)

    def _response(self, flaws):
        """A damped resonance, scaled so that an impulse gives a peak of about its gain."""
        ratio = 1j * self._omega / (2 * np.pi * self.resonance_hz * flaws.lognormal(0, 0.1))
        response = ratio / (1 + ratio / 3 + ratio**2) / (1 + ratio / 2) ** 3
        response *= flaws.lognormal(0, 0.3) / np.abs(np.fft.irfft(response)).max()
        return response * np.exp(-1j * self._omega * flaws.normal(0, self.delay_s))

    def _strike(self, x_m, places_m, responses, random):
        landed_m = np.array([x_m, 0, 0]) + random.normal(0, self.aim_m, 3) * [1, 1, 0]
        start_s = random.uniform(0.13, 0.23) * self.samples / self.rate_hz
        contact_s = random.lognormal(0, 0.15) * 0.1 / self.resonance_hz
        blow = random.lognormal(0, 0.3) * np.exp(-1j * self._omega * start_s)
        blow /= (1 + 1j * self._omega * contact_s) ** 2
        waves = random.normal(0, self.noise, (self.sensors, self.samples)).astype(np.float32)
        heard = np.linalg.norm(places_m - landed_m, axis=1) < self.heard_m
        waves[~heard] *= self.silent_noise
        for n in np.flatnonzero(heard):
            spectrum = blow * responses[n] * self._travel(landed_m, places_m[n])
            spectrum *= self._tail(random) * random.lognormal(0, 0.15)
            waves[n] += np.fft.irfft(spectrum)[: self.samples]
        return Strike(tuple(Hit(n + 1, wave, self.rate_hz) for n, wave in enumerate(waves)))

    def _tail(self, random):
        cycles = np.arange(4 * self.samples) / self.rate_hz * self.resonance_hz
        tail = random.normal(size=cycles.size) * np.exp(-cycles / 6) * -np.expm1(-cycles)
        return 1 + self.scattering * np.fft.rfft(tail) / np.linalg.norm(tail)

    def _travel(self, landed_m, place_m):
        tone = self._omega / (2 * np.pi * self.resonance_hz)
        fast = self._omega / self.speed_m_s
        slow = fast / SHEAR_RATIO * (1 + (0.02 / (tone + 1e-9)) ** 2) ** 0.25  # flexural when low
        total = 0
        for across, down, echo in IMAGES:
            image_m = landed_m + np.array([0, across * WIDTH_M / 2, down * DEPTH_M])
            path_m = np.linalg.norm(place_m - image_m)
            share = self.fast_share * 0.1 / path_m
            waves = share * np.exp(-1j * fast * path_m) + np.exp(-1j * slow * path_m)
            total += (
                echo * 0.1 / path_m * np.exp(-tone * (path_m - 0.1).clip(0) / self.fading_m) * waves
            )
        return total
