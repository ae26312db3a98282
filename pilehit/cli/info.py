"""pilehit info"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pilehit.cli.output import print_json, print_table
from pilehit.io.session import Session


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("session", type=Path)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(arguments: Namespace) -> int:
    with Session.open(arguments.session) as session:
        counts = {
            "strikes": len(session.labels),
            "hits": session.hit_count,
            "sensors": len(session.setup.sensors),
            "labelled": sum(label.is_labelled for label in session.labels),
            "excluded": sum(bool(label.excluded) for label in session.labels),
        }
        simulated = session.setup.simulated
    if arguments.json:
        print_json(counts | {"simulated": simulated})
    else:
        origin = [("data", "simulated")] if simulated else []
        print_table([*counts.items(), *origin])
    return 0
