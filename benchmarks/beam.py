"""A simulated laboratory beam: sensors listed in 3-D, labels in 1-D, most channels silent."""

from collections.abc import Iterable

import numpy as np

from pilehit.engine.dataset import Dataset
from pilehit.engine.labels import Label
from pilehit.engine.positions import Axis
from pilehit.engine.setup import Sensor, Setup
from pilehit.engine.strikes import Hit, Strike

RATE_HZ, SAMPLES = 1e7, 3000
FAST_M_S, SLOW_M_S = 6000.0, 3500.0
PITCH_M = 0.125  # sensors alternate between the two sides, below the struck top
HEARD_M = 0.4  # further sensors record only noise
NOISE, AIM_M, MOUNTING_M, DELAY_S = 0.006, 7e-4, 5e-4, 0.15e-6


def simulated_beam(positions_m: Iterable[float], sensors: int = 32, seed: int = 0) -> Dataset:
    """The seed varies the strikes. The beam's own flaws stay the same."""
    listed_m = np.array([(0.1 + PITCH_M * n, 0.05 * (-1) ** n, -0.07) for n in range(sensors)])
    flaws, random = np.random.default_rng(0), np.random.default_rng(seed + 1)
    places_m = listed_m + flaws.normal(0, MOUNTING_M, listed_m.shape)
    gains, delays_s = flaws.lognormal(0, 0.3, sensors), flaws.normal(0, DELAY_S, sensors)
    labels = [Label(position={"x": float(x_m)}) for x_m in positions_m]
    strikes = []
    for label in labels:
        landed_m = np.array([label.position["x"], 0, 0]) + random.normal(0, AIM_M, 3) * [1, 1, 0]
        start_s, force = random.uniform(40e-6, 70e-6), random.lognormal(0, 0.2)
        waves = random.normal(0, NOISE, (sensors, SAMPLES)).astype(np.float32)
        distances_m = np.linalg.norm(places_m - landed_m, axis=1)
        for n in np.flatnonzero(distances_m < HEARD_M):
            waves[n] += force * gains[n] * _wave(distances_m[n], start_s + delays_s[n], random)
        strikes.append(Strike(tuple(Hit(n + 1, wave, RATE_HZ) for n, wave in enumerate(waves))))
    places = (dict(zip("xyz", place, strict=True)) for place in listed_m.tolist())
    listed = tuple(Sensor(n + 1, position=place) for n, place in enumerate(places))
    return Dataset(Setup((Axis("x", "mm"),), listed, simulated=True), strikes, labels)


def _wave(distance_m: float, start_s: float, random: np.random.Generator) -> np.ndarray:
    """A weak fast wave, a strong slow one, and echoes that differ with every strike."""
    echoes_m = np.hypot(distance_m, random.uniform(0.15, 0.7, 8))
    travel_s = np.r_[distance_m / FAST_M_S, distance_m / SLOW_M_S, echoes_m / SLOW_M_S]
    sizes = np.r_[0.025 / distance_m, 1, random.normal(0, 0.3, echoes_m.size)] * 0.1 / distance_m
    cycles = 2e5 * np.maximum(np.arange(SAMPLES) / RATE_HZ - start_s - travel_s[:, None], 0)
    return sizes @ (np.sin(2 * np.pi * cycles) * -np.expm1(-9 * cycles**2) * np.exp(-cycles / 2))
