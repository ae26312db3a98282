"""Progress and Cancel for each running job."""

from PySide6.QtWidgets import QProgressBar, QWidget

from pilehit.engine.jobs import Progress
from pilehit.gui.widgets.basics import button, clipped_label, column, row, text_label
from pilehit.gui.workers import Worker

STEPS = 1000


class JobBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._rows = column()
        self._rows.setSpacing(2)
        self.setLayout(self._rows)

    def add(self, worker: Worker) -> None:
        if worker.title:
            self._rows.addWidget(JobRow(worker))


class JobRow(QWidget):
    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self.message = clipped_label(role="muted")
        self.bar = QProgressBar()
        self.bar.setRange(0, 0)
        self.bar.setTextVisible(False)
        self.bar.setFixedSize(220, 8)
        self.cancel = button("Cancel", self._cancel)
        self.cancel.setStyleSheet("padding: 1px 12px")
        layout = row(text_label(worker.title), self.message, self.bar, self.cancel)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        worker.progressed.connect(self._show)
        worker.ended.connect(self.hide)
        worker.ended.connect(self.deleteLater)

    def _show(self, progress: Progress) -> None:
        self.message.setText(progress.message)
        self.bar.setMaximum(0 if progress.fraction is None else STEPS)
        self.bar.setValue(round(STEPS * (progress.fraction or 0)))

    def _cancel(self) -> None:
        self._worker.cancel()
        self.cancel.setText("Stopping…")
        self.cancel.setEnabled(False)
