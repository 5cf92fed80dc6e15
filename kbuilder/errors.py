"""The error that users are meant to read."""


class KBuilderError(Exception):
    """A problem that the user can fix. The message is one line that says how."""
