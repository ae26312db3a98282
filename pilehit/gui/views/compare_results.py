"""A study's ranking, beside charts that follow the selected row."""

import math

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QSpinBox, QTabWidget, QWidget

from pilehit.engine.advice import FOR_COMPARING
from pilehit.engine.metrics import METRICS, correlation_strength
from pilehit.engine.study import conclusions
from pilehit.engine.study.results import Result, Study
from pilehit.gui.views.compare_plots import MetricChart, RunRegression, SensitivityChart
from pilehit.gui.widgets.basics import button, column, holding, row, text_label
from pilehit.gui.widgets.metric_table import MARK, MetricTable, marked
from pilehit.gui.widgets.table import Table
from pilehit.gui.widgets.table_model import Column


class StudyResults(QWidget):
    locator_requested = Signal(object)  # the locator's Options

    def __init__(self) -> None:
        super().__init__()
        self.study: Study | None = None
        self._ranked: list[Result] = []
        self._chosen = ""  # the name of the row that the user picked
        self.findings = text_label(role="heading", wrap=True)
        self.method = text_label(role="muted", wrap=True)
        self.ranking = Table("ranking")
        self.ranking.setSelectionMode(Table.SelectionMode.SingleSelection)
        self.ranking.rows_selected.connect(self._choose)
        self.repeat = QSpinBox(minimum=1, prefix="Repeat ")
        self.repeat.valueChanged.connect(self._draw)
        self.use_button = button("Use this run as the locator", self._request_locator)
        reason = text_label(f"{MARK} {FOR_COMPARING.text}", wrap=True)
        left = column(self.ranking, reason, row(self.repeat, self.use_button, None))
        halves = row(left, self._build_tabs())
        halves.setStretch(0, 1)
        halves.setStretch(1, 1)
        layout = column(self.findings, halves, self.method)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def _build_tabs(self) -> QTabWidget:
        self.metric_choice = QComboBox()
        self.metric_choice.setAccessibleName("Metric")
        for key in METRICS:
            self.metric_choice.addItem(marked(key, "", FOR_COMPARING), key)
        self.metric_choice.setCurrentIndex(self.metric_choice.findData(FOR_COMPARING.metrics[0]))
        self.metric_choice.currentIndexChanged.connect(self._draw)
        self.chart, self.regression = MetricChart(), RunRegression()
        self.scores, self.sensitivity = MetricTable(), SensitivityChart()
        self.matrix = Table("metric correlations")
        self.tabs = QTabWidget()
        for title, parts in {
            "Metric charts": (row(self.metric_choice, None), self.chart),
            "Regression": (self.regression,),
            "All metrics": (self.scores, None),
            "Sensitivity": (self.sensitivity,),
            "Correlations": (text_label(conclusions.METRICS_CAPTION, wrap=True), self.matrix),
        }.items():
            self.tabs.addTab(holding(column(*parts, margin=4)), title)
        self.tabs.currentChanged.connect(self._draw)
        return self.tabs

    @property
    def selected(self) -> Result:
        """The best result, until the user picks another."""
        return next((each for each in self._ranked if each.name == self._chosen), self._ranked[0])

    def show_study(self, study: Study, is_whole: bool = True) -> None:
        places = conclusions.ranking(study)
        self.study, self._ranked = study, [place.result for place in places]
        findings = conclusions.findings(study) if is_whole else ["Results so far", "…"]
        self.findings.setText("\n".join(findings))
        self.method.setText(conclusions.method(study))
        self.ranking.show_columns(_ranking_columns(places, study.unit), len(places))
        self.ranking.select_rows([self._ranked.index(self.selected)])
        self.repeat.setMaximum(study.options.repeats)
        self._draw()

    def _choose(self, rows: list[int]) -> None:
        self._chosen = self._ranked[rows[0]].name if rows else ""
        self._draw()

    def _draw(self) -> None:
        """Only the tab in front, which keeps each arriving result cheap."""
        study, page = self.study, self.tabs.currentWidget()
        if study is None:
            return
        result, repeat = self.selected, self.repeat.value() - 1
        if page.isAncestorOf(self.chart):
            self.chart.show_study(study, self.metric_choice.currentData())
        elif page.isAncestorOf(self.regression):
            self.regression.show_run(study, result, repeat)
        elif page.isAncestorOf(self.scores):
            one = {key: values[repeat] for key, values in result.scores.items()}
            both = {f"{result.name}, mean": result.means, f"Repeat {repeat + 1}": one}
            self.scores.show_advised(both, study.unit, FOR_COMPARING)
        elif page.isAncestorOf(self.sensitivity):
            self.sensitivity.show_study(study)
        else:
            header, *rows = conclusions.metrics_table(study)
            self.matrix.show_rows(header, rows)

    def _request_locator(self) -> None:
        if self.study:
            repeat = self.repeat.value() - 1
            self.locator_requested.emit(self.study.locator_options(self.selected, repeat))


def _ranking_columns(places: list[conclusions.Place], unit: str) -> list[Column]:
    results = [place.result for place in places]
    means = [result.means for result in results]
    spreads = [result.spread("mse") for result in results]
    return [
        Column("Trainer", lambda row: results[row].trainer),
        Column("Group", lambda row: results[row].group),
        Column("Verdict", lambda row: places[row].verdict),
        Column("Correlation", lambda row: correlation_strength(means[row]["r"])),
        _numbers(marked("mse", unit, FOR_COMPARING), [each["mse"] for each in means]),
        _numbers("± SD", spreads),
        _numbers(METRICS["mae"].heading(unit), [each["mae"] for each in means]),
    ]


def _numbers(title: str, values: list[float]) -> Column:
    """With as many decimals as give the smallest value three digits."""
    least = min((value for value in values if 0 < value < math.inf), default=1)
    decimals = min(max(2 - math.floor(math.log10(least)), 0), 6)
    return Column(title, values.__getitem__, f",.{decimals}f")
