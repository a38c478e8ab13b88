"""The options of a model: which one plays, at which address, and with which settings."""

import os
import re
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from scout_env.agents.vlm.harness.formats import FORMATS
from scout_env.agents.vlm.harness.wording import TOOLS_FILE, HarnessNarrator, Wording
from scout_env.chat.compact import narrator_for
from scout_env.chat.narrator import Narrator
from scout_env.chat.options import ChatOptions, FilePath, UsersText
from scout_env.errors import InputError
from scout_env.extras import require_extra
from scout_env.redaction import secrets_in
from scout_env.task.rules import Rules


class Api(NamedTuple):
    """A provider's environment variables and host, and the prefix of its pydantic-ai classes."""

    key_variable: str
    address_variable: str
    host: str
    class_prefix: str


APIS = {
    "openai": Api("OPENAI_API_KEY", "OPENAI_BASE_URL", "api.openai.com", "OpenAIResponses"),
    "openai-chat": Api("OPENAI_API_KEY", "OPENAI_BASE_URL", "api.openai.com", "OpenAIChat"),
    "anthropic": Api("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL", "api.anthropic.com", "Anthropic"),
    "google": Api(
        "GOOGLE_API_KEY", "GOOGLE_GEMINI_BASE_URL", "generativelanguage.googleapis.com", "Google"
    ),
}
NO_KEY = "no-key-given"
"""The key that is sent when there is none. Given None, an SDK would look up the provider's."""
EFFORTS = ("off", "minimal", "low", "medium", "high", "xhigh", "max")
MAX_TOKENS = 16_384  # What the official harness gives Anthropic's models.
_HARNESS_EFFORT = "high"
_HARNESS_SETTINGS = ("max_tokens", "extra_body", "extra_headers")


@dataclass
class ModelOptions(ChatOptions):
    """The checked arguments of `VLM`, which documents them."""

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
    _wording: Wording | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.provider not in APIS or not self.model.partition(":")[2]:
            raise InputError(
                f"A model is PROVIDER:ID, not {self.model!r}. The providers are "
                f"{', '.join(APIS)}. For other servers, use openai-chat with base_url."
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
        self._require_known_settings()

    @property
    def provider(self) -> str:
        """The part of `model` before the colon."""
        return self.model.partition(":")[0]

    @property
    def format_is_unsaid(self) -> bool:
        """Whether `tool_format` was left out, which makes calls in a reply's text an error."""
        return self.tool_format is None

    @property
    def address(self) -> str | None:
        """The server's address: `base_url`, or else the one in the SDK's environment variable."""
        return self.base_url or os.environ.get(APIS[self.provider].address_variable) or None

    @property
    def is_elsewhere(self) -> bool:
        """Whether requests go anywhere but to the provider's own host over HTTPS."""
        if not self.address:
            return False
        return urlsplit(self.address)[:2] != ("https", APIS[self.provider].host)

    def model_settings(self) -> dict[str, Any]:
        """Returns the settings in the form that pydantic-ai takes."""
        if self._wording:  # Its request's body is replaced. With no cap, it would expect a stream.
            headers = self.settings.get("extra_headers", {})
            return {"max_tokens": MAX_TOKENS, "extra_headers": headers}
        thinking = {"thinking": self.effort != "off" and self.effort} if self.effort else {}
        return {"max_tokens": MAX_TOKENS, "cache": self.cache, **thinking, **self.settings}

    def harness_settings(self) -> dict[str, Any]:
        """Returns the fields of the official harness's request, less the conversation."""
        api, name = FORMATS[self.provider], self.model.partition(":")[2]
        max_tokens = self.settings.get("max_tokens") or api.max_tokens
        fields = api.settings(name, self.effort or _HARNESS_EFFORT, max_tokens)
        return _merged(fields, self.settings.get("extra_body", {}))

    def api_key(self) -> str | None:
        """Returns the key to send, or None to leave it to the provider's SDK.

        A server at `base_url` never gets the provider's key, unless `api_key_env` names it.

        Raises:
            InputError: The variable that `api_key_env` names is not set, or is empty.
        """
        # An address in the SDK's variable goes with the SDK's key: the user has set both.
        if self.base_url and self.is_elsewhere and not self.api_key_env:
            return NO_KEY
        if self.api_key_env and not os.environ.get(self.api_key_env, "").strip():
            # Its text is not shown: it may be the key itself, given by mistake.
            raise InputError("api_key_env must name an environment variable that is not empty.")
        key = os.environ.get(self.api_key_env or APIS[self.provider].key_variable)
        return key.strip() if key else None

    def secrets(self) -> list[str]:
        """Returns the key and the credentials in `settings`, to hide them in error texts."""
        key = self.api_key()
        return ["" if key in (None, NO_KEY) else str(key), *secrets_in(self.settings)]

    def narrator(self, rules: Rules) -> Narrator:
        """Makes the narrator that words an episode for this model under these rules."""
        if self._wording:
            return HarnessNarrator(rules, self, self._wording)
        return narrator_for(rules, self)

    def _require_known_settings(self) -> None:
        """Refuses a setting that pydantic-ai would ignore, while the record would claim it."""
        module = import_module(f"pydantic_ai.models.{self.provider.removesuffix('-chat')}")
        kind = f"{APIS[self.provider].class_prefix}ModelSettings"
        if unknown := sorted(self.settings.keys() - getattr(module, kind).__annotations__, key=str):
            raise InputError(
                f"{unknown[0]!r} is not in pydantic-ai's {kind}. To send a field of the server's "
                "own, put it inside extra_body."
            )

    def _read_harness(self, folder: Path) -> None:
        if self.prompt or self.tools:
            raise InputError("harness brings the wording, so give no prompt_file or tools_file.")
        if self.compact or self.tool_format == "text":
            raise InputError('harness cannot be combined with tool_format="text" or compact.')
        efforts = FORMATS[self.provider].efforts
        if self.effort not in (None, *efforts):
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
        headers = self.settings.get("extra_headers", {})
        if not isinstance(headers, Mapping) or not all(
            isinstance(v, str) for v in headers.values()
        ):
            raise InputError("extra_headers must be an object whose values are strings.")
        self._wording = Wording.read(folder, self.provider)
        self.prompt = UsersText("the harness's", self._wording.task)
        self.tools = UsersText.read(folder / TOOLS_FILE)
        self.users_tools()


def _merged(base: Mapping[str, Any], more: Mapping[str, Any]) -> dict[str, Any]:
    both = [k for k in more if isinstance(base.get(k), Mapping) and isinstance(more[k], Mapping)]
    return {**base, **more} | {key: _merged(base[key], more[key]) for key in both}
