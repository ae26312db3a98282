"""Tables that a network can learn from: a row per hit, as in the paper, or a row per strike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pilehit.engine.arrays import Floats, Ints
from pilehit.engine.dataset import Dataset
from pilehit.engine.jobs import Job
from pilehit.engine.locating import averages
from pilehit.engine.locating.examples import gather
from pilehit.engine.locating.layout import sensor_columns
from pilehit.engine.locating.linear import inputs_of
from pilehit.engine.locating.measuring import PARAMETER_NAMES, Measurements
from pilehit.engine.positions import Axis

EVERY_CHANNEL = 0


@dataclass(frozen=True, eq=False)
class Rows:
    axes: tuple[Axis, ...]
    names: tuple[str, ...]  # of the columns, where they are hit parameters
    inputs: Floats  # NaN where undefined
    targets_m: Floats
    strikes: Ints  # indices in the session
    row_channels: Ints
    column_channels: Ints

    def of_channels(self, channels: Sequence[int]) -> "Rows":
        wanted = [EVERY_CHANNEL, *channels]
        rows, columns = np.isin(self.row_channels, wanted), np.isin(self.column_channels, wanted)
        return replace(
            self,
            inputs=self.inputs[rows][:, columns],
            targets_m=self.targets_m[rows],
            strikes=self.strikes[rows],
            row_channels=self.row_channels[rows],
            column_channels=self.column_channels[columns],
        )


def paper_rows(dataset: Dataset) -> Job[Rows]:
    examples = yield from gather(dataset)
    rows, sensors, inputs = hit_rows(examples.measured)
    channels = np.array(examples.layout.channels, int)[sensors]
    shared = np.full(len(PARAMETER_NAMES), EVERY_CHANNEL)
    targets_m, strikes = examples.positions_m[rows], examples.strikes[rows]
    return Rows(examples.axes, PARAMETER_NAMES, inputs, targets_m, strikes, channels, shared)


def strike_rows(dataset: Dataset) -> Job[Rows]:
    examples = yield from gather(dataset)
    layout, inputs = examples.layout, inputs_of(examples.measured)
    channels = np.resize(np.array(layout.channels, int), inputs.shape[1])
    if layout.features:
        channels[:] = EVERY_CHANNEL
        for column, (_, channel) in sensor_columns(layout.features).items():
            channels[column] = channel
    used = np.isfinite(inputs).any(axis=0)
    shared = np.full(len(examples), EVERY_CHANNEL)
    targets_m, strikes = examples.positions_m, examples.strikes
    return Rows(examples.axes, (), inputs[:, used], targets_m, strikes, shared, channels[used])


def hit_rows(measured: Measurements) -> tuple[Ints, Ints, Floats]:
    """The strike, the sensor and the parameters of each hit that has any."""
    strikes, sensors = np.nonzero(np.isfinite(measured.parameters).any(axis=1))
    return strikes, sensors, measured.parameters[strikes, :, sensors]


def best_input(inputs: Floats, targets_m: Floats) -> int:
    """The column that correlates best with the position."""
    centred = np.nan_to_num(inputs - averages.mean(inputs))
    lengths = np.linalg.norm(centred, axis=0)
    shared = np.linalg.norm(centred.T @ (targets_m - targets_m.mean(axis=0)), axis=1)
    return int(np.argmax(shared / np.where(lengths > 0, lengths, np.inf)))
