"""Errors that a user can act on. Pages and commands show their text and no traceback."""


class CorefdeskError(Exception):
    """The base of every expected failure. The message names the cause and, where there is one, the remedy."""


class InputError(CorefdeskError):
    """A file, a setting or a value is wrong."""


class SetupError(CorefdeskError):
    """Something that must be installed or downloaded is missing."""


class NotAllowedError(CorefdeskError):
    """The person asking lacks the right."""


class CancelledError(CorefdeskError):
    """Raised from a progress callback to stop long work."""
