import os
import random
import subprocess

import pytest

from openprogram.agent.gate import Gate
from openprogram.api import Action, SessionState, ToolUse, Workspace
from openprogram.settings.config import Permissions


@pytest.mark.parametrize(
    ("rule", "command", "access", "kind"),
    [
        ("edit(lib/vendor/**)", "mv lib old", "full", "deny"),
        ("edit(uv.lock)", "cp lib/uv.lock .", "full", "deny"),
        ("edit(lib/vendor/**)", "cd lib && echo >vendor/a", "full", "deny"),
        ("edit(*.sql)", "cd lib && echo >new.sql", "write", "deny"),
        ("edit(*.sql)", "sed -i s/a/b.sql/ notes; sed -i -e s/a/b/ notes", "write", "allow"),
        ("edit(/notes)", "cd lib && sleep 1 & touch notes", "full", "ask"),
        ("read(/lib/vendor)", "cd lib && sleep 1 & ls lib/vendor", "full", "ask"),
        ("edit(/notes)", "perl -i -pe's/a/b/' notes", "full", "deny"),
        ("read(/notes)", "cd lib && ls notes", "full", "allow"),
        ("read(lib/**)", "cd lib && grep -r a", "full", "ask"),
        ("read(/notes)", "cd lib && git show HEAD:notes", "write", "ask"),
        ("read(/notes)", "cat {notes,other}", "full", "ask"),
        ("read(/notes)", "sh -c 'cat n*{s,t}'", "full", "ask"),
        ("edit(/notes)", 'git -C "$PWD" rm notes', "full", "deny"),
        ("edit(/notes)", "git checkout -b notes HEAD", "full", "allow"),
        ("read(/notes)", "jq '{notes,id}' a", "full", "allow"),
        ("edit(/notes)", "git restore notes", "full", "deny"),
        ("edit(/notes)", "git checkout main notes", "full", "deny"),
        ("edit(/notes)", "git -C lib rm ../notes", "full", "deny"),
        ("edit(/notes)", "git -C lib rm notes; git rm --cached notes", "full", "allow"),
        ("edit(/notes)", "sed -i -f notes lib/a", "full", "allow"),
        ("edit(/notes)", "cp -rt lib notes", "full", "allow"),
        ("edit(/notes)", "cd lib && touch notes", "write", "allow"),
        ("edit(lib/vendor/**)", "mv notes lib/; git mv notes .", "full", "allow"),
        ("edit(lib/vendor/**)", "git mv notes lib/vendor", "full", "deny"),
        ("edit(lib/vendor/**)", "(cd lib/vendor && ls) >list", "write", "ask"),
        (
            "edit(lib/vendor/**)",
            "cp -t . lib/vendor/a; perl -Mstrict lib/vendor/a",
            "full",
            "allow",
        ),
        ("edit(/notes)", 'git -C "$ELSEWHERE" rm notes', "full", "ask"),
        ("edit(/notes)", "mv notes{,.old}", "full", "deny"),
        ("edit(/notes)", "rm 'n*' '{notes,a}'", "full", "allow"),
        ("edit(/notes)", "git rm 'n*'", "full", "deny"),
        ("edit(/new/vendor)", "cp -r lib new", "full", "deny"),
        ("read(/notes)", "git -C lib diff ../notes", "write", "ask"),
        ("read(/notes)", "grep digit notes", "write", "allow"),
        ("edit(lib/vendor/**)", "(cd a && ls) && (cd lib/vendor && touch new)", "full", "ask"),
        ("read(/notes)", "(cd a && ls); cd lib; cd -; cd .; cat notes", "full", "ask"),
        ("edit(lib/vendor/**)", "cd lib/vendor && chmod +x ../../notes", "full", "allow"),
        ("edit(lib/vendor)", "mkdir -p lib/vendor", "full", "allow"),
        ("edit(lib/vendor/**)", "install -m 644 notes lib/vendor", "full", "deny"),
        ("read(/notes)", "find . -name 'n*' -exec cat {} +", "full", "ask"),
        ("read(/notes)", r"find . -not -path './n*' ! -name 'n*' \! -name notes", "full", "allow"),
        ("read(/notes)", "find . -path './n*' -prune -o -print", "full", "allow"),
        ("read(/notes)", "find . -name notes -prune -exec cat {} +", "full", "ask"),
        ("edit(lib/vendor/**)", "install -dm755 lib/vendor/new", "full", "deny"),
        ("edit(**)", "ls 2>/dev/null", "full", "allow"),
        ("Edit", "echo >a", "write", "allow"),
    ],
)
def test_only_a_plain_change_is_denied_outright(tmp_path, rule, command, access, kind):
    (tmp_path / "lib/vendor").mkdir(parents=True)
    (tmp_path / "notes").touch()
    gate = Gate(Workspace(tmp_path, tmp_path / "state"), Permissions(deny=[rule]), [], [])
    use = ToolUse(
        1, "bash", "execute", {}, Action(command, None, commands=(command,), access=access)
    )
    assert gate.judge(use, SessionState("s", "", mode="full-access")).kind == kind
    in_yolo = gate.judge(use, SessionState("s", "", mode="yolo")).kind
    assert in_yolo == ("allow" if kind == "allow" or rule.startswith("read") else "deny")


FILES = ("lock", "notes", "lib/lock", "lib/code", "lib/gen/a", "docs/b")
SHAPES = (
    *("rm -r {}", "rm -r {{{},{}}}", "mv {} {}", "mv {}/* {}", "cp -r {} {}", "cp {}/* {}"),
    *("cp {} -t {}", "mv --target-directory={} {}", "echo 'cd & x' >>{}", "cat {} {}"),
    *("cp -r {}/. {}", "mkdir -p {{{},{}}}/{{x,y}}", "mv {{{},{}}}", "touch '{}*'"),
    *("sed -i 's/o/&n/' {}", "perl -0pi -e's/o/n/' {}"),
)


def test_verdicts_agree_with_what_bash_changes(tmp_path):
    def guarded():
        paths = [folder / "lock", *folder.glob("lib/gen/**/*")]
        return {path: path.is_file() and path.read_text() for path in paths}

    chance, denied = random.Random(1), 0
    for number in range(300):
        folder = tmp_path / str(number)
        for name in FILES:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(f"old {name}")
        start = chance.choice(["", "lib", "docs"])
        places = chance.sample([*FILES, "lib", "lib/gen", "docs", "lib/gen/new", "new"], 2)
        names = (os.path.relpath(folder / each, folder / start) for each in places)
        command = f"cd {start} && " * bool(start) + chance.choice(SHAPES).format(*names)
        rules = Permissions(deny=["edit(./lock)", "edit(lib/gen/**)"])
        gate = Gate(Workspace(folder, tmp_path / "state"), rules, [], [])
        action = Action(command, None, commands=(command,), access="full")
        use, state = ToolUse(1, "bash", "execute", {}, action), SessionState("s", "", mode="yolo")
        is_denied, before = gate.judge(use, state).kind == "deny", guarded()
        if not subprocess.run(["bash", "-c", command], cwd=folder, capture_output=True).stderr:
            assert is_denied == (guarded() != before), command
            denied += is_denied
    assert denied > 20
