"""The ways to look at what was recorded, each on its own tab."""

import math
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from pilehit.engine.edits import Arrival, Change
from pilehit.engine.errors import UserError
from pilehit.gui.document import Document, Topic
from pilehit.gui.view import View
from pilehit.gui.views.label.all_hits import AllHits
from pilehit.gui.views.label.comparisons import Repeats, Waterfall
from pilehit.gui.views.label.panel import StrikePanel
from pilehit.gui.views.label.parameters import Details, FeaturePanel, KeyParameters
from pilehit.gui.views.label.spectra import SpectrogramPanel, SpectrumPanel
from pilehit.gui.widgets.basics import clipped_label, column, holding, row, text_label
from pilehit.gui.widgets.fields import Field, number_text, typed_number
from pilehit.gui.widgets.lanes import FULL_BAND
from pilehit.gui.widgets.lazy_tabs import LazyTabs
from pilehit.gui.widgets.selected_waveforms import SelectedWaveforms

FILTERED: dict[str, Callable[[Document], StrikePanel]] = {
    "Spectrum": SpectrumPanel,
    "Spectrogram": SpectrogramPanel,
    "Repeats": Repeats,
    "Waterfall": Waterfall,
}
UNFILTERED: dict[str, Callable[[Document], View]] = {
    "Details": Details,
    "Features": FeaturePanel,
    "All hits": AllHits,
}
KEY = "Solid: arrival, drag to correct. Dashed: threshold."
TIP = "Wheel: zoom. Drag: pan. Click: set a cursor. Double click: show all."


class Review(View):
    watches = Topic.STRIKES

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.waveforms = SelectedWaveforms(document)
        self.parameters = KeyParameters(document)
        self.low = Field("Lowest frequency", lambda text: self._set_edge(0, text), "0")
        self.high = Field("Highest frequency", lambda text: self._set_edge(1, text), "highest")
        for field in (self.low, self.high):
            field.setFixedWidth(66)
        self._key = clipped_label(role="muted")
        self._key.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._key.setToolTip(TIP)
        words = [text_label(text, "muted") for text in ("Show only", "to", "Hz")]
        controls = row(words[0], self.low, words[1], self.high, words[2], self._key)
        controls.setStretchFactor(self._key, 1)
        self._band_row = holding(controls)
        self.tabs = LazyTabs(["Waveforms", *FILTERED, *UNFILTERED], self._build)
        self.tabs.currentChanged.connect(self._show_controls)
        self.setLayout(column(self.tabs, self._band_row))
        self.tabs.show_tab("Waveforms")
        self._show_controls()

    def refresh(self, changed: Topic) -> None:
        counts = self.document.session.hit_counts
        for number in range(self.tabs.count()):
            title = self.tabs.tabText(number)
            has_use = not counts.all() if title == "Features" else counts.any()
            self.tabs.setTabVisible(number, bool(has_use) or title == "All hits")
        if not counts.any():
            self.tabs.show_tab("Features")

    def reset_arrivals(self) -> None:
        strike, lanes = self.waveforms.strike, self.waveforms.plot.lanes
        channels = [lane.channel for lane in lanes if lane.is_corrected]
        if strike is not None and channels:
            change = Change(arrivals=tuple(Arrival(strike, channel, None) for channel in channels))
            self.document.edit(f"Pick the arrivals of strike {strike + 1} automatically", change)

    def _build(self, title: str) -> QWidget:
        if title in UNFILTERED:
            return UNFILTERED[title](self.document)
        if title in FILTERED:
            panel = FILTERED[title](self.document)
            panel.set_band(self.waveforms.band)
            return panel
        both = QSplitter(Qt.Orientation.Vertical, handleWidth=6)
        both.addWidget(self.waveforms)
        both.addWidget(self.parameters)
        both.setSizes([420, 160])
        both.setStretchFactor(0, 1)
        return both

    def _show_controls(self) -> None:
        self._band_row.setVisible(self.tabs.title not in UNFILTERED)
        self._key.setText(KEY if self.tabs.title == "Waveforms" else "")

    def _set_edge(self, edge: int, text: str) -> None:
        with self.document.reporting():
            band = list(self.waveforms.band)
            band[edge] = typed_number(text, "The frequency", low=0) or FULL_BAND[edge]
            low_hz, high_hz = band
            if low_hz >= high_hz:
                raise UserError("The first frequency must lie below the second")
            self.low.show_value(number_text(low_hz or None))
            self.high.show_value(number_text(None if math.isinf(high_hz) else high_hz))
            for panel in [self.waveforms, *self.tabs.built.values()]:
                if isinstance(panel, StrikePanel | SelectedWaveforms):
                    panel.set_band((low_hz, high_hz))
