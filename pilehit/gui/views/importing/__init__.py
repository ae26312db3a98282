"""The import dialog."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from pilehit.gui.document import Document
from pilehit.gui.views.importing.dialog import ImportDialog
from pilehit.io.readers.folders import natural_order


def import_recordings(document: Document, paths: Sequence[Path], parent: QWidget) -> None:
    """File managers hand over a selection in any order, so it is sorted by name."""
    document.soon(ImportDialog(document, sorted(paths, key=natural_order), parent).open)
