"""The Set up tab's layout."""

from PySide6.QtWidgets import QWidget

from pilehit.gui.document import Document, Topic
from pilehit.gui.view import View
from pilehit.gui.views.setup.description import Description
from pilehit.gui.views.setup.sensors import SensorTable
from pilehit.gui.widgets.basics import row
from pilehit.gui.widgets.lazy_tabs import LazyTabs
from pilehit.gui.widgets.pile import PileDrawing


class SetupView(View):
    watches = Topic.SETUP | Topic.LABELS

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.description, self.sensors = Description(document), SensorTable(document)
        self.tabs = LazyTabs(["Sensors", "Plan"], self._build)
        self.tabs.show_tab("Sensors")
        self.pile = PileDrawing()
        layout = row(self.description, self.tabs, self.pile)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def refresh(self, changed: Topic) -> None:
        self.pile.show_test(self.document.session.setup, self.document.session.labels)

    def _build(self, title: str) -> QWidget:
        if title == "Sensors":
            return self.sensors
        from pilehit.gui.widgets.plan_editor import PlanEditor

        return PlanEditor(self.document)
