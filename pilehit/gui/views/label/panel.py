"""The base of the panels that show something worked out from the selected strike."""

from typing import Any

from pilehit.engine.jobs import Job
from pilehit.gui.document import Document, Topic
from pilehit.gui.view import View
from pilehit.gui.widgets.fields import Choice, sensor_entries
from pilehit.gui.widgets.lanes import CLEAR, Lens
from pilehit.gui.workers import Worker


class StrikePanel(View):
    """Works beside the window, and only ever on the strike that was selected last."""

    watches = Topic.STRIKES | Topic.SETUP | Topic.ARRIVALS | Topic.SELECTION

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.session = document.session
        self.lens = CLEAR
        self.sensor: Choice | None = None  # for a panel that shows one sensor
        self._worker: Worker | None = None
        self._is_outdated = False

    def work(self, strike: int) -> Job[Any]:
        """Read what the widgets say here, and leave the rest to the job."""
        raise NotImplementedError

    def show_result(self, result: Any) -> None:
        """None stands for no strike, or one that could not be read."""
        raise NotImplementedError

    def offer_sensors(self) -> Choice:
        self.sensor = Choice("Sensor", self.invalidate)
        return self.sensor

    def set_lens(self, lens: Lens) -> None:
        self.lens = lens
        self.invalidate()

    def refresh(self, changed: Topic) -> None:
        if self.sensor and Topic.SETUP in changed:
            self.sensor.offer(sensor_entries(self.session.setup))
        self._is_outdated = True
        if self._worker:
            self._worker.cancel()
        else:
            self._start()

    def _start(self) -> None:
        self._worker = None
        if not self._is_outdated or self.document.is_closing:
            return
        self._is_outdated = False
        if self.document.current is None:
            self.show_result(None)
            return
        self._worker = self.document.run("", self.work(self.document.current), self._finished)
        self._worker.failed.connect(lambda _: self.show_result(None))
        self._worker.ended.connect(self._start)

    def _finished(self, result: Any) -> None:
        if not self._is_outdated:
            self.show_result(result)
