"""Errors that a user can mend. Each message names the cause and, where there is one, the fix."""


class ScoutError(Exception):
    """The base of them all. The command line prints these without a traceback."""


class ScoutWarning(UserWarning):
    """What was asked goes ahead, but not quite as asked."""


class InputError(ScoutError, ValueError):
    """An argument, an action or a file is wrong."""


class TooLargeError(InputError):
    """A file is past a stated limit."""


class UnknownArgumentError(InputError, TypeError):
    """TorchRL drops an argument of its own only for a `TypeError` in Python's own words."""


class MissingDataError(ScoutError, FileNotFoundError):
    """A file that a scene or a run needs is not there."""


class NoRoomError(ScoutError, OSError):
    """A disk is full, or a quota is spent. It has the system's `errno`, and a `filename`."""

    def __str__(self) -> str:
        return (
            f"{self.filename} cannot be written: {self.strerror}. Make room, and run the same "
            "command to resume. What was saved is kept."
        )


class ProviderError(ScoutError, RuntimeError):
    """A model's provider failed. Raised in `act`, it leaves the episode to be resumed."""


class UnavailableError(ScoutError, RuntimeError):
    """This machine or installation cannot do what was asked."""
