"""The errors that a user can fix. Each message names the cause and, where there is one, the fix."""


class ScoutError(Exception):
    """The base class of scout-env's errors. The command line prints them without a traceback."""


class ScoutWarning(UserWarning):
    """A warning that something goes ahead, but not quite as it was asked for."""


class InputError(ScoutError, ValueError):
    """An argument, an action or a file is wrong."""


class TooLargeError(InputError):
    """A file is past a stated limit."""


class UnknownArgumentError(InputError, TypeError):
    """An env was given a keyword that it does not take.

    It is a `TypeError` too, because TorchRL retries without its own keywords only after one.
    """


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
    """A model's provider failed. If an agent's `act` raises it, the episode can be resumed."""


class UnavailableError(ScoutError, RuntimeError):
    """This machine or installation cannot do what was asked."""
