"""The command line: argument parsing and printing only."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from pilehit import __version__
from pilehit.engine.errors import UserError

# Each is a module here with `add_arguments(parser)` and `run(arguments) -> exit status`. Only the
# one that is asked for is imported, which keeps every command's start quick.
COMMANDS = {
    "demo": ("demo", "write a simulated session of the paper's test"),
    "import": ("import_", "add recordings, labels and sensors to a session"),
    "record": ("record", "record strikes as they happen"),
    "info": ("info", "count what a session holds"),
    "verify": ("verify", "check that a session is whole"),
    "merge": ("merge", "add the strikes of other sessions to a session"),
    "export": ("export", "write hit parameters or labels as a table"),
    "train": ("train", "learn positions or states from the labelled strikes"),
    "locate": ("locate", "predict where each strike landed"),
    "diagnose": ("diagnose", "predict the state of each record"),
    "compare": ("compare", "compare trainers and sensor groups"),
    "metrics": ("metrics", "score a table of actual and predicted values"),
    "report": ("report", "write the report as PDF, HTML or xlsx"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Windows' code pages lack most letters
    words = list(sys.argv[1:] if argv is None else argv)
    if words and words[0] in COMMANDS:
        name = words.pop(0)
        module, summary = COMMANDS[name]
        parser = _Parser(prog=f"pilehit {name}", description=summary)
    else:
        module, parser = "window", _window_parser()
    command = import_module(f"pilehit.cli.{module}")
    command.add_arguments(parser)
    try:
        return command.run(parser.parse_args(words))
    except UserError as error:
        return _fail(str(error))
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _fail("there is not enough memory for this")
    except KeyboardInterrupt:
        return 130  # as shells report Ctrl+C


def _window_parser() -> _Parser:
    listing = "\n".join(f"  {name:10}{summary}" for name, (_, summary) in COMMANDS.items())
    parser = _Parser(
        prog="pilehit",
        description="Opens the window, or runs a command.",
        epilog=f"commands (see pilehit COMMAND --help):\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"pilehit {__version__}")
    return parser


def _fail(message: str) -> int:
    print("pilehit:", *message.splitlines(), file=sys.stderr)
    return 1
