import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from pilehit.gui.widgets.adviser import AdviserDialog


@pytest.fixture
def adviser(qtbot):
    dialog = AdviserDialog()
    dialog.show()
    yield dialog
    dialog.accept()


@pytest.fixture
def click(qtbot, adviser):
    def click_(widget):
        qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=QPoint(8, widget.height() // 2))
        qtbot.waitUntil(lambda: not adviser.workers.running)

    return click_


def starred(adviser):
    model = adviser.metrics.table.model()
    rows = [(model.index(n, 0).data(), model.index(n, 1).data()) for n in range(model.rowCount())]
    return {title.removesuffix(" ★"): value for title, value in rows if "★" in title}


def test_the_star_follows_the_data_and_the_answers(adviser, click):
    QApplication.clipboard().setText("actual\tpredicted\n0\t2\n10\t30\n")
    click(adviser.paste_button)
    assert "1 zero" in adviser.source.text()
    assert starred(adviser) == {"MAE": "11"}
    assert "zeros" in adviser.metrics.reason.text()
    click(adviser.comparing)
    assert starred(adviser) == {"MSE": "202"}
    click(adviser.no)
    assert starred(adviser) == {"SMAPE, no zeros (%)": "100"}


def test_a_bad_table_replaces_the_last_ones_figures(adviser, click, answer, tmp_path):
    path = tmp_path / "values.csv"
    path.write_text("actual,predicted\n1,2\n3,3\n")
    answer("ask_open", path)
    click(adviser.open_button)
    assert list(starred(adviser)) == ["MAE", "SMAPE (%)"]
    path.write_text("actual,predicted\n1,two\n")
    click(adviser.open_button)
    assert "values.csv" in adviser.source.text()
    assert not adviser.metrics.isVisible()
