"""The Report tab: the pages as they will print, what the first one says, and saving."""

from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFormLayout, QFrame, QLineEdit, QStackedWidget

from pilehit.engine.edits import Change
from pilehit.engine.wording import counted
from pilehit.gui.document import Document, Topic
from pilehit.gui.report.drafting import Draft
from pilehit.gui.report.pages import write_pdf
from pilehit.gui.report.pictures import read_logo
from pilehit.gui.report.preview import Preview
from pilehit.gui.report.saving import writer_for
from pilehit.gui.view import View
from pilehit.gui.widgets import dialogs
from pilehit.gui.widgets.basics import EmptyState, button, card, column, row, text_label
from pilehit.gui.workers import call

FIELDS = {"project": "Project", "operator": "Operator", "date": "Date"}
FORMATS = {"PDF": "PDF (*.pdf)", "HTML": "Web page (*.html)", "Excel": "Excel workbook (*.xlsx)"}
IMAGES = "Images (*.png *.jpg *.jpeg *.bmp *.gif *.svg)"


class ReportView(View):
    watches = Topic.ALL & ~Topic.SELECTION

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._wanted: list[Path] = []  # asked for while the draft was out of date
        self.draft = Draft(document, self)
        self.draft.ready.connect(self._show_pages)
        self.draft.stopped.connect(self._offer_again)
        self.preview = Preview()
        self.again = button("Prepare it", partial(self.refresh, Topic.ALL), primary=True)
        self._waiting = EmptyState("", "", self.again)
        self._stack = QStackedWidget()
        self._stack.addWidget(self._waiting)
        self._stack.addWidget(self.preview)
        self.setLayout(row(column(self._cover_card(), self._save_card(), None), self._stack))

    def _cover_card(self) -> QFrame:
        self.fields = {name: QLineEdit(maxLength=300) for name in FIELDS}
        form = QFormLayout()
        for name, field in self.fields.items():
            field.editingFinished.connect(partial(self._take_field, name))
            form.addRow(FIELDS[name], field)
        self.fields["date"].setPlaceholderText(f"such as {date.today()}")
        self.choose_logo = button("Choose a logo…", self._choose_logo)
        self.remove_logo = button("Remove", partial(self._set_logo, b""))
        cover = card("On the first page", form, row(self.choose_logo, self.remove_logo))
        cover.setEnabled(self.document.session.writable)
        cover.setFixedWidth(290)
        return cover

    def _save_card(self) -> QFrame:
        self.length = text_label(role="muted")
        self.save = {
            name: button(f"Save as {name}…", partial(self._ask_to_save, kind), name == "PDF")
            for name, kind in FORMATS.items()
        }
        saving = card("Hand over", self.length, *self.save.values())
        saving.setFixedWidth(290)
        return saving

    def refresh(self, changed: Topic) -> None:
        setup = self.document.session.setup
        for name, field in self.fields.items():
            if not field.isModified():
                field.setText(getattr(setup, name))
                field.setCursorPosition(0)
        self.remove_logo.setEnabled(bool(setup.logo_png))
        self.length.setText("Bringing it up to date…")
        if changed != Topic.SETUP:
            self._wait("Preparing the report…", "Its pages will appear here.", is_stopped=False)
        self.draft.update(changed)

    def _wait(self, title: str, advice: str, is_stopped: bool) -> None:
        self._waiting.say(title, advice)
        self.again.setVisible(is_stopped)
        self._stack.setCurrentWidget(self._waiting)
        for save in self.save.values():
            save.setEnabled(not is_stopped)

    def _offer_again(self) -> None:
        self._wanted.clear()
        self.length.setText("No pages yet")
        self._wait("The report was not finished", "Prepare it to see and save it.", is_stopped=True)

    def _show_pages(self) -> None:
        assert self.draft.pages
        self.preview.show_pages(self.draft.pages)
        self._stack.setCurrentWidget(self.preview)
        self.length.setText(f"{counted(len(self.draft.pages), 'page')} of A4")
        self._save_wanted()

    def _take_field(self, name: str) -> None:
        field, setup = self.fields[name], self.document.session.setup
        field.setModified(False)
        if (text := field.text().strip()) != getattr(setup, name):
            changed = replace(setup, **{name: text})  # type: ignore[arg-type]
            self.document.edit(f"Change the {name}", Change(setup=changed))

    def _choose_logo(self) -> None:
        if path := dialogs.ask_open(self, "Choose a logo", IMAGES):
            self.document.run("", call(read_logo, path), self._set_logo)

    def _set_logo(self, png: bytes) -> None:
        setup = replace(self.document.session.setup, logo_png=png)
        self.document.edit("Change the logo" if png else "Remove the logo", Change(setup=setup))

    def _ask_to_save(self, kind: str) -> None:
        name = f"{self.document.session.path.stem} report"
        if path := dialogs.ask_save(self, "Save the report", name, kind):
            self._wanted.append(path)
            self._save_wanted()

    def _save_wanted(self) -> None:
        document = self.document
        while self._wanted and self.draft.pages:
            path = self._wanted.pop()
            with document.reporting():
                write, confirm = writer_for(path), partial(self._confirm, path)
                job = write(path, self.draft.pages.report, self.draft.pictures)
                document.run(f"Saving {path.name}", job, confirm, uses_qt=write is write_pdf)

    def _confirm(self, path: Path, _: None) -> None:
        self.document.said.emit(f"Saved {path.name}")
