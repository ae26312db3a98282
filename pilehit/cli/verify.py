"""pilehit verify"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pilehit.cli.output import run_with_progress
from pilehit.io.session import Session


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", type=Path)


def run(arguments: Namespace) -> int:
    with Session.open(arguments.session) as session:
        run_with_progress(session.verify())
        print(f"{session.path.name} is whole: {len(session.labels)} strikes")
    return 0
