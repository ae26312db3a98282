"""Tables of ready-made features."""

from pilehit.io.readers.recording import NotARecording, Reading, Record, Recording
from pilehit.io.tables.features import read_features
from pilehit.io.tables.labels import label_columns
from pilehit.io.tables.reading import read_table
from pilehit.io.tables.table import Table

OTHER_KINDS = {
    "labels": "it holds labels only; give it as the label table (--labels)",
    "sensors": "it describes sensors; give it as the sensor table (--sensors)",
    "hits": "it has a row for each channel, not for each strike",
    "plan": "it is a plan, not a recording",
}


def read(recording: Recording) -> Reading:
    table = read_table(recording.path)
    if kind := other_kind(table):
        raise NotARecording(OTHER_KINDS[kind])
    rows = read_features(table)
    recording.axes = rows.axes
    yield from map(Record, rows.strikes, rows.labels)


def other_kind(table: Table) -> str | None:
    """Which of `OTHER_KINDS` a table is, if any."""
    rest = set(table.columns) - set(label_columns(table))
    keys = rest & {"file", "strike"}
    if "channel" in table:
        return "hits" if keys else "sensors"
    if "strikes" in table:
        return "plan"
    return "labels" if keys and keys == rest else None
