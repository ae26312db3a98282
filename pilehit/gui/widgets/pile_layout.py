"""Where on the drawing a position lies, and which position lies under the mouse."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt

from pilehit.engine.labels import Label
from pilehit.engine.positions import Axis, Position
from pilehit.engine.setup import Setup
from pilehit.gui.widgets.places import axes_of

DEFAULT_LENGTH_M = 10.0
ALONG_PILE = ("height", "depth")
LANE_WIDTH, PILE_GAP, TICK_SPACING, THINNEST_PLAN = 54, 14, 46, 90
LEFT, TOP, RIGHT, BOTTOM = 50, 54, 58, 28  # margins for the ruler, the names and the sensors


@dataclass(frozen=True)
class Scale:
    axis: Axis
    low_m: float
    high_m: float
    low_px: float
    high_px: float

    def pixel(self, metres: float) -> float:
        share = (metres - self.low_m) / (self.high_m - self.low_m)
        return self.low_px + min(max(share, 0), 1) * (self.high_px - self.low_px)

    def shows(self, position: Position) -> bool:
        return self.low_m <= position.get(self.axis.name, math.nan) <= self.high_m

    def zoomed(self, pixel: float, factor: float) -> tuple[float, float]:
        """The ends of a stretch that is `factor` times as long, with `pixel` staying put."""
        pivot = self.metres(pixel)
        factor = min(
            max(factor, 0.01 / (self.high_m - self.low_m)), 1e5 / (self.high_m - self.low_m)
        )
        return pivot + (self.low_m - pivot) * factor, pivot + (self.high_m - pivot) * factor

    def metres(self, pixel: float) -> float:
        """The round number nearest to a pixel."""
        share = min(max((pixel - self.low_px) / (self.high_px - self.low_px), 0), 1)
        value = self.axis.from_metres(self.low_m + share * (self.high_m - self.low_m))
        step = self._round_step(3)
        return self.axis.to_metres(round(round(value / step) * step, 9))

    def ticks(self) -> list[tuple[float, str]]:
        step = self._round_step(TICK_SPACING)
        low, high = (self.axis.from_metres(end) / step for end in (self.low_m, self.high_m))
        values = [n * step for n in range(math.ceil(low - 1e-6), math.floor(high + 1e-6) + 1)]
        return [(self.pixel(self.axis.to_metres(value)), f"{value:g}") for value in values]

    def _round_step(self, pixels: float) -> float:
        span = self.axis.from_metres(self.high_m - self.low_m)
        least = span * pixels / abs(self.high_px - self.low_px)
        power = 10.0 ** math.floor(math.log10(least))
        return next(power * digit for digit in (1, 2, 5, 10) if power * digit >= least)


class Layout:
    """One coordinate runs upright, with a lane for each pile and side. Two make a plan."""

    def __init__(
        self,
        setup: Setup,
        points: Sequence[Label],
        others: Sequence[Position],
        size: QRectF,
        zoom_m: tuple[float, float] | None,
    ) -> None:
        axes = axes_of(setup)
        upright = next((a for a in axes if a.name in ALONG_PILE), axes[min(1, len(axes) - 1)])
        level = next((axis for axis in axes if axis != upright), None)
        self.is_pile = level is None and upright.name in ALONG_PILE
        self.frame = size.adjusted(LEFT, TOP, -RIGHT, -BOTTOM)
        if level:
            self.frame.adjust(0, -20, RIGHT - 24, -18)
        struck = [point.position for point in points]
        positions = [*struck, *others, *(sensor.position for sensor in setup.sensors)]
        self.body_m = _extent(
            upright, struck, (0, setup.pile_height_m or 0) if self.is_pile else ()
        )
        reach = zoom_m or _extent(upright, positions, self.body_m if self.is_pile else ())
        across = _extent(level, positions, ()) if level else reach
        if level:
            self._keep_proportions((across[1] - across[0]) / (reach[1] - reach[0]))
        ends = self.frame.bottom(), self.frame.top()
        self.upright = Scale(upright, *reach, *(ends[::-1] if upright.name == "depth" else ends))
        self.level = Scale(level, *across, self.frame.left(), self.frame.right()) if level else None
        self.lanes: dict[tuple[str, str], float] = {}  # pile and side -> the lane's middle
        self.lane_width = float(LANE_WIDTH)
        if not level:
            self._lay_lanes(sorted({(point.pile, point.side) for point in points}) or [("", "")])

    def _keep_proportions(self, width_per_height: float) -> None:
        """A plan is to scale, unless that would make it too thin to click in."""
        room = self.frame.size()
        size = QSizeF(width_per_height, 1).scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
        size = size.expandedTo(QSizeF(THINNEST_PLAN, THINNEST_PLAN)).boundedTo(room)
        self.frame = QRectF(self.frame.topLeft(), size)
        self.frame.translate((room.width() - size.width()) / 2, 0)

    def _lay_lanes(self, lanes: list[tuple[str, str]]) -> None:
        piles = list(dict.fromkeys(pile for pile, _ in lanes))
        gap = min(PILE_GAP, self.frame.width() / 3 / len(piles))
        gaps = gap * (len(piles) - 1)
        self.lane_width = min(LANE_WIDTH, (self.frame.width() - gaps - 8) / len(lanes))
        left = self.frame.center().x() - (self.lane_width * len(lanes) + gaps) / 2 + 4
        for number, lane in enumerate(lanes):
            self.lanes[lane] = left + (number + 0.5) * self.lane_width + gap * piles.index(lane[0])

    def bodies(self) -> dict[str, QRectF]:
        """The outline of each pile."""
        top, bottom = sorted(map(self.upright.pixel, self.body_m))
        outlines: dict[str, QRectF] = {}
        for (pile, _), middle in self.lanes.items():
            lane = QRectF(middle - self.lane_width / 2, top, self.lane_width, bottom - top)
            outlines[pile] = outlines.get(pile, lane).united(lane)
        return outlines

    def spot(self, position: Position, pile: str = "", side: str = "") -> QPointF | None:
        """None for a position that is out of sight or lacks a drawn coordinate."""
        is_shown = self.upright.shows(position) and (not self.level or self.level.shows(position))
        return self.nearest_spot(position, pile, side) if is_shown else None

    def nearest_spot(self, position: Position, pile: str, side: str) -> QPointF:
        """What lies out of sight is put on the edge, and an unknown side midway."""
        y = self.upright.pixel(position[self.upright.axis.name])
        if self.level:
            return QPointF(self.level.pixel(position[self.level.axis.name]), y)
        if (pile, side) in self.lanes:
            return QPointF(self.lanes[pile, side], y)
        middles = [x for lane, x in self.lanes.items() if lane[0] == pile] or [*self.lanes.values()]
        return QPointF(sum(middles) / len(middles), y)

    def label_at(self, spot: QPointF) -> Label | None:
        if not self.frame.adjusted(-6, -8, 6, 8).contains(spot):
            return None
        position = {self.upright.axis.name: self.upright.metres(spot.y())}
        if self.level:
            return Label(position=position | {self.level.axis.name: self.level.metres(spot.x())})
        pile, side = min(self.lanes, key=lambda lane: abs(self.lanes[lane] - spot.x()))
        is_on_lane = abs(self.lanes[pile, side] - spot.x()) <= self.lane_width / 2
        return Label(pile=pile, side=side, position=position) if is_on_lane else None


def _extent(
    axis: Axis, positions: Iterable[Position], also: Iterable[float]
) -> tuple[float, float]:
    values = [*also, *(position.get(axis.name, math.nan) for position in positions)]
    values = [value for value in values if math.isfinite(value)] or [0.0]
    low, high = min(values), max(values)
    is_one_value = high - low <= 1e-9 * (1 + abs(low))
    return low, low + max(DEFAULT_LENGTH_M, abs(low)) if is_one_value else high
