"""The rules that every API holds a history to. Each format feeds its parts in, in wire order."""

import base64
import string
from collections.abc import Sequence

BASE64 = (string.ascii_letters + string.digits + "+/").encode()


class RefusedError(Exception):
    """A request that the API would turn down. `kind` picks the format's status and error body."""

    def __init__(self, reason, kind="invalid"):
        super().__init__(reason)
        self.kind = kind


def require(condition, reason):
    if not condition:
        raise RefusedError(reason)


class Images(Sequence):
    """Decodes on access, so that a benchmark pays only for the images that it looks at."""

    def __init__(self):
        self.encoded = []

    def __len__(self):
        return len(self.encoded)

    def __getitem__(self, index):
        if isinstance(index, slice):
            return [base64.urlsafe_b64decode(data) for data in self.encoded[index]]
        # This decoder reads both alphabets.
        return base64.urlsafe_b64decode(self.encoded[index])


class History:
    def __init__(self):
        self.system = []
        self.texts = []
        self.images = Images()
        self.results = []
        self.tools = {}
        self.turn = 0
        self._called = set()
        self._waiting = []

    def tool(self, declaration):
        name = declaration["name"]
        require(not declaration.get("strict"), f"Tool '{name}' is marked strict.")
        require(name not in self.tools, f"Tool names must be unique: '{name}'.")
        self.tools[name] = declaration.get("description") or ""

    def instruct(self, text):
        self.settle("a system message")
        self.system.append(text)

    def text(self, text):
        self.settle("text")
        self.texts.append(text)

    def image(self, data, *, in_result=False, also=b""):
        if not in_result:
            self.settle("an image")
        # Deleting the alphabet checks as much as decoding does, in a fraction of the time.
        rest = data.encode().translate(None, BASE64 + also).decode()
        padded = rest in ("", "=", "==") and data.endswith(rest) and len(data) % 4 == 0
        require(data and padded, "Invalid image: the data is not valid base64.")
        self.images.encoded.append(data)

    def image_url(self, url, *, in_result=False):
        head, _, data = url.partition(",")
        inline = head.startswith("data:image/") and head.endswith(";base64")
        require(inline, "Invalid image: expected a base64 data URL with an image MIME type.")
        self.image(data, in_result=in_result)

    def assistant(self):
        """Open an assistant turn, and return its number."""
        self.settle("an assistant message")
        self.turn += 1
        return self.turn - 1

    def call(self, call_id, arguments):
        require(
            isinstance(arguments, dict),
            f"The arguments of tool call {call_id} are not a valid JSON object.",
        )
        require(call_id not in self._called, f"Tool call ids must be unique: {call_id}.")
        self._called.add(call_id)
        self._waiting.append(call_id)

    def result(self, call_id, text):
        require(call_id in self._called, f"No tool call found for the result {call_id}.")
        require(call_id in self._waiting, f"Tool call {call_id} has more than one result.")
        self._waiting.remove(call_id)
        self.results.append(text)

    def settle(self, found):
        """Refuse whatever comes while a call still waits for its result."""
        if self._waiting:
            waiting = ", ".join(self._waiting)
            raise RefusedError(f"No result straight after tool call {waiting}: found {found}.")
