"""The tabs of one open session."""

from importlib import import_module

from PySide6.QtWidgets import QTabWidget, QWidget

from pilehit.gui.document import Document, Topic
from pilehit.gui.view import View
from pilehit.gui.views import VIEWS
from pilehit.gui.widgets.basics import column, counted, holding, row, text_label


class Workspace(QTabWidget):
    def __init__(self, document: Document, first: str) -> None:
        super().__init__()
        self.document = document
        self._views: dict[str, View] = {}
        self.tabBar().setObjectName("views")
        for title in VIEWS:
            self.addTab(holding(column(margin=8)), title)
        self.summary = text_label(role="muted")
        self.simulated = text_label("Simulated data", "badge")
        self.read_only = text_label("Read-only", "badge")
        self.setCornerWidget(holding(row(self.simulated, self.read_only, self.summary, margin=7)))
        self.read_only.setVisible(not document.session.writable)
        self._summarise(Topic.ALL)
        document.changed.connect(self._summarise)
        document.view_requested.connect(self.show_view)
        self.show_view(first)
        self.currentChanged.connect(self._build)

    @property
    def title(self) -> str:
        return self.tabText(self.currentIndex())

    def show_view(self, title: str) -> View:
        self.setCurrentIndex(list(VIEWS).index(title))
        self._build()
        return self._views[title]

    def step(self, by: int) -> None:
        self.setCurrentIndex((self.currentIndex() + by) % self.count())

    def _build(self) -> None:
        if self.title not in self._views:
            module, name = VIEWS[self.title]
            view = getattr(import_module(f"pilehit.gui.views.{module}"), name)(self.document)
            self._views[self.title] = view
            page: QWidget = self.currentWidget()
            page.layout().addWidget(view)  # type: ignore[union-attr]
            view.show()

    def _summarise(self, changed: Topic) -> None:
        session = self.document.session
        if changed & (Topic.STRIKES | Topic.SETUP):
            self.simulated.setVisible(session.setup.simulated)
            saved = " · all saved" if session.writable else ""
            self.summary.setText(counted(len(session.labels), "strike") + saved)
