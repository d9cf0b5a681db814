import os

import pytest

from openprogram.api import UserError
from openprogram.api.testing import Harness
from support import needs


@pytest.fixture
def app(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    with Harness(tmp_path) as harness:
        yield harness


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def listed(app):
    return {each.name: each for each in app.commands() if each.source != "builtin"}


def test_one_bad_file_is_named_and_affects_no_other(app):
    folder = app.home / "commands"
    write(
        folder / "Good One.MD",
        "\ufeff\r\n\r\n---\r\nDescription: Release: tag\r\nname: no\r\n---\r\nBody\r\n",
    )
    write(folder / "open.md", "\n---\ndescription: x\nBody")
    write(folder / "latin.md", b"one\ncaf\xe9")
    write(folder / "huge.md", "x" * ((1 << 20) + 1))
    os.mkfifo(folder / "pipe.md")
    assert {name: each.description for name, each in listed(app).items()} == {
        "good-one": "Release: tag"
    }
    assert app.expand("/GOOD-ONE") == "Body"
    for name, cause in (
        ("open", "line 2"),
        ("latin", "line 2: it isn't UTF-8"),
        ("huge", "over 1 MiB"),
    ):
        with pytest.raises(UserError, match=rf"{name}\.md: .*{cause}"):
            app.send(f"/{name}")


def test_links_load_once_and_the_list_follows_the_disk(app, tmp_path):
    assert listed(app) == {}
    folder = write(app.home / "commands/tidy.md", "One").parent
    (folder / "file.md").symlink_to(write(tmp_path / "elsewhere/a.md", "Linked"))
    (folder / "team").symlink_to(write(tmp_path / "team/b.md", "Shared").parent)
    (folder / "loop").symlink_to(folder)
    (folder / "self.md").symlink_to("self.md")
    (folder / "gone.md").symlink_to("nowhere")
    assert set(listed(app)) == {"tidy", "file", "team:b"} and app.expand("/b") == "Shared"
    with pytest.raises(UserError, match="leads nowhere"):
        app.send("/gone")
    write(folder / "tidy.md", "Two")
    assert app.expand("/tidy") == "Two"
    (folder / "tidy.md").unlink()
    assert "tidy" not in listed(app)


def test_a_shadowed_command_keeps_a_name(app):
    for path, body in {
        app.home / "commands/ship.md": "user's",
        app.cwd / ".claude/commands/ship.md": "project's",
        app.cwd / ".agents/skills/ship/SKILL.md": "skill's",
        app.home / "commands/help.md": "my help",
        app.home / "commands/exit.md": "my exit",
        app.home / "commands/review.md": "my review",
    }.items():
        write(path, body)
    names = ("ship", "project:ship", "user:ship", "skill:ship", "user:help", "user:exit", "review")
    bodies = ["project's", "project's", "user's", "skill's", "my help", "my exit", "my review"]
    assert [app.expand(f"/{name}") for name in names] == bodies
    assert app.expand("/builtin:review").startswith("Review the")


def test_other_tools_folders_and_layouts(app, tmp_path):
    write(tmp_path / "gemini/git/fix.toml", 'description = "Fix it"\nprompt = "Fix {{args}}"')
    write(app.home / "config.toml", 'command_folders = ["~/gemini"]')
    bundle = write(app.home / "plugins/kit/.claude-plugin/plugin.json", "{}").parents[1]
    write(bundle / "commands/lint.md", "Run ${CLAUDE_PLUGIN_ROOT}/lint")
    write(bundle / "skills/pdf/SKILL.md", "---\ndescription: PDFs\n---\nRead it")
    assert app.expand("/git:fix the bug") == "Fix the bug"
    assert app.expand("/kit:lint") == app.expand("/lint") == f"Run {bundle}/lint"
    assert "/kit:lint, /kit:pdf" in app.send("/plugins")


def test_declared_arguments_are_asked_for_or_defaulted(app):
    header = (
        "arguments:\n  - name: env\n    choices: [dev, prod]\n  - name: tag\n    default: latest"
    )
    write(app.home / "commands/deploy.md", f"---\n{header}\n---\nDeploy {{{{tag}}}} to $env")
    assert listed(app)["deploy"].argument_hint == "<env> [tag]"
    app.answers.append("prod")
    app.send("/deploy")
    assert app.requests[0].messages[0].parts[-1].text == "Deploy latest to prod"
    with pytest.raises(UserError, match="For env, /deploy takes: dev, prod"):
        app.send("/deploy prdo")


def test_skills_are_offered_to_the_model_and_their_files_are_readable(app):
    skill = write(
        app.home / "skills/pdf/SKILL.md",
        "---\ndescription: Fill forms\n---\nIt costs $1. See forms.md",
    )
    write(skill.parent / "forms.md", "the forms")
    write(app.home / "skills/mine/SKILL.md", "---\ndisable-model-invocation: true\n---\nOnly mine")
    write(app.home / "skills/its/SKILL.md", "---\nuser-invocable: false\n---\nOnly its")
    assert app.call("skill", name="pdf", arguments="a.pdf").output.startswith("It costs $1. See")
    system = app.requests[0].system
    assert (
        "pdf: Fill forms" in system
        and "- its" in system
        and "mine" not in system
        and "costs" not in system
    )
    read = app.call("read", path=str(skill.parent / "forms.md"))
    assert "the forms" in read.output and read.reason == "it only reads"
    assert app.call("skill", name="mine").status == "failed"
    assert set(listed(app)) == {"pdf", "mine"} and "you or the agent" in app.send("/skills")


@pytest.mark.parametrize(
    "line",
    [
        "disable-model-invocation: ture",
        "disable-model-invocation:",
        "disable-model-invocation true",
        "disable-model-invokation: true",
    ],
)
def test_a_mistyped_flag_keeps_a_skill_from_the_model(app, line):
    write(app.home / "skills/mine/SKILL.md", f"---\ndescription: x\n{line}\n---\nOnly mine")
    assert app.call("skill", name="mine").status == "failed" and app.expand("/mine") == "Only mine"
    assert "SKILL.md: line 3: " in str(app.query("/worker-checks"))


def test_a_misnamed_file_is_mentioned(app):
    misnamed = ["commands/x.md.txt", "skills/a/SKILL.md.txt", "skills/b/SKILLS.md"]
    others = ["commands/x.md.bak", "skills/c/SKILL.md", "skills/c/SKILLS.md", "skills/d/notes.md"]
    for name in misnamed + others:
        write(app.home / name, "Body")
    shown = str(app.query("/worker-checks"))
    assert [name for name in misnamed + others if name in shown] == misnamed


def test_a_thousand_skills_stay_within_the_budget(app):
    for number in range(1000):
        write(
            app.home / f"skills/s{number}/SKILL.md", f"---\ndescription: {'long ' * 100}\n---\nBody"
        )
    app.send("hi")
    assert len(app.requests[0].system) < 15_000 and "- s999" in app.requests[0].system


def test_allowed_tools_may_name_the_plugins_own_script(app):
    needs.program("bwrap")
    bundle = write(app.home / "plugins/my kit/.claude-plugin/plugin.json", "{}").parents[1]
    rules = '["Bash(${CLAUDE_PLUGIN_ROOT}/x.sh:*)", "Skill(commit)"]'
    body = "Got !`${CLAUDE_PLUGIN_ROOT}/x.sh now`"
    write(bundle / "commands/go.md", f"---\nallowed-tools: {rules}\n---\n{body}")
    write(bundle / "x.sh", "#!/bin/sh\necho it $1").chmod(0o755)
    assert app.send("/go") == ""
    (call,) = app.transcript.calls.values()
    assert call.reason == "a rule" and app.requests[0].messages[0].parts[-1].text == "Got it now"
