"""The one table reader: text, workbooks and pasted cells."""

import csv
import io
import locale
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest
from pathlib import Path
from statistics import median
from zipfile import BadZipFile, ZipFile, is_zipfile

import chardet
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from pilehit.engine import limits
from pilehit.engine.errors import UserError
from pilehit.io.tables.columns import column_name, is_known, is_unit
from pilehit.io.tables.numbers import Cell
from pilehit.io.tables.table import Table, as_text
from pilehit.io.tables.writing import unguard

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES)
# A few accents fit several one-byte code pages alike, so only this computer's rivals the Western.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "gb18030", locale.getencoding()),
)
USUAL_MARKS = {"\t": "", ";": ",", ",": ".", "|": "", " ": "."}  # by separator, likeliest first
HEADER_WITHIN_ROWS = 40
SUMMARY_WORDS = ("total", "totals", "sum", "mean", "average")
CODE_FENCE = re.compile(r"\A```.*|\n```\s*\Z")  # around a table copied from a chat or a wiki

Row = list[Cell]


def read_table(path: Path) -> Table:
    try:
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            text, rows, separator = "", _workbook_rows(path), ""
        else:
            rows, separator = _text_rows(text := read_text(path, limits.TABLE_ROWS))
    except OSError as error:
        raise UserError(f"{path.name}: {error.strerror or error}") from error
    except UserError as error:
        raise UserError(f"{path.name}: {error}") from error
    table = _table(path.name, rows, separator)
    widths = [len(rows[number - 1]) for number in table.row_numbers]
    is_short = widths[-1] < min(widths[:-1], default=0)
    return replace(table, is_cut=is_short and not text.endswith(("\n", "\r")))


def parse_table(text: str, name: str = "The pasted table") -> Table:
    try:
        limits.TABLE_BYTES.check(len(text))
        limits.TABLE_ROWS.check(max(map(text.count, "\r\n")))
        rows, separator = _text_rows(text)
    except UserError as error:
        raise UserError(f"{name}: {error}") from error
    return _table(name, rows, separator)


def read_text(path: Path, lines: limits.Limit) -> str:
    limits.TABLE_BYTES.check(path.stat().st_size)
    data = path.read_bytes()
    lines.check(max(map(data.count, b"\r\n")))
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)
    if found["encoding"] is None:
        raise UserError("this is not a text file")
    return data.decode(found["encoding"], errors="replace")


def _text_rows(text: str) -> tuple[list[Row], str]:
    """Split by the separator that brings out our headings; counting marks fails on 0,5;1,5."""
    text = CODE_FENCE.sub("", _printable(text))
    lines = list(io.StringIO(text, newline=""))
    head = lines[:HEADER_WITHIN_ROWS]
    limits.TABLE_COLUMNS.check(max((x.count(mark) + 1 for x in head for mark in ",;\t"), default=0))

    def merit(separator: str) -> tuple[bool, bool]:
        try:
            rows = [row for row in islice(_split(lines, separator), HEADER_WITHIN_ROWS) if any(row)]
        except UserError:
            return False, False
        known, width = max(map(_header_merit, rows), default=(0, 0))
        return known > 0 and width > 1, median([len(row) for row in rows] or [0]) > 1

    separator = max(USUAL_MARKS, key=merit)
    rows = list(_split([*lines, "\n"], separator))
    limits.TABLE_CELLS.check(len(rows) * max(map(len, rows)))
    if rows.pop():  # the added empty line went into a cell
        raise UserError(f"a quote in row {len(rows) + 1} is never closed")
    if "'" in text:
        rows = [[unguard(str(cell)) for cell in row] for row in rows]
    return rows, separator


def _printable(text: str) -> str:
    """Without the invisible differences that copying and fixed-width exports leave."""
    return text.replace("\N{NO-BREAK SPACE}", " ").replace("\0", "").lstrip("\ufeff")


def _split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            yield list(map(str.strip, row))
    except csv.Error as error:
        raise UserError(f"row {reader.line_num} cannot be read: {error}") from error


def _workbook_rows(path: Path) -> list[Row]:
    """The rows of the sheet that has the most of our headings."""
    limits.TABLE_BYTES.check(path.stat().st_size)
    try:
        if is_zipfile(path):
            with ZipFile(path) as archive:
                limits.TABLE_BYTES.check(sum(part.file_size for part in archive.infolist()))
        with CalamineWorkbook.from_path(path) as workbook:
            sheets = [
                _sheet_rows(workbook.get_sheet_by_name(name, load_merged_cells=True))
                for name in workbook.sheet_names
            ]
    except (CalamineError, BadZipFile) as error:
        raise UserError(f"this workbook cannot be read ({error})") from error

    def merit(rows: list[Row]) -> tuple[int, int]:
        return max(map(_header_merit, rows[:HEADER_WITHIN_ROWS]), default=(0, 0))

    return max(sheets, key=merit, default=[])


def _sheet_rows(sheet: CalamineSheet) -> list[Row]:
    def cell(value: object) -> Cell:
        if type(value) in (float, int):
            return float(value)  # type: ignore[arg-type]
        return value.value if isinstance(value, CellError) else _printable(str(value)).strip()

    limits.TABLE_ROWS.check(sheet.total_height)
    limits.TABLE_CELLS.check(sheet.total_height * sheet.total_width)
    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[cell(value) for value in row] for row in values]
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:  # a point or a side written once for several rows
            row[column : column + 1] = rows[top][column : column + 1]
    return rows


def _header_merit(row: Row) -> tuple[int, int]:
    """Title rows have fewer of our headings than the header has, or else fewer cells."""
    words = {cell for cell in row if isinstance(cell, str) and not cell[:2].strip("-").isdigit()}
    return sum(is_known(column_name(word)) for word in words), _width(row)


def _width(row: Row) -> int:
    return next((n for n in range(len(row), 0, -1) if row[n - 1] != ""), 0)


def _table(name: str, rows: Sequence[Row], separator: str) -> Table:
    filled = {number: row for number, row in enumerate(rows, 1) if _width(row)}
    if not filled:
        raise UserError(f"{name}: the table is empty")
    header_row = max(islice(filled, HEADER_WITHIN_ROWS), key=lambda n: _header_merit(filled[n]))
    header = filled[header_row]
    body = {number: row for number, row in filled.items() if number > header_row and row != header}
    headings = [as_text(cell) for cell in header]
    if body and _holds_units(header, units := body[min(body)]):
        del body[min(body)]
        headings = [_with_unit(*pair) for pair in zip_longest(headings, units, fillvalue="")]
    if body and _is_summary(body[max(body)]):
        del body[max(body)]
    if not body:
        raise UserError(f"{name}: there are no rows below the header in row {header_row}")
    _check_widths(name, header, body, separator)
    names = [column_name(heading) for heading in headings]
    cells = list(zip_longest(*body.values(), fillvalue=""))
    cells += [("",) * len(body)] * (len(names) - len(cells))
    columns: dict[str, Sequence[Cell]] = {n: c for n, c in zip(names, cells, strict=False) if n}
    repeated = {name for name, count in Counter(names).items() if count > 1}
    return Table(name, columns, list(body), header_row, USUAL_MARKS.get(separator, ""), repeated)


def _holds_units(header: Row, row: Row) -> bool:
    """A row of units under the header. The side `V` or the point `M` alone is not one."""
    units = [
        (column_name(as_text(heading)), as_text(cell))
        for heading, cell in zip(header, row, strict=False)
        if cell not in ("", "-")
    ]
    named = ("point", "pile", "side", "state", "setup")
    return bool(units) and all(is_unit(cell) and name not in named for name, cell in units)


def _with_unit(heading: str, unit: Cell) -> str:
    symbol = column_name(as_text(unit))
    is_needed = is_unit(symbol) and not column_name(heading).endswith(f"_{symbol}")
    return f"{heading} {unit}" if is_needed else heading


def _is_summary(row: Row) -> bool:
    first = next(cell for cell in row if cell != "")
    return as_text(first).casefold().rstrip(":") in SUMMARY_WORDS


def _check_widths(name: str, header: Row, body: dict[int, Row], separator: str) -> None:
    """A row with a cell too many has shifted its values into other columns."""
    usual = max(len(header), min(map(len, body.values())))
    for number, row in body.items():
        if _width(row) > len(header) or (separator == "," and len(row) > usual):
            raise UserError(
                f"{name}, row {number}: it has {len(row)} cells and the header {len(header)}; "
                f'put quotes around a value that contains "{separator}"'
            )
