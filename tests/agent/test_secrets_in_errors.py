import pytest

from openprogram.api import UserError
from openprogram.api.testing import Harness


def failures(tmp_path, settings):
    """All that is shown of a provider that can't be used."""
    with Harness(tmp_path, config=f"[providers.mine]\n{settings}") as app:
        with pytest.raises(UserError) as listing:
            app.send("/provider mine")
        app.send("/model mine/mock")
        app.send("hi")
        return str(listing.value), repr(list(app.transcript.items.values()))


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        ("http://me:swordfish@", "both a key and a password"),
        ("htp://me:swordfish@", "not an http"),
        ("me:swordfish@", "not an http"),
        ("http://me:swordfish/2@", "not an http"),
    ],
)
def test_no_error_shows_the_password_in_an_address(tmp_path, model, monkeypatch, start, cause):
    monkeypatch.setenv("MY_KEY", "a-key")
    url = model.url.replace("http://", start)
    for shown in failures(tmp_path, f'base_url = "{url}"\nkey_variable = "MY_KEY"'):
        assert cause in shown and "swordfish" not in shown


@pytest.mark.parametrize("key", ["sk-" + "a1B2c3D4" * 3, "a1B2c3D4" * 4])
def test_a_key_in_the_place_of_its_variable_is_not_repeated(tmp_path, model, key):
    config = f'[providers.mine]\nbase_url = "{model.url}"\nkey_variable = "{key}"'
    with Harness(tmp_path, config=config) as app, pytest.raises(UserError) as refusal:
        app.send("/model mine/mock")
    assert "providers.mine.key_variable" in str(refusal.value) and key not in str(refusal.value)
