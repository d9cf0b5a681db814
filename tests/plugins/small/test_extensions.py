import pytest

from openprogram.api import UserError
from openprogram.api.testing import Harness


def test_a_switch_that_would_not_work_or_not_be_undone_is_refused(tmp_path):
    with Harness(tmp_path) as app:
        (app.home / "plugins").mkdir()
        (app.home / "plugins" / "my.tool.py").touch()
        for name, remedy in {"my.tool": r'plugins\."my\.tool"', "extensions": "config"}.items():
            with pytest.raises(UserError, match=remedy):
                app.send(f"/plugins disable {name}")
        assert (app.home / "config.toml").read_text() == ""
        assert app.send("/plugins disable   fetch") == "The plugin fetch is disabled."
