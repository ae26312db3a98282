"""What the user is told when something goes wrong."""

import logging
import platform
import traceback
from contextlib import suppress
from datetime import datetime

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox, QWidget

from pilehit import __version__
from pilehit.engine.errors import UserError
from pilehit.gui.settings import own_folder


def explanation(error: BaseException) -> str:
    """One plain line for a cause that the user can act on; empty for a fault of the program."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Close other programs and try again."
    return str(error) if isinstance(error, UserError) else ""


def show_unexpected(error: BaseException, parent: QWidget) -> None:
    """Log a fault and say so, in one dialog however often it recurs."""
    details = "".join(traceback.format_exception(error))
    logging.getLogger("pilehit").error(details)
    text = "Something went wrong inside pilehit. All that was saved is safe, and you can go on."
    version = f"pilehit {__version__} {platform.platform()}"
    with suppress(OSError), (own_folder() / "errors.log").open("a", encoding="utf-8") as log:
        log.write(f"{datetime.now():%Y-%m-%d %H:%M:%S} {version}\n{details}\n")
        text += f"\n\nIf it happens again, send this file to whoever maintains pilehit:\n{log.name}"
    if not parent.findChild(QMessageBox, "fault"):
        box = QMessageBox(QMessageBox.Icon.Warning, "pilehit", text, parent=parent)
        box.setObjectName("fault")
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setDetailedText(details)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setModal(False)
        box.show()
