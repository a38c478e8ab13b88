"""Which model plays, and how it is asked."""

import json
import os
import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, InitVar, dataclass, field, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from scout_env.agents.vlm.harness.formats import FORMATS
from scout_env.agents.vlm.harness.narrator import HarnessNarrator
from scout_env.agents.vlm.harness.wording import TOOLS_FILE, Wording
from scout_env.chat.compact import narrator_for
from scout_env.chat.narrator import Narrator
from scout_env.chat.options import ChatOptions, FilePath, MarkScale, ToolFormat, UsersText
from scout_env.errors import InputError
from scout_env.extras import require_extra
from scout_env.redaction import secrets_in, without_secrets
from scout_env.task.rules import Rules

KEY_VARIABLES = {
    "openai": "OPENAI_API_KEY",
    "openai-chat": "OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "google": "GOOGLE_API_KEY",
}
_PROVIDER_HOSTS = {
    "openai": "api.openai.com",
    "openai-chat": "api.openai.com",
    "anthropic": "api.anthropic.com",
    "google": "generativelanguage.googleapis.com",
}
_ADDRESS_VARIABLES = {
    "openai": "OPENAI_BASE_URL",
    "openai-chat": "OPENAI_BASE_URL",
    "anthropic": "ANTHROPIC_BASE_URL",
    "google": "GOOGLE_GEMINI_BASE_URL",
}
NO_KEY = "no-key-given"
"""Sent where there is no key to send. Given None, an SDK would look up the provider's key."""
EFFORTS = ("off", "minimal", "low", "medium", "high", "xhigh", "max")
MAX_TOKENS = 16_384  # What the official harness gives Anthropic's models.
_LOGIN_OR_QUERY = re.compile(r"(?<=//)[^/]*@|\?.*")
_HARNESS_EFFORT = "high"
_HARNESS_SETTINGS = ("max_tokens", "extra_body", "extra_headers")


@dataclass(frozen=True)
class ModelOptions:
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
    harness: FilePath | None = None
    prompt_file: InitVar[FilePath | None] = None
    tools_file: InitVar[FilePath | None] = None
    marks: InitVar[MarkScale] = "pixels"
    keep_images: InitVar[int | None] = None
    tool_format: InitVar[ToolFormat | None] = None
    compact: InitVar[bool] = False
    _chat: ChatOptions = field(init=False, repr=False)
    _wording: Wording | None = field(default=None, init=False, repr=False)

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
        if self.harness is not None:
            self._read_harness(Path(self.harness).expanduser())
        require_extra("vlm", "pydantic_ai")
        os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")  # Or it looks for updates.
        from scout_env.agents.vlm.library import require_known_settings

        require_known_settings(self.provider, self.settings)

    @property
    def provider(self) -> str:
        return self.model.partition(":")[0]

    @property
    def format_is_unsaid(self) -> bool:
        return self._chat.tool_format is None

    @property
    def address(self) -> str | None:
        """`base_url`, or else the address in the SDK's own environment variable."""
        return self.base_url or os.environ.get(_ADDRESS_VARIABLES[self.provider]) or None

    @property
    def is_elsewhere(self) -> bool:
        """Whether requests go to any other address than the provider's own, over HTTPS."""
        if not self.address:
            return False
        return urlsplit(self.address)[:2] != ("https", _PROVIDER_HOSTS[self.provider])

    def has_price(self) -> bool:
        from scout_env.agents.vlm.library import is_priced

        return bool(self.price) or is_priced(self.model, self.address, self.is_elsewhere)

    def model_settings(self) -> dict[str, Any]:
        """As pydantic-ai takes them."""
        if self._wording:  # Its body is not sent. With no cap, it would expect a stream.
            return {
                "max_tokens": MAX_TOKENS,
                "extra_headers": self.settings.get("extra_headers", {}),
            }
        thinking = {"thinking": self.effort != "off" and self.effort} if self.effort else {}
        return {"max_tokens": MAX_TOKENS, "cache": self.cache, **thinking, **self.settings}

    def harness_settings(self) -> dict[str, Any]:
        """With `harness`: a request's fields, less the conversation."""
        api, name = FORMATS[self.provider], self.model.partition(":")[2]
        max_tokens = self.settings.get("max_tokens") or api.max_tokens
        fields = api.settings(name, self.effort or _HARNESS_EFFORT, max_tokens)
        return _merged(fields, self.settings.get("extra_body", {}))

    def api_key(self) -> str | None:
        """None leaves it to the provider's usual variable, which no other server is sent."""
        # An address in the SDK's variable goes with the SDK's key: the user has set both.
        if self.base_url and self.is_elsewhere and not self.api_key_env:
            return NO_KEY
        if self.api_key_env and not os.environ.get(self.api_key_env, "").strip():
            # Its text is not shown: it may be the key itself, given by mistake.
            raise InputError("api_key_env must name an environment variable that is not empty.")
        key = os.environ.get(self.api_key_env or KEY_VARIABLES[self.provider])
        return key.strip() if key else None

    def secrets(self) -> list[str]:
        key = self.api_key()
        return ["" if key in (None, NO_KEY) else str(key), *secrets_in(self.settings)]

    def deciding(self, narrator: Narrator) -> dict[str, Any]:
        """For the run's record: the settings, as asked for, that a resumed run must keep."""
        asked = without_secrets(self.harness_settings() if self._wording else self.model_settings())
        asked.pop("cache", None)
        deciding = {"model": self.model, "model_settings": asked, "harness_sha256": None}
        return dict(json.loads(json.dumps(deciding | narrator.deciding(), default=str)))

    def notes(self, narrator: Narrator) -> dict[str, Any]:
        """For the run's record: the settings that may change when it is resumed."""
        notes = {
            "base_url": self.address and _LOGIN_OR_QUERY.sub("", self.address),
            "cache": self.cache and not self._wording,
            **{name: getattr(self, name) for name in ("price", "retries", "timeout")},
            "pydantic_ai": version("pydantic-ai-slim"),
            **narrator.notes(),
        }
        return dict(json.loads(json.dumps(notes)))

    def narrator(self, rules: Rules) -> Narrator:
        if self._wording:
            return HarnessNarrator(rules, self._chat, self._wording)
        return narrator_for(rules, self._chat)

    def _read_harness(self, folder: Path) -> None:
        if self._chat.prompt or self._chat.tools:
            raise InputError("harness brings the wording, so give no prompt_file or tools_file.")
        if self._chat.compact or self._chat.tool_format == "text":
            raise InputError("harness sends native tools and full results: no text, no compact.")
        if self.effort not in (None, *(efforts := FORMATS[self.provider].efforts)):
            raise InputError(
                f"With harness, effort on {self.provider} is one of {', '.join(efforts)}, not "
                f"{self.effort!r}."
            )
        others = self.settings.keys() - _HARNESS_SETTINGS
        if others or not isinstance(self.settings.get("extra_body", {}), Mapping):
            raise InputError(
                f"With harness, settings takes only {', '.join(_HARNESS_SETTINGS)}. Put other "
                "fields in the object extra_body, as the API spells them."
            )
        wording = Wording.read(folder, self.provider)
        prompt, tools = (
            UsersText("the harness's", wording.task),
            UsersText.read(folder / TOOLS_FILE),
        )
        chat = replace(self._chat, prompt=prompt, tools=tools)
        chat.users_tools()
        object.__setattr__(self, "_chat", chat)
        object.__setattr__(self, "_wording", wording)


def _merged(base: Mapping[str, Any], more: Mapping[str, Any]) -> dict[str, Any]:
    both = [k for k in more if isinstance(base.get(k), Mapping) and isinstance(more[k], Mapping)]
    return {**base, **more} | {key: _merged(base[key], more[key]) for key in both}
