"""Failures that get one message and no traceback."""


class CourtsideError(Exception):
    """Something outside the program went wrong, such as a broker that vanished."""

    exit_status = 1


class UserError(CourtsideError):
    """Bad usage, configuration or input. The message names the cause and the cure."""

    exit_status = 2
