"""The Record tab, which takes one person with a hammer through the test."""

from pilehit.gui.views.record.view import RecordView

__all__ = ["RecordView"]
