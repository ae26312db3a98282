"""pilehit diagnose"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pilehit.cli.output import run_with_progress
from pilehit.io.diagnosing import diagnose, write_diagnoses
from pilehit.io.outputs import refuse_overwriting
from pilehit.io.session import Session
from pilehit.io.tables.writing import check_table_path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", type=Path)
    parser.add_argument(
        "--model", metavar="SESSION", type=Path, help="use the diagnoser of another session"
    )
    parser.add_argument("-o", "--output", type=Path, required=True, help="a .csv or .xlsx table")


def run(arguments: Namespace) -> int:
    check_table_path(arguments.output)
    with (
        Session.open(arguments.session) as session,
        Session.open(arguments.model or arguments.session) as model_session,
    ):
        refuse_overwriting(arguments.output, session, model_session)
        diagnoses = run_with_progress(diagnose(session, model_session))
        write_diagnoses(arguments.output, session, diagnoses)
    unsure = sum(map(bool, diagnoses.warnings))
    print(f"{arguments.output}: {len(diagnoses.strikes):,} diagnosed, {unsure:,} unsure")
    return 0
