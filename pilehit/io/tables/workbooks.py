"""The rows of an Excel or OpenDocument workbook."""

from pathlib import Path
from zipfile import BadZipFile, ZipFile, is_zipfile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from pilehit.engine import limits
from pilehit.engine.errors import UserError
from pilehit.io.tables.numbers import Cell
from pilehit.io.tables.rows import HEADER_WITHIN_ROWS, Row, header_merit, printable


def workbook_rows(path: Path) -> list[Row]:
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
        return max(map(header_merit, rows[:HEADER_WITHIN_ROWS]), default=(0, 0))

    return max(sheets, key=merit, default=[])


def _sheet_rows(sheet: CalamineSheet) -> list[Row]:
    def cell(value: object) -> Cell:
        if type(value) in (float, int):
            return float(value)  # type: ignore[arg-type]
        return value.value if isinstance(value, CellError) else printable(str(value)).strip()

    limits.TABLE_ROWS.check(sheet.total_height)
    limits.TABLE_CELLS.check(sheet.total_height * sheet.total_width)
    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [[cell(value) for value in row] for row in values]
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:  # a point or a side written once for several rows
            row[column : column + 1] = rows[top][column : column + 1]
    return rows
