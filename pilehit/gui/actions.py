"""One table of commands feeds the menus, the keys and the list of shortcuts."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget


@dataclass(frozen=True)
class Command:
    place: str  # a menu, or the tab in which the keys work
    title: str
    keys: tuple[str, ...] = ()


MENUS = ("File", "Edit", "View", "Help")

COMMANDS = {
    "new": Command("File", "New session…", ("Ctrl+N",)),
    "open": Command("File", "Open…", ("Ctrl+O",)),
    "open_read_only": Command("File", "Open read-only…", ("Ctrl+Shift+O",)),
    "demo": Command("File", "Try the demo"),
    "import": Command("File", "Import recordings…", ("Ctrl+I",)),
    "import_folder": Command("File", "Import a folder…", ("Ctrl+Shift+I",)),
    "merge": Command("File", "Merge another session into this one…"),
    "verify": Command("File", "Check that the session is whole"),
    "close": Command("File", "Close session", ("Ctrl+W",)),
    "quit": Command("File", "Quit", ("Ctrl+Q",)),
    "undo": Command("Edit", "Undo", ("Ctrl+Z",)),
    "redo": Command("Edit", "Redo", ("Ctrl+Y", "Ctrl+Shift+Z")),
    "change_log": Command("Edit", "Change log", ("Ctrl+H",)),
    "next_view": Command("View", "Next tab", ("Ctrl+PgDown",)),
    "previous_view": Command("View", "Previous tab", ("Ctrl+PgUp",)),
    "dark": Command("View", "Dark colours", ("Ctrl+Shift+D",)),
    "train": Command("Train", "Train", ("Ctrl+T",)),
    "next_error": Command("Train", "Show the next largest error", ("N",)),
    "shortcuts": Command("Help", "Keyboard shortcuts", ("F1",)),
    "about": Command("Help", "About pilehit"),
}


def bind(widget: QWidget, name: str, slot: Callable[[], object]) -> QAction:
    """Make a command's keys call `slot` whenever `widget` is visible."""
    command = COMMANDS[name]
    action = QAction(command.title, widget)
    action.setObjectName(name)
    action.setShortcuts([QKeySequence(keys) for keys in command.keys])
    action.triggered.connect(lambda: slot())
    widget.addAction(action)
    return action
