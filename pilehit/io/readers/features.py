"""Tables of ready-made features."""

from pilehit.io.readers.recording import NotARecording, Reading, Record, Recording
from pilehit.io.tables.features import read_features
from pilehit.io.tables.labels import label_columns
from pilehit.io.tables.reading import read_table
from pilehit.io.tables.table import Table


def read(recording: Recording) -> Reading:
    table = read_table(recording.path)
    _refuse_other_tables(table)
    rows = read_features(table)
    recording.axes = rows.axes
    yield from map(Record, rows.strikes, rows.labels)


def _refuse_other_tables(table: Table) -> None:
    if "channel" in table:
        raise NotARecording("it describes channels; give it as the sensor table (--sensors)")
    if "strikes" in table:
        raise NotARecording("it is a plan, not a recording")
    if set(table.columns) - set(label_columns(table)) in ({"file"}, {"strike"}, {"file", "strike"}):
        raise NotARecording("it holds labels only; give it as the label table (--labels)")
