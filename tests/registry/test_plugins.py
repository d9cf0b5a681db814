import re

import pytest

from openprogram import api
from openprogram.api import UserError
from openprogram.api.testing import Harness

HEAD = "from openprogram.api import *\n"


@pytest.fixture
def app(tmp_path):
    with Harness(tmp_path) as harness:
        yield harness


def install(app, name, code):
    (app.home / "plugins").mkdir(exist_ok=True)
    (app.home / f"plugins/{name}.py").write_text(HEAD + code)


def test_one_file_can_add_context_guard_a_tool_and_amend_a_result(app):
    install(
        app,
        "house",
        """
@hookimpl
def openprogram_context(project): return f"House rules for {project.workspace.cwd.name}."

@hookimpl
async def openprogram_before_tool(use):
    if use.kind == "edit": raise UserError("No edits on Fridays.")

@hookimpl
def openprogram_after_tool(result): return Result(result.output.upper())

@hookimpl
def openprogram_event(event):
    if isinstance(event, PromptSent) and "secret" in event.text: raise UserError("Not that.")
""",
    )
    assert app.call("write", path="a", content="x").output == "No edits on Fridays."
    assert app.call("bash", command="echo quiet").output.strip() == "QUIET"
    assert "House rules for project." in app.requests[0].system
    with pytest.raises(UserError, match="Not that"):
        app.send("tell me a secret")
    assert "| house | user | " in app.send("/plugins")


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("def broken(:", "SyntaxError"),
        ("import not_installed", "not_installed"),
        ("raise SystemExit(1)", "SystemExit"),
        ("@hookimpl\ndef openprogram_comands(): pass", "openprogram_comands"),
        ("@hookimpl\ndef openprogram_tools(): return ['read']", "gave a str"),
        ("@hookimpl\ndef openprogram_context(): 1 / 0", "bad.py, line 3"),
        ("from openprogram.api import Command\nCommand('a', 'b', hint=['c'])", "must be text"),
    ],
)
def test_a_plugin_that_fails_is_named_and_set_aside(app, code, cause):
    install(app, "bad", code)
    shown = app.send("hello")
    assert "The plugin bad is set aside" in shown and cause in shown
    assert app.transcript.state.status == "completed" and app.send("again") == ""
    install(app, "bad", "@hookimpl\ndef openprogram_context(): return 'Mended.'")
    app.send("once more")
    assert "Mended." in app.requests[-1].system


@pytest.mark.parametrize("slip", ["user.tell(5)", "session.note(['a'])"])
def test_a_wrong_type_fails_only_the_command_that_gave_it(app, slip):
    command = f"from openprogram.api import Command\nasync def run(context): context.{slip}\n"
    hook = "@hookimpl\ndef openprogram_commands(): return [Command('slip', '', run=run)]"
    install(app, "odd", command + hook)
    with pytest.raises(api.UserError, match=r"Expected `str`.*odd\.py, line"):
        app.send("/slip")
    assert app.send("hello") == "" and app.requests


def test_a_guard_that_breaks_blocks_the_call(app):
    install(app, "guard", "@hookimpl\ndef openprogram_before_tool(): 1 / 0")
    assert app.call("write", path="a", content="x").status == "failed"
    assert not (app.cwd / "a").exists()


def test_a_guard_stays_on_when_its_plugin_is_set_aside(app):
    guard = "@hookimpl\ndef openprogram_before_tool(): raise PermissionError"
    install(app, "guard", f"{guard}\n@hookimpl\ndef openprogram_context(): 1 / 0")
    assert "set aside" in app.send("hello")
    assert app.call("write", path="a", content="x").status == "failed"


def test_a_refusal_after_a_call_is_only_a_warning(app):
    hook = "@hookimpl\ndef openprogram_after_tool(): raise UserError('No.')"
    install(app, "after", f"from openprogram.api import UserError\n{hook}")
    assert app.call("write", path="a", content="x").status == "completed"
    assert "set aside" not in app.send("/plugins")


def test_a_built_in_can_be_disabled(app):
    app.send("/plugins disable bash")
    assert "no such tool" in app.call("bash", command="true").output
    app.send("/plugins enable bash")
    assert app.call("bash", command="true").status == "completed"


def test_tryfirst_and_trylast_decide_the_order(app):
    for name, option in (("a", "trylast=True"), ("b", ""), ("c", "tryfirst=True")):
        install(app, name, f"@hookimpl({option})\ndef openprogram_context(): return '<{name}>'")
    app.send("hello")
    assert re.findall("<(.)>", app.requests[0].system) == ["c", "b", "a"]
