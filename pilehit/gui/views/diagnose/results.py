"""A run's scores, with the plots and the records behind the selected score."""

import numpy as np
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from pilehit.engine.diagnosis.results import Trial
from pilehit.engine.diagnosis.run import DiagnosisRun
from pilehit.gui.document import Document
from pilehit.gui.views.diagnose.confusion import ConfusionMatrix
from pilehit.gui.views.diagnose.plots import GapPlot, SpectraPlot
from pilehit.gui.views.diagnose.records import Records
from pilehit.gui.widgets.basics import clipped_label, column, holding, text_label
from pilehit.gui.widgets.table import Table

HOW_TO_READ = "Rows: labelled. Columns: diagnosed. Click a cell to list its records."


class Results(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._trials: list[Trial] = []
        self._shown = 0
        self._undrawn: DiagnosisRun | None = None
        self.method = clipped_label(role="muted")
        self.notes = text_label(role="warning", wrap=True)
        self.scores = Table("Scores")
        self.scores.setSelectionMode(Table.SelectionMode.SingleSelection)
        self.scores.rows_selected.connect(self._show_trial)
        self.matrix, self.spectra, self.gaps = ConfusionMatrix(), SpectraPlot(), GapPlot()
        self.matrix.cell_picked.connect(self._list_cell)
        self.records = Records(document)
        self.tabs = QTabWidget()
        self.tabs.addTab(
            holding(column(self.matrix, clipped_label(HOW_TO_READ, "muted"))), "Mix-ups"
        )
        self.tabs.addTab(self.spectra, "Mean spectra")
        self.tabs.addTab(self.gaps, "Gap per set-up")
        self.tabs.currentChanged.connect(self._draw_spectra)
        halves = QSplitter(childrenCollapsible=False)
        halves.addWidget(self.tabs)
        halves.addWidget(self.records)
        halves.setSizes([1000, 1000])
        layout = column(self.scores, self.method, self.notes)
        layout.addWidget(halves, 1)
        self.setLayout(layout)

    def show_run(self, run: DiagnosisRun) -> None:
        self._trials, self._undrawn = run.trials, run
        self.method.setText(run.method)
        self.notes.setText(" ".join(run.notes))
        self.notes.setVisible(bool(run.notes))
        header, *rows = run.table()
        self.scores.show_rows(header, rows)
        self.scores.fit_height()
        self.scores.select_rows([0])
        self._show_trial([0])
        self._draw_spectra()

    def _draw_spectra(self) -> None:
        """Only once they are looked at, as many states take a moment."""
        if self._undrawn and self.tabs.currentWidget() is self.spectra:
            self.spectra.show_run(self._undrawn)
            self._undrawn = None

    def _show_trial(self, selected: list[int]) -> None:
        self._shown = selected[0] if selected else self._shown
        trial = self._trials[self._shown]
        self.matrix.show_trial(trial)
        self.gaps.show_trial(trial)
        states = trial.diagnoses.states
        self.records.show_diagnoses(trial.diagnoses, [states[state] for state in trial.actual])

    def _list_cell(self, actual: int, diagnosed: int) -> None:
        trial = self._trials[self._shown]
        records = np.flatnonzero((trial.actual == actual) & (trial.diagnoses.best == diagnosed))
        self.records.show_only(records, self.matrix.cells.describe(actual, diagnosed))
        if len(records):
            self._document.select([trial.diagnoses.strikes[records[0]]])
