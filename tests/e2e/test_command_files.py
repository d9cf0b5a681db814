import json
import os
import subprocess
import sys
from pathlib import Path

from support.model import call
from support.world import COMMAND

EXAMPLES = Path(__file__).parents[2] / "docs/examples"


def command(world, name, text):
    return world.write(f"~/.openprogram/commands/{name}.md", text)


def test_list_expand_check_and_new(world):
    path = command(
        world,
        "git/sync",
        "---\ndescription: Sync\nargument-hint: [a] [--b]\n---\n$2 $1 !`touch ran`",
    )
    rows = {row["name"]: row for row in json.loads(world.run("commands", "list", "--json").stdout)}
    wanted = {
        "description": "Sync",
        "argument_hint": "[a] [--b]",
        "source": "user",
        "path": str(path),
    }
    assert wanted.items() <= rows["git:sync"].items() and rows["help"]["source"] == "builtin"
    assert (
        world.run("commands", "expand", "sync", "'x", "y'", "--b").stdout
        == "--b x y !`touch ran`\n"
    )
    assert world.run("commands", "check").returncode == 0 and os.listdir(world.project) == []

    assert world.run("commands", "new", "db:seed").returncode == 0
    assert "users" in world.run("commands", "expand", "/db:seed", "users").stdout
    assert "exists" in world.run("commands", "new", "db:seed").stderr
    command(world, "bad", "---\nno end")
    done = world.run("commands", "check")
    assert done.returncode == 1 and "bad.md: line 1" in done.stdout


def test_snippets_share_one_card_and_arguments_stay_text(world, model):
    world.write("notes.txt", "the notes")
    world.write("~/private.txt", "private")
    body = 'A: !`echo $1`\nB: !`echo "<$1>"`\nC: !`exit 3`\n```\n!`touch fenced`\n```'
    body += "\n@notes.txt @~/private.txt @nothing"
    command(world, "look", f"---\nargument-hint: <x>\n---\n{body}")
    app = world.tui('/look "a; $(touch hit)"', size=(100, 40))
    app.see("echo 'a; $(touch hit)'", "exit 3")
    app.approve()
    app.see("Nothing is scripted")
    (text,) = model.said("user")
    assert "A: a; $(touch hit)\nB: <a; $(touch hit)>\nC: " in text and "exit code 3" in text.lower()
    assert "!`touch fenced`" in text and "the notes" in text and text.count("<attachment") == 1
    assert os.listdir(world.project) == ["notes.txt"]


def test_a_snippet_that_nobody_can_approve_is_put_in_as_text(world, model):
    command(world, "make", "Made: !`touch a`")
    assert world.run("-p", "/make").returncode == 1
    assert (
        model.said("user")[0].startswith("Made: [`touch a`: Not run")
        and os.listdir(world.project) == []
    )


def test_a_header_governs_its_own_turn_only(world, model):
    command(
        world, "quick", "---\nmodel: oth\neffort: low\nallowed-tools: Write, Bash(rm:*)\n---\nGo"
    )
    command(world, "foreign", "---\nmodel: haiku\n---\nGo")
    model.reply(
        call("write", path="a", content="x"),
        call("write", path=".env", content="x"),
        call("bash", command="rm -rf a"),
    )
    assert world.run("-p", "/quick").stderr.count("was refused") == 2 and os.listdir(
        world.project
    ) == ["a"]
    assert (model.requests[0]["model"], model.requests[0]["reasoning_effort"]) == ("other", "low")
    model.reply(call("write", path="b", content="x"))
    done = world.run("-c", "-p", "/foreign")
    assert "no model haiku" in done.stderr and "was refused" in done.stderr
    assert model.requests[-1]["model"] == "mock" and "reasoning_effort" not in model.requests[-1]


def test_the_menu_completes_arguments_and_previews_the_expansion(world, model, screen):
    command(
        world,
        "deploy",
        "---\nargument-hint: [staging|production] [file]\n---\nShip $2 to $1 for $2.50",
    )
    world.write("release notes.md")
    app = world.tui(*screen)
    app.send("/deploy pr")
    app.see("▸ production")
    app.press("tab", "rel")
    app.see("  release notes.md")
    app.press("tab")
    app.see("│ Ship release notes.md to production for $2.50")
    app.press("enter")
    app.see('› /deploy production "release notes.md"', "1 line: Ship", "Nothing is scripted")
    app.send("/")
    app.see("▸ /deploy")
    app.press("backspace", "/model ot")
    app.see("▸ openai/other")


def test_the_highlighted_one_of_several_namesakes_runs(world, model):
    command(world, "ship", "user's")
    world.write(".openprogram/commands/ship.md", "project's")
    app = world.tui()
    app.see("openai/mock")
    app.send("/ship")
    app.see("▸ /ship", "/user:ship")
    app.press("down")
    app.see("▸ /user:ship")
    app.press("enter")
    app.see("Nothing is scripted")
    assert model.said("user") == ["user's"]


def test_the_tutorials_plugin_as_its_own_package(world, model, tmp_path, screen):
    site = tmp_path / "site"
    install = ["install", "--no-deps", "--no-build-isolation", "--target", site, EXAMPLES / "todos"]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True, capture_output=True)
    world.env["PYTHONPATH"] = str(site)
    world.write("a.py", "x = 1  # TODO: name it\n")
    model.reply(call("todos"))
    app = world.tui(*screen, "what is left?")
    app.see("✓ Todos  *.py  1 found", "Nothing is scripted")
    app.enter("/todos")
    app.see("1 to do.")
    app.press(*["tab"] * 5)
    app.see("☐ a.py:1 name it")
    if not screen:  # its own test passes the plugin's module, though that is installed too
        test = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", EXAMPLES / "todos"]
        subprocess.run(test, check=True, env=world.env | {"PYTHONDONTWRITEBYTECODE": "1"})


def test_the_tutorials_own_test_passes():
    own = ["-q", "-p", "no:cacheprovider", "-c", "pyproject.toml"]
    subprocess.run([sys.executable, "-B", "-m", "pytest", *own], cwd=EXAMPLES / "todos", check=True)


def test_a_plugins_theme_renderer_and_segment_and_one_that_breaks(world, model):
    world.configure('theme = "ember"')
    head = "from openprogram.api import hookimpl\n@hookimpl\n"
    head += "def openprogram_views():\n    from openprogram.api import ui\n"
    world.write(
        "~/.openprogram/plugins/looks.py",
        head + "    return [ui.StatusSegment(lambda screen: screen.state.mode.upper()),\n"
        "        ui.ToolRenderer('glob', lambda call: ['drawn by a plugin'])]\n"
        "@hookimpl\ndef openprogram_themes(): return {'ember': {'accent': '#ff5500'}}\n",
    )
    world.write(
        "~/.openprogram/plugins/bad.py", head + "    return [ui.StatusSegment(lambda _: 1 / 0)]"
    )
    model.reply(call("glob", pattern="*"))
    app = world.tui("go", size=(120, 30))
    app.see("· ASK", "drawn by a plugin", "The plugin bad is set aside")
    assert app.style_of("›")["fg"] == ("rgb", (255, 85, 0))


def test_the_ink_tutorials_app(world):
    app = world.spawn(sys.executable, str(EXAMPLES / "groceries.py"))
    app.see("╭")
    app.enter("milk")
    app.see("✓ milk")
    app.press("\x1b")
    assert app.exit_status() == 0 and app.lines[-1] == "['milk']"


def test_a_command_works_in_line_mode(world, model):
    command(world, "greet", "---\narguments: who\n---\nGreet $who")
    app = world.spawn(COMMAND, "tui", "--plain", "/greet")
    app.see("/greet needs who")
    app.enter("the team")
    app.see("Nothing is scripted")
    assert model.said("user") == ["Greet the team"]
