"""The Set up tab: the test, the pile, the sensors and the plan."""

from pilehit.gui.views.setup.view import SetupView

__all__ = ["SetupView"]
