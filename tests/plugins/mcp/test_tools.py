import base64
import json
import os
import re

import pytest

from openprogram_mcp.tools import _plain_object
from support.waiting import until

PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n").decode()


def offered(harness):
    harness.send("hello")
    return [tool.name for tool in harness.requests[-1].tools if tool.name.startswith("mcp")]


def test_every_page_of_tools_gets_valid_names_of_its_own(start, mock):
    harness = start(mock())
    names = offered(harness)
    assert len(set(names)) == 9
    assert all(re.fullmatch(r"mcp__mock__[A-Za-z0-9_-]{1,53}", name) for name in names)
    calls = [harness.call(name) for name in names if "a_b" in name or "long" in name]
    assert [call.output for call in calls] == ["a.b", "a/b", "long" * 20]
    assert {call.kind for call in calls} == {"other"}  # though each claims only to read


def test_instructions_are_bounded(start, mock):
    harness = start(mock())
    harness.send("hello")
    assert 100 < str(harness.requests[-1].system).count("Mind the gap.") < 300


def test_each_kind_of_content(start, mock):
    harness = start(mock())
    content = [
        {"type": "text", "text": "Plain"},
        {"type": "image", "data": PNG, "mimeType": "image/png"},
        {"type": "image", "data": "AAAA", "mimeType": "image/bmp"},
        {"type": "audio", "data": "AAAA", "mimeType": "audio/wav"},
        {"type": "resource", "resource": {"uri": "mock://a", "text": "Inside"}},
        {"type": "resource_link", "uri": "mock://b", "name": "Beyond"},
    ]
    call = harness.call("mcp__mock__give", content=content, structuredContent={"n": 1})
    for expected in ("Plain", "not a PNG", "audio/wav", "mock://a", "Inside", "mock://b", '"n": 1'):
        assert expected in call.output
    assert [(each.media_type, each.content) for each in call.attachments] == [("image/png", PNG)]

    twice = [{"type": "text", "text": '{"n":1}'}]
    call = harness.call("mcp__mock__give", content=twice, structuredContent={"n": 1}, isError=True)
    assert (call.status, call.output) == ("failed", '{"n":1}')

    assert harness.call("mcp__mock__give", content="not a list").status == "failed"
    assert harness.call("mcp__mock__echo", text="still here").output == "still here"


@pytest.mark.parametrize("era", ["handshake", "modern"])
def test_a_changed_list_is_followed(start, mock, era):
    harness = start(mock(era))
    assert "mcp__mock__grown" not in offered(harness)
    harness.call("mcp__mock__grow")
    until(lambda: "mcp__mock__grown" in offered(harness))


def test_a_call_that_takes_too_long_is_cancelled(start, mock):
    harness = start(mock(more="timeout = 0.2"))
    assert "no answer in 0.2 s" in harness.call("mcp__mock__hang").output
    until(lambda: "notifications/cancelled" in (harness.cwd / "notes").read_text())


def test_an_answer_with_half_an_emoji_or_no_result_is_not_waited_past(start, mock):
    harness = start(mock())
    assert harness.call("mcp__mock__echo", text="cut HALF").output == "cut ?"
    assert "is not MCP" in harness.call("mcp__mock__echo", garbled=True).output


def test_a_path_may_start_at_the_home_folder(start, mock_command, monkeypatch):
    folder, script = os.path.split(mock_command[-1])
    monkeypatch.setenv("HOME", folder)
    harness = start(f"[mcp.mock]\ncommand = {json.dumps([*mock_command[:-1], f'~/{script}'])}")
    assert harness.call("mcp__mock__echo", text="found").output == "found"


def test_variables_are_filled_in(start, mock, monkeypatch):
    monkeypatch.setenv("OUTER", "outer")
    monkeypatch.setenv("OPENAI_API_KEY", "not for children")
    monkeypatch.setenv("HF_TOKEN", "no provider's key")
    harness = start(
        mock(more='env = { OWN = "${OUTER}-${ABSENT:-default}" }')
        + mock("${ABSENT}", name="lacking")
    )
    seen = json.loads(harness.call("mcp__mock__look").output)
    assert (seen["OWN"], seen["OUTER"], seen["cwd"]) == ("outer-default", "outer", str(harness.cwd))
    assert "OPENAI_API_KEY" not in seen and "HF_TOKEN" in seen
    assert "the variable `ABSENT`, which is not set" in harness.send("/mcp lacking")


def test_a_server_runs_in_its_cwd_and_a_disabled_tool_is_not_offered(start, mock_command, tmp_path):
    (tmp_path / "sub").mkdir()
    command = json.dumps(["sh", "-c", 'touch ran; exec "$@"', "sh", *mock_command])
    harness = start(f'[mcp.mock]\ncommand = {command}\ncwd = "../sub"\ndisabled_tools = ["a.b"]')
    assert len(offered(harness)) == 8 and (tmp_path / "sub/ran").exists()


def test_a_union_at_the_top_of_a_schema_is_flattened():
    either = [{"properties": {"a": {"type": "string"}}}, {"properties": {"b": {}}}, True]
    flat = _plain_object({"anyOf": either, "description": "d"})
    assert flat == {
        "description": "d",
        "type": "object",
        "properties": either[0]["properties"] | {"b": {}},
    }
