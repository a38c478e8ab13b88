"""Which model plays, and how it is asked."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, InitVar, dataclass, field
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from scout_env.errors import InputError
from scout_env.extras import require_extra
from scout_env.redaction import secrets_in, without_secrets
from scout_env.task.rules import Rules
from scout_env.wrappers.chat.narrator import Narrator
from scout_env.wrappers.chat.options import ChatOptions, FilePath, Marks

if TYPE_CHECKING:
    from scout_env.agents.vlm.agent import VlmAgent

KEY_VARIABLES = {
    "openai": "OPENAI_API_KEY",
    "openai-chat": "OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "google": "GOOGLE_API_KEY",
}
EFFORTS = ("off", "minimal", "low", "medium", "high", "xhigh", "max")
MAX_TOKENS = 16_384  # What the official harness gives Anthropic's models.


@dataclass(frozen=True)
class VLM:
    """A model for `evaluate`, as `PROVIDER:ID`. `docs/models.md` explains each argument."""

    model: str
    _: KW_ONLY
    base_url: str | None = None
    api_key_env: str | None = None
    effort: str | None = None
    settings: Mapping[str, Any] = field(default_factory=dict, repr=False)
    cache: bool = True
    price: tuple[float, float] | None = None
    retries: int = 6
    timeout: float = 900.0
    prompt_file: InitVar[FilePath | None] = None
    tools_file: InitVar[FilePath | None] = None
    marks: InitVar[Marks] = "pixels"
    keep_images: InitVar[int | None] = None
    _chat: ChatOptions = field(init=False, repr=False)

    def __post_init__(self, *chat: Any) -> None:
        object.__setattr__(self, "_chat", ChatOptions.read(*chat))
        if self.provider not in KEY_VARIABLES or not self.model.partition(":")[2]:
            raise InputError(
                f"A model is PROVIDER:ID, not {self.model!r}. The providers are "
                f"{', '.join(KEY_VARIABLES)}. For other servers, use openai-chat with base_url."
            )
        if self.effort not in (None, *EFFORTS):
            raise InputError(f"effort is one of {', '.join(EFFORTS)}, not {self.effort!r}.")
        if not isinstance(self.settings, Mapping):
            raise InputError('settings must be an object, such as {"temperature": 0.2}.')
        if not (self.retries >= 0 and self.timeout > 0):
            raise InputError("retries must be 0 or more, and timeout above 0 seconds.")
        if self.price and (len(self.price) != 2 or not all(usd >= 0 for usd in self.price)):
            raise InputError("price is two numbers: USD for a million input and output tokens.")
        if self.base_url and not re.fullmatch(r"https?://[^@?\s]+", self.base_url):
            raise InputError(
                "base_url must begin with http:// or https://, and have no login or query, since "
                "it is recorded. Put a credential in api_key_env, or in extra_headers in settings."
            )
        require_extra("vlm", "pydantic_ai")
        os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")  # Or it looks for updates.
        from scout_env.agents.vlm.library import require_known_settings

        require_known_settings(self.provider, self.settings)

    @property
    def provider(self) -> str:
        return self.model.partition(":")[0]

    def agent(self, rules: Rules) -> "VlmAgent":
        from scout_env.agents.vlm.agent import VlmAgent

        return VlmAgent(self, Narrator(rules, self._chat))

    def has_price(self) -> bool:
        from scout_env.agents.vlm.library import is_priced

        return bool(self.price) or is_priced(self.model, self.base_url)

    def model_settings(self) -> dict[str, Any]:
        """As pydantic-ai takes them."""
        thinking = {"thinking": self.effort != "off" and self.effort} if self.effort else {}
        return {"max_tokens": MAX_TOKENS, "cache": self.cache, **thinking, **self.settings}

    def api_key(self) -> str | None:
        """None leaves it to the provider's usual variable."""
        if self.api_key_env and not os.environ.get(self.api_key_env, "").strip():
            # Its text is not shown: it may be the key itself, given by mistake.
            raise InputError("api_key_env must name an environment variable that is not empty.")
        key = os.environ.get(self.api_key_env or KEY_VARIABLES[self.provider])
        return key.strip() if key else None

    def secrets(self) -> list[str]:
        return [self.api_key() or "", *secrets_in(self.settings)]

    def describe(self, rules: Rules) -> dict[str, Any]:
        """The fields of `Run` that tell of the agent."""
        narrator, sent = Narrator(rules, self._chat), without_secrets(self.model_settings())
        del sent["cache"]
        deciding = {"model": self.model, "model_settings": sent, **narrator.deciding()}
        notes = {
            "base_url": self.base_url,
            **{name: getattr(self, name) for name in ("cache", "price", "retries", "timeout")},
            "pydantic_ai": version("pydantic-ai-slim"),
            **narrator.notes(),
        }
        return {
            "agent": f"{self.model} ({self.effort})" if self.effort else self.model,
            "privileged": False,
            "agent_settings": json.loads(json.dumps(deciding, default=str)),
            "notes": json.loads(json.dumps(notes)),
        }
