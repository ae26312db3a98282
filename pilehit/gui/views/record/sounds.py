"""Sounds for someone who is looking at the pile, not at the screen."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication

from pilehit.gui.document import Document
from pilehit.gui.workers import call
from pilehit.io import audio

Notes = tuple[tuple[float, float], ...]

ACCEPTED: Notes = ((1320, 0.09),)
NEXT_POINT: Notes = ((880, 0.09), (1320, 0.09), (1760, 0.16))
REJECTED: Notes = ((220, 0.16), (0, 0.05), (165, 0.22))
ALARM: Notes = ((950, 0.15), (700, 0.15)) * 2


class Sounds(QObject):
    """One at a time. Of those that come meanwhile, the last is played next."""

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self.is_on = True
        self._playing: Notes | None = None
        self._next: Notes | None = None

    def play(self, notes: Notes) -> None:
        if self._playing:
            self._next = notes
        elif self.is_on and not self._document.is_closing:
            self._playing = notes
            worker = self._document.workers.start("", call(audio.play, notes))
            worker.failed.connect(self._beep)
            worker.ended.connect(self._go_on)

    def _beep(self) -> None:
        """Without an audio device there is one sound, so it is kept for bad news."""
        if self._playing in (REJECTED, ALARM):
            QApplication.beep()

    def _go_on(self) -> None:
        notes, self._playing, self._next = self._next, None, None
        if notes:
            self.play(notes)
