"""pilehit locate"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pilehit.cli.output import run_with_progress, warn
from pilehit.io.locating import KIND, locate, location_header, location_rows
from pilehit.io.session import Session
from pilehit.io.tables.writing import check_table_path, write_table


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", type=Path)
    parser.add_argument(
        "--model", metavar="SESSION", type=Path, help="the session that was trained"
    )
    parser.add_argument("-o", "--output", type=Path, required=True, help="a .csv or .xlsx table")


def run(arguments: Namespace) -> int:
    check_table_path(arguments.output)
    with (
        Session.open(arguments.session) as session,
        Session.open(arguments.model or arguments.session) as model,
    ):
        locations = run_with_progress(locate(session, model))
        rows = location_rows(session, locations)
        if (entry := model.current(KIND)) and model.is_stale(entry):
            warn(f"{model.path.name}: its labels have changed since it was trained")
    write_table(arguments.output, location_header(locations), (list(row.values()) for row in rows))
    print(f"{len(rows)} strikes located, {sum(map(bool, locations.warnings))} with a warning")
    return 0
