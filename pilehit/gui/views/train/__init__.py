"""Training a locator, and reading how good it is."""

from pilehit.gui.views.train.view import TrainView

__all__ = ["TrainView"]
