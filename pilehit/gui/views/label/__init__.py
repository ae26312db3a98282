"""The Label tab: label the strikes, and review what was recorded."""

from pilehit.gui.views.label.view import LabelView

__all__ = ["LabelView"]
