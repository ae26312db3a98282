"""Where each strike landed, and how far to trust that."""

from pilehit.gui.views.locate.view import LocateView

__all__ = ["LocateView"]
