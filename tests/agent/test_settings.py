import pytest

from agent.settings import Settings
from indices.errors import InputError


def test_arguments_override_the_environment_unless_they_are_none(monkeypatch):
    monkeypatch.setenv("TKGQA_THRESHOLD", "0.25")
    monkeypatch.setenv("TKGQA_MAX_EVIDENCE", "7")
    monkeypatch.setenv("TKGQA_ROUTES", "Plan, plan")
    monkeypatch.setenv("TKGQA_LLM_URL", "")
    settings = Settings.load(threshold=None, max_evidence=9)
    assert (settings.threshold, settings.max_evidence) == (0.25, 9)
    assert (settings.routes, settings.llm_url) == (("plan",), None)


def test_the_key_comes_only_from_the_environment_and_is_never_shown(monkeypatch):
    monkeypatch.setenv("TKGQA_LLM_API_KEY", "open-sesame")
    settings = Settings.load()
    assert settings.llm_api_key.get_secret_value() == "open-sesame"
    assert "sesame" not in repr(settings) + settings.model_dump_json()
    with pytest.raises(InputError, match="TKGQA_LLM_API_KEY"):
        Settings.load(llm_api_key="open-sesame")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"routes": "plan,guess"}, "no route 'guess'"),
        ({"routes": ","}, "no route is named"),
        ({"threshold": 1.5}, "TKGQA_THRESHOLD"),
        ({"threshold": float("nan")}, "TKGQA_THRESHOLD"),
        ({"as_of": "soon"}, "as_of.*soon"),
        ({"llm_url": "localhost:8000"}, "base URL"),
        ({"treshold": 0.5}, "no setting treshold"),
    ],
)
def test_a_bad_setting_is_named(given, cause):
    with pytest.raises(InputError, match=cause):
        Settings.load(**given)
