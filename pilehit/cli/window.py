"""pilehit [FILE] [--screenshots FOLDER]"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pilehit.gui.platform import start_qt


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", type=Path, help="a session or a recording")
    parser.add_argument("--read-only", action="store_true", help="change nothing in the session")
    parser.add_argument(
        "--screenshots",
        type=Path,
        metavar="FOLDER",
        help="save each view as a PNG and exit; without a file, of the demo",
    )


def run(arguments: Namespace) -> int:
    if arguments.file:
        arguments.file.stat()  # a mistyped name is refused before any window opens
    start_qt(needs_screen=not arguments.screenshots)
    if arguments.screenshots:
        from pilehit.gui.screenshots import save_screenshots

        print(*save_screenshots(arguments.file, arguments.screenshots), sep="\n")
        return 0
    from pilehit.gui.app import run_window

    return run_window(arguments.file, writable=not arguments.read_only)
