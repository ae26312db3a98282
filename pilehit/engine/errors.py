"""The error that a user can act on."""

from collections.abc import Iterator
from contextlib import contextmanager


class UserError(Exception):
    """Bad input or a refused request. The message is one plain line that names the cause."""


@contextmanager
def naming(file: str) -> Iterator[None]:
    """Put a file's name on the refusals of code that does not know it."""
    try:
        yield
    except UserError as error:
        if str(error).startswith(file):
            raise
        raise UserError(f"{file}: {error}") from error
