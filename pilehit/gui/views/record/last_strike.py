"""The latest strike: its waveforms and, with a locator, its place on the pile."""

from collections import deque

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from pilehit.engine.locating.results import COVERAGE
from pilehit.gui.views.record.live import Located, Picture
from pilehit.gui.widgets.basics import clipped_label, column, text_label
from pilehit.gui.widgets.coordinates import in_words, position_of
from pilehit.gui.widgets.pile import PileDrawing, Prediction
from pilehit.gui.widgets.waveforms import Waveforms

SHOWN_PREDICTIONS = 10
CLICK = "Click the pile to strike or tap it. Shift+click is too hard, Ctrl+click too soft."


class LastStrike(QWidget):
    """The waveforms are not in its own layout: the view places them."""

    def __init__(self) -> None:
        super().__init__()
        self.index: int | None = None
        self.pile, self.waveforms = PileDrawing(), Waveforms()
        self.located, self.remark = clipped_label(role="heading"), text_label(wrap=True)
        self.remark.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.remark.setMinimumHeight(48)  # so that the pile stays still as the text changes
        self.predictions: deque[Prediction] = deque(maxlen=SHOWN_PREDICTIONS)
        self.waveforms.show_lanes([], "Each strike’s waveforms appear here.")
        self.setLayout(column((self.pile, 1), self.located, self.remark))
        self.setMinimumWidth(200)
        self.setMaximumWidth(340)

    def invite_clicks(self, is_practice: bool) -> None:
        self.pile.offers_places = is_practice
        self.located.clear()
        self.remark.setText(CLICK if is_practice else "")

    def show_picture(self, picture: Picture) -> None:
        self.index = picture.index
        self.waveforms.show_lanes(picture.lanes)
        self.pile.show_selection([picture.index])

    def show_location(self, located: Located) -> None:
        if found := located.found:
            rows = found.position_m[0], found.low_m[0], found.high_m[0]
            positions = (position_of(found.axes, values) for values in rows)
            self.predictions.append(Prediction(located.index, *positions))
            self.pile.show_predictions(list(self.predictions))
            middle, low, high = (in_words(found.axes, values) for values in rows)
            self.located.setText(f"Located at {middle}")
            self.remark.setText(f"{COVERAGE:.0%} sure: {low} to {high}\n{found.warnings[0]}")
        else:
            self.located.setText("Not located")
            self.remark.setText(located.problem)
