import pytest

from openprogram.api import UserError
from openprogram.api.testing import Harness


def test_any_plugin_can_be_disabled_but_the_one_that_enables(tmp_path):
    with Harness(tmp_path) as app:
        (app.home / "plugins").mkdir()
        (app.home / "plugins" / "my.tool.py").touch()
        with pytest.raises(UserError, match="config"):
            app.send("/plugins disable extensions")
        assert (app.home / "config.toml").read_text() == ""
        assert app.send("/plugins disable   my.tool") == "The plugin my.tool is disabled."
        assert "| my.tool | user | Disabled. |" in app.send("/plugins")
