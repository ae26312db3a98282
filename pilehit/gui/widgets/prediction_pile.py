"""Predictions on the drawing of the pile, close up: centimetres vanish on a whole pile."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QWidget

from pilehit.engine.labels import Label
from pilehit.engine.setup import Setup
from pilehit.gui.widgets.basics import column
from pilehit.gui.widgets.pile import MOST_MARKS, PileDrawing, Prediction
from pilehit.gui.widgets.pile_layout import ALONG_PILE


class PredictionPile(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._setup = Setup()
        self._labels: Sequence[Label] = ()
        self._farthest_m = 0.0  # of the predictions, along the pile
        self.drawing = PileDrawing()
        self.whole = QCheckBox("Show the whole pile")
        self.whole.toggled.connect(self._draw)
        self.setLayout(column(self.drawing, self.whole))

    def show_test(self, setup: Setup, labels: Sequence[Label]) -> None:
        self._setup, self._labels = setup, labels
        self.whole.setVisible(setup.pile_height_m is not None)
        self._draw()

    def show_predictions(
        self, rows: Sequence[int], prediction: Callable[[int], Prediction]
    ) -> None:
        """Of very many rows, only as many are made as can be told apart."""
        shown = [*map(prediction, rows[:: len(rows) // MOST_MARKS + 1])]
        along_m = (each.position.get(name, 0) for each in shown for name in ALONG_PILE)
        self._farthest_m = max(along_m, default=0)
        self.drawing.show_predictions(shown)
        self._draw()

    def _draw(self) -> None:
        setup = self._setup
        if setup.pile_height_m is not None and not self.whole.isChecked():
            setup = replace(
                setup, pile_height_m=min(self._farthest_m, setup.pile_height_m), sensors=()
            )
        self.drawing.show_test(setup, self._labels)
