"""pilehit locate"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pilehit.cli.output import run_with_progress, warn
from pilehit.io.locating import KIND, locate, write_locations
from pilehit.io.outputs import refuse_overwriting
from pilehit.io.session import Session
from pilehit.io.tables.writing import check_table_path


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
        refuse_overwriting(arguments.output, session, model)
        locations = run_with_progress(locate(session, model))
        write_locations(arguments.output, session, locations)
        if (entry := model.current(KIND)) and model.is_stale(entry):
            warn(f"{model.path.name}: its labels have changed since it was trained")
    warnings = locations.warnings
    print(f"{len(warnings)} strikes located, {sum(map(bool, warnings))} with a warning")
    return 0
