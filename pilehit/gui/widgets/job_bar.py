"""Progress and Cancel for each running job."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QProgressBar, QWidget

from pilehit.engine.jobs import Progress
from pilehit.gui.widgets.basics import GAP, button, clipped_label, row
from pilehit.gui.workers import Worker

STEPS = 1000


class JobBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._rows = row()
        self._rows.setContentsMargins(0, 0, GAP, 0)
        self.setFixedHeight(self.fontMetrics().height() + 8)  # the views never jump for a job
        self.setLayout(self._rows)

    def add(self, worker: Worker) -> None:
        if worker.title:
            self._rows.addWidget(JobRow(worker))


class JobRow(QWidget):
    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self.message = clipped_label(worker.title)
        self.message.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.bar = QProgressBar(maximum=0, textVisible=False)
        self.bar.setFixedSize(150, 8)
        self.cancel = button("Cancel", self._cancel)
        self.cancel.setStyleSheet("padding: 1px 12px")
        self.setLayout(row((self.message, 1), self.bar, self.cancel))
        worker.progressed.connect(self._show)
        worker.ended.connect(self.hide)
        worker.ended.connect(self.deleteLater)

    def sizeHint(self) -> QSize:
        return QSize(640, super().sizeHint().height())

    def _show(self, progress: Progress) -> None:
        title, message = self._worker.title, progress.message
        repeats_title = message.startswith(title)
        self.message.setText(
            message if repeats_title else ": ".join(filter(None, (title, message)))
        )
        self.bar.setMaximum(0 if progress.fraction is None else STEPS)
        self.bar.setValue(round(STEPS * (progress.fraction or 0)))

    def _cancel(self) -> None:
        self._worker.cancel()
        self.cancel.setText("Stopping…")
        self.cancel.setEnabled(False)
