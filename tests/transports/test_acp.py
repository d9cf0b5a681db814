"""The official SDK's client, in the editor's place."""

import asyncio
import base64
import contextlib
import json

import acp
import pytest
from acp import schema

from support.model import Gate, Refusal, Thought, call
from support.waiting import PATIENCE
from support.world import COMMAND


class Editor:
    def __init__(self):
        self.updates, self.requests, self.picks = [], [], []
        self._changed = asyncio.Event()

    async def session_update(self, session_id, update, **_):
        self.updates.append(update)
        self._changed.set()

    async def request_permission(self, session_id, tool_call, options, **_):
        self.requests.append((tool_call, options))
        pick = self.picks.pop(0)
        id = next(each.option_id for each in options if each.name.lower().startswith(pick))
        outcome = schema.AllowedOutcome(outcome="selected", option_id=id)
        return schema.RequestPermissionResponse(outcome=outcome)

    def of(self, kind):
        return [update for update in self.updates if update.session_update == kind]

    def text(self, kind="agent_message_chunk"):
        return "".join(update.content.text for update in self.of(kind))

    async def until(self, holds):
        async with asyncio.timeout(PATIENCE):
            while not holds():
                self._changed.clear()
                await self._changed.wait()


@contextlib.asynccontextmanager
async def connected(world):
    editor = Editor()
    spawned = acp.spawn_agent_process(editor, COMMAND, "acp", env=world.env, cwd=world.home)
    async with spawned as (agent, _):
        assert (await agent.initialize(protocol_version=1)).agent_capabilities.load_session
        yield editor, agent


def text(words):
    return schema.TextContentBlock(type="text", text=words)


def test_a_turn_with_an_approval_then_its_replay(world, model):
    notes, cwd = world.write("my notes.txt", "one\ntwo\n"), str(world.project)
    steps = [{"text": "Edit", "status": "active"}]
    model.reply(Thought("Hmm."), call("plan", steps=steps), call("read", path="my notes.txt"))
    model.reply(call("edit", path="my notes.txt", old_text="two", new_text="2"))
    model.reply("All ", "done.")
    png = base64.b64encode(b"\x89PNG\r\n\x1a\n").decode()
    unsaved = schema.TextResourceContents(uri=f"file://{cwd}/b.py#L1:2", text="selected lines")
    prompt = [
        text("fix "),
        schema.ResourceContentBlock(type="resource_link", name="notes", uri=notes.as_uri()),
        schema.EmbeddedResourceContentBlock(type="resource", resource=unsaved),
        schema.ImageContentBlock(type="image", data=png, mime_type="image/png"),
    ]

    async def main():
        async with connected(world) as (editor, agent):
            id = (await agent.new_session(cwd=cwd, mcp_servers=[])).session_id
            editor.picks = ["approve"]
            assert (await agent.prompt(session_id=id, prompt=prompt)).stop_reason == "end_turn"
            assert notes.read_text() == "one\n2\n"
            assert all(part in json.dumps(model.requests[0]) for part in ("two", "selected l", png))
            ((asked, options),) = editor.requests
            diff = asked.content[0]
            assert (diff.path, diff.old_text, diff.new_text) == (
                str(notes),
                "one\ntwo\n",
                "one\n2\n",
            )
            assert (asked.kind, asked.locations[0].path) == ("edit", str(notes))
            assert {each.kind for each in options} == {"allow_once", "allow_always", "reject_once"}
            assert editor.of("tool_call_update")[-1].status == "completed"
            assert (editor.text(), editor.text("agent_thought_chunk")) == ("All done.", "Hmm.")
            assert editor.of("plan")[0].entries[0].status == "in_progress"
            assert not editor.of("user_message_chunk")

            editor.updates.clear()
            (listed,) = (await agent.list_sessions(cwd=cwd)).sessions
            assert not (await agent.list_sessions(cwd=str(world.home))).sessions
            await agent.load_session(cwd=cwd, session_id=listed.session_id, mcp_servers=[])
            assert editor.text("user_message_chunk") == 'fix @"my notes.txt" b.py#L1:2 [image #1]'
            assert [each.status for each in editor.of("tool_call")] == ["completed"] * 3
            assert editor.text() == "All done."

    asyncio.run(main())


def test_commands_modes_cancelling_and_failures(world, model):
    async def main():
        async with connected(world) as (editor, agent):
            server = schema.McpServerStdio(name="docs", command="/bin/false", args=[], env=[])
            id = (await agent.new_session(cwd=str(world.project), mcp_servers=[server])).session_id
            await editor.until(lambda: editor.of("available_commands_update"))
            names = {c.name for c in editor.of("available_commands_update")[0].available_commands}
            assert "review" in names
            assert "theme" not in names
            assert "not used: docs" in editor.text()

            await agent.prompt(session_id=id, prompt=[text("/help")])
            assert "`/review" in editor.text() and "`/theme" not in editor.text()

            editor.picks = ["plan"]
            await agent.prompt(session_id=id, prompt=[text("/mode")])
            await agent.set_session_mode(session_id=id, mode_id="ask")
            await editor.until(lambda: editor.of("current_mode_update")[1:])
            assert [u.current_mode_id for u in editor.of("current_mode_update")] == ["plan", "ask"]
            with pytest.raises(acp.RequestError):
                await agent.set_session_mode(session_id=id, mode_id="yolo")

            model.reply("Started", gate := Gate())
            turn = asyncio.create_task(agent.prompt(session_id=id, prompt=[text("go")]))
            await editor.until(lambda: "Started" in editor.text())
            await agent.cancel(session_id=id)
            assert (await turn).stop_reason == "cancelled"
            gate.set()

            model.reply(call("write", path="a.txt", content="a"))
            model.reply("Then not.")
            editor.picks = ["deny"]
            await agent.prompt(session_id=id, prompt=[text("write")])
            assert editor.of("tool_call_update")[-1].status == "failed"
            assert not (world.project / "a.txt").exists()

            world.end_worker()  # the page that reattaching brings is no news
            editor.picks = ["no answer"]
            await agent.prompt(session_id=id, prompt=[text("/plan tidy up")])
            assert editor.text().count("Then not.") == 1 and not editor.of("user_message_chunk")

            model.reply(Refusal(400, "out of order"))
            with pytest.raises(acp.RequestError, match="out of order"):
                await agent.prompt(session_id=id, prompt=[text("again")])
            with pytest.raises(acp.RequestError, match="no command /nope"):
                await agent.prompt(session_id=id, prompt=[text("/nope")])
            with pytest.raises(acp.RequestError, match="no session"):
                await agent.load_session(cwd=str(world.project), session_id="zz", mcp_servers=[])

    asyncio.run(main())
