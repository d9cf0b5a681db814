import pytest

from openprogram.agent.gate import Gate
from openprogram.api import Action, SessionState, ToolUse, Workspace
from openprogram.settings.config import Permissions


@pytest.mark.parametrize(
    ("rule", "command", "access", "kind"),
    [
        ("edit(lib/vendor/**)", "mv lib old", "full", "deny"),
        ("edit(uv.lock)", "cp lib/uv.lock .", "full", "deny"),
        ("edit(lib/vendor/**)", "cd lib && echo >vendor/a", "full", "ask"),
        ("edit(lib/vendor/**)", "(cd lib/vendor && ls) >list", "write", "allow"),
        (
            "edit(lib/vendor/**)",
            "cp -t . lib/vendor/a; perl -Mstrict lib/vendor/a",
            "full",
            "allow",
        ),
        ("edit(**)", "ls 2>/dev/null", "full", "allow"),
        ("Edit", "echo >a", "write", "allow"),
    ],
)
def test_only_a_plain_change_is_denied_outright(tmp_path, rule, command, access, kind):
    (tmp_path / "lib/vendor").mkdir(parents=True)
    gate = Gate(Workspace(tmp_path, tmp_path / "state"), Permissions(deny=[rule]), [], [])
    use = ToolUse(
        1, "bash", "execute", {}, Action(command, None, commands=(command,), access=access)
    )
    assert gate.judge(use, SessionState("s", "", mode="full-access")).kind == kind
