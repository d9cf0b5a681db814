import json

import pytest

from openprogram.api import Attachment, SessionState, Thinking, ToolCall, UserError, UserMessage
from openprogram.api.testing import Harness
from openprogram_export.formats import FORMATS
from openprogram_export.record import make_record

KEY = "sk-" + "a1B2c3D4" * 4


@pytest.mark.parametrize("format", FORMATS)
def test_no_format_shows_a_secret_a_signature_or_an_image(format):
    text = f"use {KEY}"
    arguments = {"db": {"password": "swordfish"}, "argv": ["--token", "opensesame"], KEY: 1}
    items = [
        UserMessage(text, attachments=[Attachment("shot.png", "PIXELS", "image/png")], id=1),
        Thinking("hmm", echo="SIGNATURE", id=2),
        ToolCall("c", "deploy", arguments, output=f"```\nKEY={KEY}\nshipped", id=3),
    ]
    written = FORMATS[format](make_record(SessionState("id", "/app", title=text[:18]), items))
    for hidden in (KEY[:10], "swordfish", "opensesame", "PIXELS", "SIGNATURE"):
        assert hidden not in written
    for kept in ("use [redacted]", "shot.png", "hmm", "deploy", "--token", "shipped"):
        assert kept in written


@pytest.mark.parametrize("format", FORMATS)
def test_what_a_secret_file_holds_is_withheld(tmp_path, format):
    with Harness(tmp_path) as app:
        (app.cwd / ".env").write_text("PET=aardvark\n")
        (app.cwd / "link").symlink_to(".env")
        calls = [
            app.call("read", path="link"),
            app.call("grep", pattern="PET", path=".env"),
            app.call("write", path=".env", content="PET=aardvark\nFOOD=termites\n"),
        ]
    assert "aardvark" in calls[0].output and "termites" in calls[2].diff
    files = [Attachment(name, "aardvark") for name in (".env", "id_rsa (cut)")]
    message = UserMessage("see", attachments=[*files, Attachment("notes.txt", "harmless")])
    written = FORMATS[format](make_record(SessionState("id", "/app"), [message, *calls]))
    assert "aardvark" not in written and "termites" not in written
    assert "harmless" in written and ".env" in written and "withheld" in written


def test_files_are_private_and_never_overwritten(tmp_path):
    with Harness(tmp_path) as app:
        (app.cwd / "notes.txt").write_text("the contents")
        app.call("read", path="notes.txt")
        app.send('/save "my log.json"')
        saved = app.cwd / "my log.json"
        assert "the contents" in json.loads(saved.read_text())["items"][1]["output"]
        assert saved.stat().st_mode & 0o777 == 0o600

        for line, complaint in {
            "notes.txt": "exists",
            "--format pdf": "no format",
            "--format": "Use /export",
            "a b": "quotes",
            "missing/a.md": "not written",
        }.items():
            with pytest.raises(UserError, match=complaint):
                app.send(f"/export {line}")
        assert (app.cwd / "notes.txt").read_text() == "the contents"

        app.send("/export")
        app.send("/export")
        assert len(list(app.home.glob("exports/*.md"))) == 2


def test_a_fence_that_a_reply_left_open_is_closed(world, model):
    model.reply("```python\nx = 1\n")
    world.run("tui", input="one\ntwo\n/export out.md\n")
    assert "```python\nx = 1\n```\n\n## You" in world.read("out.md")
