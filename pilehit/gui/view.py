"""The base of every tab, and of every panel that follows the session."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from pilehit.gui.document import NOTHING, Document, Topic


class View(QWidget):
    """Refreshes only while it is visible. What it misses meanwhile comes when it is next shown."""

    watches = Topic.ALL

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self._missed = Topic.ALL
        document.changed.connect(self._notice)

    def refresh(self, changed: Topic) -> None:
        """Bring the view up to date. The first call has every topic."""
        raise NotImplementedError

    def invalidate(self) -> None:
        """Refresh everything, now or when next shown."""
        self._notice(Topic.ALL)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._notice(NOTHING)

    def _notice(self, changed: Topic) -> None:
        self._missed |= changed & self.watches
        if self._missed and self.isVisible():
            changed, self._missed = self._missed, NOTHING
            self.refresh(changed)
