import re

import pytest

from openprogram.api import ModelInfo, Provider, UserError
from openprogram.api.testing import Harness


def test_thinking_reaches_the_request(tmp_path):
    with Harness(tmp_path) as app:
        for level, effort in (("HIGH", "high"), ("default", "")):
            app.send(f"/effort {level}")
            app.send("hello")
            assert app.requests[-1].effort == effort
        with pytest.raises(UserError, match="There are: default, off"):
            app.send("/thinking hard")


def test_context_is_largest_first_and_an_unknown_cost_stays_unknown(tmp_path):
    with Harness(tmp_path, config="[providers.scripted]\ncontext_window = 100000") as app:
        app.send("word " * 20_000)
        shown = app.send("/context")
        assert re.findall(r"^\| (\w[\w ]+) \|", shown, re.M)[:2] == ["Context", "Your messages"]
        assert "Estimated" in shown and "100,000" in shown
        cost = app.send("/cost")
        assert "unknown: 1 request" in cost and "$" not in cost


def test_provider_leads_to_its_models(tmp_path, model):
    with Harness(tmp_path, config=f'[providers.mine]\nbase_url = "{model.url}"') as app:
        app.answers = ["mine", "other"]
        app.send("/provider")
        assert app.transcript.state.model == "mine/other"


def test_only_a_listed_model_becomes_the_default(tmp_path, model):
    with Harness(tmp_path, config=f'[providers.mine]\nbase_url = "{model.url}"') as app:
        app.send("/model mine/other")
        assert "does not list othre" in app.send("/model othre")
        assert app.transcript.state.model == "mine/othre"
        assert 'model = "mine/other"' in (app.home / "config.toml").read_text()


def test_a_listed_model_may_be_named_without_its_tag(tmp_path, model, monkeypatch):
    async def listed(self, context):
        return [ModelInfo("qwen3:latest")]

    monkeypatch.setattr(Provider, "models", listed)
    with Harness(tmp_path, config=f'[providers.ollama]\nbase_url = "{model.url}"') as app:
        assert app.send("/model ollama/qwen3") == "The model is now ollama/qwen3."
        assert 'model = "ollama/qwen3"' in (app.home / "config.toml").read_text()
