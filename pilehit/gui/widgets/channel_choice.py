"""A button with a menu for choosing sensors, by group or one by one."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QMenu, QPushButton

from pilehit.engine.setup import ALL_SENSORS, Setup

MOST_LISTED = 8  # channel numbers on the button


class ChannelChoice(QPushButton):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.channels: tuple[int, ...] = ()  # none named means all
        self._setup = Setup()
        self._menu = TickMenu(self)
        self._menu.aboutToShow.connect(self._fill)
        self.setMenu(self._menu)
        self.setMinimumWidth(190)

    def offer(self, setup: Setup) -> None:
        self._setup = setup
        self.choose(self.channels)

    def choose(self, channels: tuple[int, ...]) -> None:
        known = set(self._setup.groups[ALL_SENSORS])
        self.channels = () if known <= set(channels) else tuple(sorted(known & set(channels)))
        listed = "Channels " + ", ".join(map(str, self.channels))
        is_short = len(self.channels) <= MOST_LISTED
        text = listed if is_short else f"{len(self.channels)} channels"
        self.setText(text if self.channels else "All sensors")
        self.changed.emit()

    def _fill(self) -> None:
        self._menu.clear()
        for name, channels in self._setup.groups.items():
            title = "All sensors" if name == ALL_SENSORS else f"Group: {name}"
            self._menu.addAction(title.replace("&", "&&"), partial(self.choose, channels))
        self._menu.addSeparator()
        for sensor in self._setup.sensors:
            title = sensor.title.replace("&", "&&")
            action = self._menu.addAction(title, partial(self._toggle, sensor.channel))
            action.setCheckable(True)
            action.setChecked(sensor.channel in self.channels)

    def _toggle(self, channel: int) -> None:
        self.choose(tuple({channel} ^ set(self.channels)))


class TickMenu(QMenu):
    """Stays open while items are ticked."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        action = self.actionAt(event.position().toPoint())
        if action and action.isCheckable():
            action.trigger()
        else:
            super().mouseReleaseEvent(event)
