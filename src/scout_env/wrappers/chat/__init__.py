"""An episode as a conversation, with no provider's library."""

from scout_env.wrappers.chat.wrapper import Chat

__all__ = ["Chat"]
