"""Which known state a structure is in."""

from pilehit.gui.views.diagnose.view import DiagnoseView

__all__ = ["DiagnoseView"]
