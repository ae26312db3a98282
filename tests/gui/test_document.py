from dataclasses import replace

import pytest

from pilehit.engine.edits import Change
from pilehit.engine.labels import Label
from pilehit.engine.setup import Sensor
from pilehit.engine.strikes import Hit, Strike
from pilehit.gui.document import Document, Topic
from pilehit.gui.view import View
from pilehit.gui.workers import call
from pilehit.io.session import Session


@pytest.fixture
def document(small_session):
    document = Document(Session.open(small_session, writable=True))
    yield document
    document.close()


class Listener(View):
    watches = Topic.LABELS | Topic.STRIKES

    def __init__(self, document):
        super().__init__(document)
        self.heard = []

    def refresh(self, changed):
        self.heard.append(changed)


def test_undo_and_redo_bring_the_selection_back(document):
    before = document.session.labels
    document.select([3, 4])
    document.edit("Rename", Change({3: Label("X"), 4: Label("X")}))
    document.select([9])
    document.undo()
    assert (document.session.labels, document.selection) == (before, (3, 4))
    document.select([0])
    document.redo()
    assert (document.session.labels[4].point, document.selection) == ("X", (3, 4))


def test_undo_spares_what_an_import_has_since_added_to_the_set_up(document):
    session, original = document.session, document.session.setup
    renamed = (replace(original.sensors[0], name="Top"), *original.sensors[1:])
    document.edit("Describe", Change(setup=replace(original, project="Bridge", sensors=renamed)))
    imported = (replace(renamed[0], gain_db=20), *renamed[1:], Sensor(9, "New"))
    session.edit("Import", Change(setup=replace(session.setup, datum="cap", sensors=imported)))
    after_import = session.setup
    document.undo()
    first, *_, last = session.setup.sensors
    assert (session.setup.project, first.name) == ("", "S1")
    assert (session.setup.datum, first.gain_db, last.name) == ("cap", 20, "New")
    document.redo()
    assert session.setup == after_import


def test_a_new_edit_ends_what_could_be_redone(document):
    document.edit("First", Change({0: Label("X")}))
    document.undo()
    document.edit("Second", Change({0: Label("Y")}))
    document.redo()
    assert document.session.labels[0].point == "Y"


def test_an_edit_made_beside_the_window_keeps_its_place_in_the_history(document):
    document.edit_beside("Slow", lambda: Change({0: Label("slow")}))
    document.edit("Quick", Change({0: Label("quick")}))
    document.undo()
    assert document.session.labels[0].point == "slow"


def test_closing_finishes_an_edit_that_is_being_saved(document):
    document.edit_beside("Slow", lambda: Change({0: Label("slow")}))
    document.close()
    with Session.open(document.session.path) as session:
        assert session.labels[0].point == "slow"


def test_a_refused_edit_is_reported_and_leaves_nothing_to_undo(small_session, qtbot):
    document = Document(Session.open(small_session))
    with qtbot.waitSignal(document.failed) as failure:
        assert not document.edit("Rename", Change({0: Label("X")}))
    document.close()
    assert "read-only" in str(failure.args[0])
    assert document.history.done == []


def test_what_a_job_writes_is_announced_before_its_result(document):
    order = []
    document.changed.connect(order.append)
    job = call(document.session.add, [Strike((Hit(1, crossing_s=1.0),))])
    document.workers.wait(document.run("Adding", job, order.append))
    assert order == [Topic.STRIKES | Topic.LABELS, [10]]


def test_a_hidden_view_catches_up_once_and_only_on_what_it_watches(document, qtbot):
    view = Listener(document)
    qtbot.addWidget(view)
    view.show()
    view.hide()
    for name in "XY":
        document.edit("Rename", Change({0: Label(name)}))
    document.edit("Set up", Change(setup=replace(document.session.setup, datum="top")))
    assert view.heard == [Topic.ALL]
    view.show()
    assert view.heard == [Topic.ALL, Topic.LABELS]
