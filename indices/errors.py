"""The one kind of error that is the caller's to fix."""


class InputError(ValueError):
    """Bad input. The message names the cause, and the command line prints it without a traceback."""
