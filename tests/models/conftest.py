import pytest
from support.extras import require
from support.providers import KEY_ENV, MODELS
from support.script import SCENES, SMALL

import scout_env


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    require("pydantic_ai")
    for name, key in KEY_ENV.items():
        monkeypatch.setenv(name, key)
    monkeypatch.setattr("scout_env.agents.vlm.endpoint._FIRST_WAIT_S", 0.01)


@pytest.fixture(params=MODELS)
def api(request):
    return request.param


@pytest.fixture
def run(tmp_path):
    """Evaluates a mock provider's model into `tmp_path / out`."""

    def run(provider, api="anthropic", vlm=None, model=None, out="run", **options):
        vlm = {"api_key_env": "OPENAI_API_KEY"} | (vlm or {})
        model = scout_env.VLM(model or MODELS[api], base_url=provider.base_url(api), **vlm)
        options = {"scenes": SCENES[0], **SMALL, **options}
        return scout_env.evaluate(model, out=tmp_path / out, **options)

    return run
