"""A plot of very many dots, among which the user selects by clicking or dragging a box."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPen

from pilehit.engine.arrays import Bools, Floats
from pilehit.gui.widgets.plot import Plot, polygon

REACH = 8  # pixels within which a click means a dot
FEW_DOTS = 3000  # so many are drawn round and large; more are drawn quickly


class SelectingBox(pg.ViewBox):
    boxed = Signal(QRectF)

    def showAxRect(self, area: QRectF, **_: object) -> None:
        self.boxed.emit(area.normalized())


class Scatter(Plot):
    """Dots that would cover each other are drawn once, so a frame's cost is bound by its size."""

    picked = Signal(object)  # an array of the dots' indices

    def __init__(self) -> None:
        self.box = SelectingBox(enableMenu=False)
        super().__init__(viewBox=self.box)
        self._xy: Floats = np.empty((0, 2))
        self._marked: Bools = np.empty(0, bool)
        self.box.setMouseMode(pg.ViewBox.RectMode)
        self.box.boxed.connect(self._pick_inside)
        self.box.sigRangeChanged.connect(lambda: self.viewport().update())
        self.scene().sigMouseClicked.connect(self._pick_nearest)

    def show_dots(self, x: Floats, y: Floats) -> None:
        """A dot with a missing value is left out."""
        self._xy = np.column_stack([x, y])
        self._marked = np.zeros(len(x), bool)
        self.show_all()

    def mark(self, marked: Bools) -> None:
        self._marked = marked
        self.viewport().update()

    def show_all(self) -> None:
        x, y = self._xy[np.isfinite(self._xy).all(axis=1)].T
        if len(x):
            self.box.setRange(xRange=(x.min(), x.max()), yRange=(y.min(), y.max()), padding=0.05)
        self.viewport().update()

    def pixels(self) -> Floats:
        """Where the dots are drawn."""
        (left, right), (bottom, top) = self.box.viewRange()
        frame = self.box.mapRectToScene(self.box.rect())
        scale = frame.width() / (right - left), frame.height() / (bottom - top)
        return (self._xy - (left, top)) * scale + (frame.left(), frame.top())

    def drawForeground(self, painter: QPainter, exposed: QRectF | QRect) -> None:
        frame, pixels = self.box.mapRectToScene(self.box.rect()), self.pixels()
        x, y = pixels.T
        seen = (
            (x >= frame.left()) & (x <= frame.right()) & (y >= frame.top()) & (y <= frame.bottom())
        )
        is_few = np.count_nonzero(seen) <= FEW_DOTS
        size = 6 if is_few else 3
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, bool(is_few))
        cap = Qt.PenCapStyle.RoundCap if is_few else Qt.PenCapStyle.SquareCap
        for chosen, pen in (
            (seen & ~self._marked, QPen(pg.mkBrush(self.colours.accent), size, c=cap)),
            (seen & self._marked, QPen(pg.mkBrush(self.colours.series[1]), size + 3)),
        ):
            painter.setPen(pen)
            painter.drawPoints(polygon(*_one_per_cell(pixels[chosen], 1 if is_few else size)))

    def _pick_inside(self, area: QRectF) -> None:
        low, high = area.topLeft().toTuple(), area.bottomRight().toTuple()
        self.picked.emit(np.flatnonzero(((self._xy >= low) & (self._xy <= high)).all(axis=1)))

    def _pick_nearest(self, click: Any) -> None:
        spot: QPointF = click.scenePos()
        distances = np.nan_to_num(np.hypot(*(self.pixels() - spot.toTuple()).T), nan=REACH)
        if click.button() is Qt.MouseButton.LeftButton and distances.min(initial=REACH) < REACH:
            self.picked.emit(np.array([distances.argmin()]))


def _one_per_cell(pixels: Floats, size: int) -> Floats:
    """The columns x and y."""
    cells = (pixels / size).astype(int)
    owners = np.full(cells.max(axis=0, initial=0) + 1, -1, np.int32)
    owners[cells[:, 0], cells[:, 1]] = np.arange(len(cells))
    return pixels[owners[owners >= 0]].T
