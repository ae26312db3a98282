"""The main window: menus, the start screen or a session's tabs, and the status bar."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QIcon
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QStackedWidget

from pilehit.gui import settings, theme
from pilehit.gui.actions import COMMANDS, MENUS, bind
from pilehit.gui.document import Document
from pilehit.gui.errors import explanation, show_unexpected
from pilehit.gui.files import Files
from pilehit.gui.views.start import StartView
from pilehit.gui.widgets import dialogs
from pilehit.gui.widgets.banner import Banner
from pilehit.gui.widgets.basics import column, holding
from pilehit.gui.widgets.change_log import ChangeLog
from pilehit.gui.widgets.help import About, show_adviser, show_shortcuts
from pilehit.gui.widgets.job_bar import JobBar
from pilehit.gui.workers import Worker, Workers
from pilehit.gui.workspace import Workspace
from pilehit.io.session import Session

LAPTOP = QSize(1366, 768)
NEWS_MS = 12_000


class Window(QMainWindow):
    def __init__(self) -> None:
        is_dark = QGuiApplication.styleHints().colorScheme() is Qt.ColorScheme.Dark
        is_dark = bool(settings.settings().value("dark", is_dark, bool))
        super().__init__()
        theme.apply(theme.DARK if is_dark else theme.LIGHT, self)
        self.workspace: Workspace | None = None
        self.files = Files(self)
        self.workers = Workers(self)  # open sessions; a session's own jobs are its document's
        self.banner, self.jobs, self._pages = Banner(), JobBar(), QStackedWidget()
        self.workers.started.connect(self._watch)
        self.commands = {name: bind(self, name, slot) for name, slot in self._slots().items()}
        self.commands["dark"].setCheckable(True)
        self.commands["dark"].setChecked(is_dark)
        self._add_menus()
        self.start = StartView(self.trigger, self.files.open)
        self._pages.addWidget(self.start)
        layout = column(self.banner, self._pages)
        layout.setSpacing(0)
        self.setCentralWidget(holding(layout))
        self.statusBar().addPermanentWidget(self.jobs)
        self.statusBar().setSizeGripEnabled(False)
        self.setWindowIcon(QIcon(str(theme.RESOURCES / "icon.svg")))
        self.setAcceptDrops(True)
        self._update_commands()

    @property
    def document(self) -> Document | None:
        return self.workspace.document if self.workspace else None

    def trigger(self, command: str) -> None:
        self.commands[command].trigger()

    def show_session(self, session: Session, tab: str = "") -> Document:
        self.close_session()
        document = Document(session)
        document.said.connect(self._say)
        document.failed.connect(self.show_error)
        document.changed.connect(self._update_commands)
        document.history_changed.connect(self._update_commands)
        document.history_changed.connect(self.banner.hide)
        document.command_requested.connect(self.trigger)
        document.workers.started.connect(self._watch)
        last_tab, strike = settings.remembered_place(session.path)
        if strike < len(session.labels):
            document.select([strike])
        settings.remember_file(session.path)
        self._show_workspace(document, tab or last_tab or ("Label" if session.labels else "Set up"))
        return document

    def may_stop_jobs(self) -> bool:
        titles = self.document.workers.titles if self.document else []
        question = f"This is still running: {', '.join(titles)}. What it has saved is kept."
        return not titles or dialogs.confirm(self, question, "Stop it")

    def close_session(self) -> None:
        if self.workspace:
            if typing_in := self.focusWidget():
                typing_in.clearFocus()  # saves what is being typed
            document, tab = self.workspace.document, self.workspace.title
            settings.remember_place(document.session.path, tab, document.current or 0)
            self._pages.setCurrentWidget(self.start)
            document.close()
            self._drop_workspace()
            document.deleteLater()
        self.banner.hide()
        self.statusBar().clearMessage()
        self._update_commands()

    def show_error(self, error: BaseException) -> None:
        if message := explanation(error):
            self.banner.show_problem(message)
        else:
            show_unexpected(error, self)

    def _say(self, news: str) -> None:
        self.statusBar().showMessage(news, NEWS_MS)

    def _slots(self) -> dict[str, Callable[[], object]]:
        def in_session(act: Callable[[Workspace], None]) -> Callable[[], None]:
            return lambda: act(self.workspace) if self.workspace else None

        files = self.files
        return {
            "new": files.new,
            "open": files.choose,
            "open_read_only": lambda: files.choose(writable=False),
            "demo": files.demo,
            "import": files.choose_recordings,
            "import_folder": files.choose_folder,
            "export_labels": files.export_labels,
            "export_hits": files.export_hits,
            "merge": files.merge,
            "verify": files.verify,
            "close": self._close_session_if_agreed,
            "quit": self.close,
            "undo": in_session(lambda tabs: tabs.document.undo()),
            "redo": in_session(lambda tabs: tabs.document.redo()),
            "change_log": in_session(lambda tabs: ChangeLog(tabs.document, tabs).open()),
            "next_view": in_session(lambda tabs: tabs.step(1)),
            "previous_view": in_session(lambda tabs: tabs.step(-1)),
            "dark": self._switch_colours,
            "shortcuts": lambda: show_shortcuts(self),
            "adviser": lambda: show_adviser(self),
            "about": lambda: About(self, self.workers).open(),
        }

    def _add_menus(self) -> None:
        menus = {title: self.menuBar().addMenu(f"&{title}") for title in MENUS}
        for name, action in self.commands.items():
            menus[COMMANDS[name].place].addAction(action)
        self._recent = QMenu("Open recent", self)
        self._recent.aboutToShow.connect(self._list_recent)
        menus["File"].insertMenu(self.commands["demo"], self._recent)
        for name in ("import", "export_labels", "merge", "close", "change_log", "dark"):
            menus[COMMANDS[name].place].insertSeparator(self.commands[name])

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in settings.recent_files():
            action = self._recent.addAction(str(path).replace("&", "&&"))
            action.triggered.connect(lambda _=False, path=path: self.files.open(path))

    def _watch(self, worker: Worker) -> None:
        if worker.title:
            self.jobs.add(worker)
            worker.ended.connect(self._update_commands)
            self._update_commands()

    def _update_commands(self) -> None:
        document, commands = self.document, self.commands
        for name in (
            "export_labels",
            "export_hits",
            "verify",
            "close",
            "change_log",
            "next_view",
            "previous_view",
        ):
            commands[name].setEnabled(bool(document))
        commands["merge"].setEnabled(bool(document and document.session.writable))
        commands["undo"].setEnabled(bool(document and document.history.done))
        commands["redo"].setEnabled(bool(document and document.history.undone))
        # New colours mean new views, and a running job reports to the old ones.
        commands["dark"].setEnabled(not (document and document.workers.titles))
        marks = " (simulated)" if document and document.session.setup.simulated else ""
        self.setWindowTitle(
            f"{document.session.path.name}{marks} – pilehit" if document else "pilehit"
        )

    def _close_session_if_agreed(self) -> None:
        if self.may_stop_jobs():
            self.close_session()

    def _switch_colours(self) -> None:
        is_dark = self.commands["dark"].isChecked()
        settings.settings().setValue("dark", is_dark)
        workspace = self.workspace
        place = (workspace.document, workspace.title) if workspace else None
        if workspace:
            workspace.document.stop_jobs()
            self._drop_workspace()
            # Else the old views would be given the new colours before they go.
            QApplication.sendPostedEvents(workspace, QEvent.Type.DeferredDelete)
        theme.apply(theme.DARK if is_dark else theme.LIGHT, self)
        if place:
            self._show_workspace(*place)

    def _show_workspace(self, document: Document, tab: str) -> None:
        self.workspace = Workspace(document, tab)
        self._pages.addWidget(self.workspace)
        self._pages.setCurrentWidget(self.workspace)
        self._update_commands()

    def _drop_workspace(self) -> None:
        if self.workspace:
            self._pages.removeWidget(self.workspace)
            self.workspace.deleteLater()
            self.workspace = None

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the source would delete them
        event.accept()
        # The file manager waits for this method, so the questions come afterwards.
        QTimer.singleShot(0, self, lambda: self.files.receive(paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        event.setAccepted(self.may_stop_jobs())
        if event.isAccepted():
            self.workers.stop()
            self.close_session()
