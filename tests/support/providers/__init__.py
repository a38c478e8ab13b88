"""A strict mock of four model APIs on loopback, which answers as a test's `play` function says."""

from .exchange import Failure, Raw, Reply, Request
from .server import KEY, KEY_ENV, MODELS, Provider

__all__ = ["KEY", "KEY_ENV", "MODELS", "Failure", "Provider", "Raw", "Reply", "Request"]
