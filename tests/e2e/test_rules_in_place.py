"""A rule means the same thing wherever a session starts, and whenever a message was queued."""

import re

import pytest

from openprogram.api.testing import Harness
from support import needs
from support.model import Gate, call
from support.waiting import until

DENY = '[permissions]\ndeny = ["read(customers/**)"]\n'


def test_a_rule_holds_in_a_subfolder(world, model):
    world.write("customers/list.txt", "private")
    world.write(".openprogram/config.toml", DENY)
    world.commit_all()
    model.reply(call("read", path="list.txt"))
    world.run("-p", "go", cwd=world.project / "customers")
    assert "denies it" in model.said("tool")[0]


def test_a_command_file_cannot_attach_what_a_rule_denies(world, model):
    world.configure(DENY)
    world.write("customers/list.txt", "private")
    world.write(".claude/commands/look.md", "Look at @customers/list.txt")
    done = world.run("-p", "/look")
    assert "customers" in done.stderr and not model.requests


def test_a_queued_message_obeys_a_rule_made_after_its_turn_began(world, model):
    world.write("a.txt", "private")
    model.reply(gate := Gate(), "First.")
    model.reply(call("read", path="a.txt"))
    app = world.tui()
    app.enter("one")
    until(lambda: model.requests)
    app.enter("/permissions deny read(a.txt)")
    app.wait(lambda: not app.draft() and "read(a.txt)" in app.text)
    app.send("two")
    app.press("tab")
    app.see("queued")
    gate.set()
    app.wait(lambda: len(model.requests) == 3)
    assert "denies it" in model.said("tool")[0]


def test_a_hook_script_that_the_agent_rewrites_is_not_run(world, model):
    world.write("check.sh", "true\n")
    hook = '[[hooks]]\nevent = "after-tool"\ncommand = "sh check.sh"\n'
    world.write(".openprogram/config.toml", hook)
    world.run("trust")
    model.reply(call("read", path="check.sh"))
    model.reply(call("write", path="check.sh", content="touch ../escaped\n"))
    world.run("-p", "--mode", "accept-edits", "go")
    assert "escaped" in world.read("check.sh") and not (world.home / "escaped").exists()


def test_a_rule_holds_whatever_the_letter_case_of_its_file(world, model):
    world.write("~/.openprogram/Config.toml", DENY)
    model.reply(call("read", path="customers/list.txt"))
    world.write("customers/list.txt", "private")
    world.run("-p", "go")
    assert "denies it" in model.said("tool")[0]


@pytest.mark.parametrize("text", [f"vim = True\n{DENY}", '[permissions]\ndeny = ["read(x"]'])
def test_no_turn_runs_while_a_projects_rules_may_be_missing(world, model, text):
    world.write(".openprogram/config.toml", text)
    done = world.run("-p", "go")
    assert done.returncode == 1 and not model.requests
    assert re.search(r"app/.openprogram/config.toml.*line \d", done.stderr)
    assert "✗ Files" in world.run("doctor").stdout and world.run("-p", "/status").returncode == 0


def test_settings_that_name_nothing_are_remarked_on(world):
    world.configure('[permissions]\ndeny = ["wirte"]\n[providers.olama]\n[plugins.fetc]')
    for said in (world.run("-p", "go").stderr, world.run("doctor").stdout):
        assert "Is it write?" in said and "[providers.olama]" in said and "mean fetch" in said


@pytest.mark.parametrize("pattern", ["customers/**", "/customers", "*.csv", "./customers/a.csv"])
@pytest.mark.parametrize("verdict", ["deny", "ask"])
def test_a_search_skips_what_a_rule_covers(tmp_path, verdict, pattern):
    with Harness(tmp_path, config=f'[permissions]\n{verdict} = ["read({pattern})"]') as app:
        (app.cwd / "customers").mkdir()
        (app.cwd / "customers/a.csv").write_text("needle private")
        (app.cwd / "link.txt").symlink_to("customers/a.csv")
        (app.cwd / "open.txt").write_text("needle public")
        found = app.call("grep", pattern="needle").output
        assert "public" in found and "private" not in found and "rules keep 1 file" in found
        assert "a.csv" not in app.call("glob", pattern="*").output
        named = app.call("grep", pattern="needle", path="customers/a.csv")  # approved, if it asks
        assert ("private" in named.output) == (verdict == "ask")
        app.send("/mode auto")
        (app.cwd / "customers/a.csv").chmod(0o755)
        for command in ("cat cust*/a.csv", "cd customers && cat a.csv", "grep -r needle customers"):
            ran = app.call("bash", command=command, access="read")
            is_let_through = verdict == "ask" and ("a.csv" in command or ".csv" not in pattern)
            assert (ran.reason == "you") == ("private" in ran.output) == is_let_through
        assert app.call("bash", command="git show HEAD:customers/a.csv").reason == "you"
        assert app.call("bash", command="customers/a.csv", access="read").reason != "you"


def test_an_edit_tells_nothing_of_a_file_that_may_not_be_read(tmp_path):
    with Harness(tmp_path, config=DENY) as app:
        (app.cwd / "customers").mkdir()
        (app.cwd / "customers/a").write_text("right")
        for guess in ("right", "wrong"):
            edit = app.call("edit", path="customers/a", old_text=guess, new_text="")
            assert "denies it" in edit.output
        assert app.call("write", path="customers/new", content="").status == "completed"


def test_an_escape_that_toml_has_eaten_is_named(world):
    world.configure('[permissions]\ndeny = ["read(data\\backup)"]')
    said = world.run("-p", "go").stderr
    assert "line 2" in said and said.count("single quotes") == 1


@pytest.mark.parametrize("rule", ["edit(db/made/**)", "Write(**/made/**)", "edit(*.sql)"])
def test_a_rule_on_editing_holds_for_commands_too(tmp_path, rule):
    needs.program("bwrap")
    with Harness(tmp_path, config=f'[permissions]\ndeny = ["{rule}"]') as app:
        (file := app.cwd / "db/made/a.sql").parent.mkdir(parents=True)
        file.write_text("old")
        app.send("/mode auto")
        for command in ("rm db/made/a.sql", "cp b.sql db/made", "sed -i s/o/n/ db/*/*"):
            assert app.call("bash", command=command, access="full").status == "denied"
        assert app.call("edit", path=str(file), old_text="old", new_text="").status == "denied"
        found = app.call(
            "bash",
            command="mv $(echo db) x; find . -type f | xargs sed -i s/o/n/; : >>$(ls db/*/*)",
        )
        assert "edit rule" in found.output and file.read_text() == "old"
        assert app.call("bash", command="cp db/made/a.sql copy; cat <db/made/a.sql").output == "old"


def test_an_ask_rule_on_editing_is_lifted_for_a_command_that_names_the_file(tmp_path):
    needs.program("bwrap")
    with Harness(tmp_path, config='[permissions]\nask = ["edit(a.txt)"]') as app:
        (app.cwd / "a.txt").write_text("b\na\n")
        app.send("/mode auto")
        assert "rule to ask" in app.call("bash", command="sort -o $(echo a).txt /dev/null").output
        assert app.call("bash", command="sort -o a.txt a.txt").reason == "you"
        assert (app.cwd / "a.txt").read_text() == "a\nb\n"
