"""An episode in the harness's words."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from scout_env.agents.vlm.harness.wording import Wording
from scout_env.chat.narrator import Narrator, Part
from scout_env.chat.options import ChatOptions, digest
from scout_env.errors import InputError
from scout_env.task.rules import Rules


class HarnessNarrator(Narrator):
    def __init__(self, rules: Rules, options: ChatOptions, wording: Wording) -> None:
        if rules.preset != "reference":
            raise InputError('harness plays by the "reference" protocol. Leave protocol out.')
        if rules.absent_tools or rules.camera != "free":
            raise InputError(
                "The harness's wording is for all ten tools and a free camera. Leave out tools and "
                'camera, or else give protocol="reference" in place of harness.'
            )
        super().__init__(rules, options)
        self.wording, self._target_count = wording, 0

    def deciding(self) -> dict[str, Any]:
        return super().deciding() | {"harness_sha256": digest(None, asdict(self.wording))}

    def notes(self) -> dict[str, Any]:
        return super().notes() | {"harness_wording": asdict(self.wording)}

    def opening(self, obs: dict[str, Any], info: dict[str, Any]) -> list[Part]:
        self._target_count = len(info["inventory"])
        return [self.wording.task, *super().opening(obs, info)]

    def _caption(self, frame: str) -> str:
        return self.wording.caption.format(frame=frame)

    def _results(
        self, results: list[dict[str, Any]], called: Sequence[str], info: dict[str, Any]
    ) -> list[str]:
        return [json.dumps(result, ensure_ascii=False) for result in results]

    def _nudges(self, obs: dict[str, Any], called: bool) -> list[str]:
        if not called:
            submitted = int(obs["submitted_mask"].sum())
            return [self.wording.urge.format(submitted=submitted, total=self._target_count)]
        reminder = self.wording.reminders.get(int(obs["budget"][0]))
        return [reminder] if reminder else []
