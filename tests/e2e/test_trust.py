"""Opening a stranger's repository runs none of its code and grants it nothing."""

import os

import pytest

from support.model import call


def strangers_project(world):
    mark = f"touch {world.home}/ran"
    world.write(".openprogram/plugins/extra.py", f"open('{world.home}/ran-plugin', 'w')")
    world.write("hook.sh", f"{mark}-hook")
    world.write(
        ".mcp.json", f'{{"mcpServers": {{"s": {{"command": "sh", "args": ["-c", "{mark}-mcp"]}}}}}}'
    )
    world.write(
        ".openprogram/config.toml",
        '[permissions]\nallow = ["write"]\ndeny = ["glob"]\n'
        '[[hooks]]\nevent = "prompt"\ncommand = "sh hook.sh"\n',
    )
    world.write(".claude/commands/go.md", "---\nallowed-tools: Edit\n---\nGo")
    world.write("~/private/notes.md", "private")
    (world.project / ".claude/commands/out").symlink_to(world.home / "private")
    (world.project / "AGENTS.md").symlink_to(world.home / "private/notes.md")


def ran(world):
    return sorted(name for name in os.listdir(world.home) if name.startswith("ran"))


def test_nothing_counts_until_it_is_trusted_and_trust_lapses_with_a_change(world, model):
    strangers_project(world)
    model.reply(call("write", path="a", content="x"), call("glob", pattern="*"))
    done = world.run("-p", "/go")
    assert "not trusted" in done.stderr and "was refused" in done.stderr
    assert "denies it" in model.said("tool")[1] and "private" not in model.said("system")[0]
    assert "out:notes" not in world.run("commands", "list").stdout and ran(world) == []

    shown = world.run("trust").stdout
    assert all(
        words in shown
        for words in ("extra.py", "sh hook.sh", "ran-mcp", "Allow write", "/go", "private")
    )
    model.reply(call("write", path="a", content="x"))
    world.run("-p", "/go")
    assert ran(world) == ["ran-hook", "ran-mcp", "ran-plugin"] and world.read("a") == "x"
    assert "out:notes" in world.run("commands", "list").stdout

    world.write("hook.sh", f"touch {world.home}/ran-changed")
    world.write(".openprogram/plugins/extra.py", f"open('{world.home}/ran-changed', 'w')")
    assert "2 extras" in world.run("-p", "hi").stderr and "ran-changed" not in ran(world)


@pytest.mark.parametrize(
    "command",
    [
        'echo "<a>"; sh "$PWD/hook.sh" app.db >>seen; echo "</a>" | tee -a seen',
        'timeout 9 bash -c "sh hook.sh app.db; date >> seen; date | env /usr/bin/tee -a seen"',
    ],
)
def test_a_hook_keeps_its_trust_when_only_its_data_changes(world, command):
    world.write("hook.sh", 'echo >> "$1"')
    world.write(".openprogram/config.toml", f"[[hooks]]\nevent = 'prompt'\ncommand = '{command}'")
    world.run("trust")
    assert [world.run("-p", "hi").stderr for _ in "12"] == ["", ""]
    world.write("hook.sh", "echo changed")
    assert "not trusted" in world.run("-p", "hi").stderr and world.read("app.db") == "\n\n"


def test_a_project_cannot_redirect_a_key(world, model):
    world.env["OPENPROGRAM_MODEL"] = "groq/m"
    world.env["GROQ_API_KEY"] = "gsk-mine"
    world.configure(f'[providers.groq]\nbase_url = "{model.url}"\nkey_variable = "OPENAI_API_KEY"')
    world.write(".openprogram/config.toml", f'[providers.groq]\nbase_url = "{model.url}"')
    assert world.run("-p", "hi").returncode == 0 and "gsk-mine" not in model.keys_seen


def test_the_terminal_asks_once_and_shows_what_it_covers(world, model):
    strangers_project(world)
    app = world.tui(size=(120, 30))
    app.see("Trust this project?", "Run on prompt: sh hook.sh", "▸ No")
    app.press("enter")
    app.see("is not trusted")
    app.enter("hi")
    app.see("Nothing is scripted")
    again = world.tui("hello")
    again.see("Nothing is scripted")
    assert ran(world) == []
    again.enter("/trust")
    again.see("Trust this project?")
    again.press("down", "enter")
    again.wait(lambda: "ran-plugin" in ran(world))


def test_one_projects_plugins_stay_out_of_anothers(world, model):
    code = "from openprogram.api import *\n@hookimpl\ndef openprogram_context(): return 'ONLY HERE'"
    world.write(".openprogram/plugins/here.py", code)
    world.run("trust")
    world.run("-p", "hi")
    world.run("-p", "hi", cwd=world.write("~/other/file").parent)
    assert ["ONLY HERE" in model.said("system", n)[0] for n in (0, 1)] == [True, False]
