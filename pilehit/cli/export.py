"""pilehit export"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pilehit.cli.output import run_with_progress
from pilehit.engine.errors import UserError
from pilehit.io.exporting import export_hits, export_labels
from pilehit.io.session import Session


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", type=Path)
    parser.add_argument("--hits", type=Path, metavar="OUT", help="a row per hit (.csv or .xlsx)")
    parser.add_argument("--labels", type=Path, metavar="OUT", help="a row per strike")


def run(arguments: Namespace) -> int:
    if not (arguments.hits or arguments.labels):
        raise UserError("say what to export: --hits OUT, --labels OUT or both")
    with Session.open(arguments.session) as session:
        if arguments.labels:
            export_labels(session, arguments.labels)
        if arguments.hits:
            run_with_progress(export_hits(session, arguments.hits))
    return 0
