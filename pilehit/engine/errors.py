"""The error that a user can act on."""


class UserError(Exception):
    """Bad input or a refused request. The message is one plain line that names the cause."""
