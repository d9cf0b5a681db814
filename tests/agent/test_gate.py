import pytest

from openprogram.agent.gate import Gate
from openprogram.api import Action, SessionState, ToolUse, UserError, Workspace
from openprogram.settings.config import Permissions

MODES = ("ask", "accept-edits", "plan", "auto", "full-access", "yolo")


@pytest.fixture
def judge(tmp_path):
    (project := tmp_path / "app").mkdir()
    (project / ".env").touch()

    def verdict(tool, subject, mode="ask", access="write", turn=(), allowed=(), **rules):
        kind = {"bash": "execute", "write": "edit", "other": "other"}.get(tool, tool)
        parts = {
            "execute": {"commands": (subject,), "access": access},
            "fetch": {"host": subject},
            "other": {},
        }
        action = Action(
            subject, None, **parts.get(kind, {"paths": ((project / subject).resolve(),)})
        )
        gate = Gate(Workspace(project, tmp_path / "state"), Permissions(**rules), turn, ())
        return gate.judge(
            ToolUse(1, tool, kind, {}, action), SessionState("", "", mode=mode, allowed=[*allowed])
        )

    return verdict


@pytest.mark.parametrize(
    ("tool", "subject", "access", "by_mode"),
    [
        ("read", "a.py", "", "yyyyyy"),
        ("read", ".env", "", "?????y"),
        ("read", "../other", "", "?????y"),
        ("write", "a.py", "", "?ynyyy"),
        ("write", ".git/hooks/x", "", "??n??y"),
        ("write", ".github/workflows/x.yml", "", "??n??y"),
        ("bash", "ls", "read", "yyyyyy"),
        ("bash", "make", "write", "??nyyy"),
        ("bash", "make", "full", "??n?yy"),
        ("bash", "make", "unconfined", "??n?yy"),
        ("bash", "rm -rf build", "write", "??n??y"),
        ("bash", "cat .e*", "full", "??n??y"),
        ("bash", "echo (", "write", "??n??y"),
        ("fetch", "a.example", "", "??n?yy"),
        ("other", "", "", "??n??y"),
    ],
)
def test_what_each_mode_lets_through(judge, tool, subject, access, by_mode):
    letters = {"allow": "y", "ask": "?", "deny": "n"}
    assert "".join(letters[judge(tool, subject, mode, access).kind] for mode in MODES) == by_mode


@pytest.mark.parametrize(
    ("line", "uncovered"),
    [
        ("git status | wc -l", None),
        ('wc "a;b"', None),
        ("git status && touch m", "touch m"),
        ("git status $(touch m)", "touch m"),
        ("git status\ntouch m", "touch m"),
        ("git status > m", ""),
    ],
)
def test_every_part_of_a_line_must_be_covered(judge, line, uncovered):
    verdict = judge("bash", line, allow=["bash(git status:*)", "bash(wc:*)"])
    assert (
        verdict.kind == ("allow" if uncovered is None else "ask")
        and (uncovered or "") in verdict.reason
    )


def test_deny_beats_ask_beats_allow_and_even_yolo(judge):
    rules = {"allow": ["bash"], "ask": ["bash(git:*)"], "deny": ["bash(git gc:*)"]}
    assert [judge("bash", line, **rules).kind for line in ("ls", "git log", "git gc")] == [
        "allow",
        "ask",
        "deny",
    ]
    assert judge("bash", "ls; git gc", "yolo", **rules).kind == "deny"


def test_only_a_rule_that_says_so_lifts_the_sandbox(judge):
    asked = judge("bash", "git commit -m x", access="full", allow=["bash"], turn=["bash"])
    assert asked.kind == "ask" and asked.rules == ("full:bash(git commit:*)",)
    assert judge("bash", "git commit -m y", access="full", allowed=asked.rules).kind == "allow"


def test_only_the_users_own_rule_for_that_path_opens_a_secret(judge):
    assert judge("read", ".env", allow=["read"], turn=["read(.env)"]).kind == "ask"
    assert judge("read", ".env", allow=["read(.env)"]).kind == "allow"


def test_a_rule_that_makes_no_sense_stops_the_turn_rather_than_being_skipped(judge):
    with pytest.raises(UserError, match="not a permission rule"):
        judge("read", "a", deny=["bash(rm"])
