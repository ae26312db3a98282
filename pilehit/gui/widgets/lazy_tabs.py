"""Tabs whose pages are built when they are first shown."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QTabWidget, QWidget

from pilehit.gui.widgets.basics import GAP, column, holding


class LazyTabs(QTabWidget):
    def __init__(
        self,
        titles: Sequence[str],
        build: Callable[[str], QWidget],
        first: str = "",
        margin: int = 0,
    ) -> None:
        super().__init__()
        self.built: dict[str, QWidget] = {}
        self._titles, self._build = list(titles), build
        self._frames = {title: column() for title in titles}
        for title, frame in self._frames.items():
            frame.setContentsMargins(margin, GAP, margin, 0)
            self.addTab(holding(frame), title)
        self.setCurrentIndex(self._titles.index(first or titles[0]))
        self.currentChanged.connect(self._fill)

    @property
    def title(self) -> str:
        return self._titles[self.currentIndex()]

    def page(self, title: str) -> QWidget:
        """It stays hidden until its tab is shown."""
        if title not in self.built:
            self.built[title] = self._build(title)
            self.built[title].hide()
            self._frames[title].addWidget(self.built[title])
        return self.built[title]

    def show_tab(self, title: str) -> QWidget:
        self.setCurrentIndex(self._titles.index(title))
        self._fill()
        return self.built[title]

    def _fill(self) -> None:
        self.page(self.title).show()
