"""Errors that a user can mend. Each message names the cause and, where there is one, the fix."""


class ScoutError(Exception):
    """The base of them all. The command line prints these without a traceback."""


class InputError(ScoutError, ValueError):
    """An argument, an action or a file is wrong."""


class MissingDataError(ScoutError, FileNotFoundError):
    """A file that a scene or a run needs is not there."""


class ProviderError(ScoutError, RuntimeError):
    """A model's provider failed. Raised in `act`, it leaves the episode to be resumed."""


class UnavailableError(ScoutError, RuntimeError):
    """This machine or installation cannot do what was asked."""
