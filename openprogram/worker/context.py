"""The `CommandContext` that handlers get."""

from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path

from openprogram.agent import tokens
from openprogram.agent.calls import tool_spec
from openprogram.agent.history import in_context, latest_compaction
from openprogram.agent.models import ModelAccess
from openprogram.agent.prompt import system_prompt
from openprogram.errors import UserError
from openprogram.protocol.events import ViewOpened
from openprogram.protocol.items import ToolCall, UserMessage
from openprogram.protocol.requests import Decide, Submit
from openprogram.protocol.state import Mode, Queued, SessionState
from openprogram.registry.backends import Backend
from openprogram.registry.context import Check, PluginInfo
from openprogram.registry.tools import Tool
from openprogram.registry.user import User
from openprogram.settings import config
from openprogram.settings.grants import Grants
from openprogram.worker import stored, trusting
from openprogram.worker.bound_session import BoundSession
from openprogram.worker.forwarding import forwarded
from openprogram.worker.scope import Scope
from openprogram.worker.seat import Seat
from openprogram.worker.turns import Turns


class Context:
    def __init__(
        self,
        seat: Seat,
        scope: Scope,
        arguments: str,
        submit: Callable[[Submit], Awaitable[bool]],
    ) -> None:
        self.arguments, self.project = arguments, scope
        self.user: User = seat.user
        self.sessions = stored.StoredSessions(seat.hub)
        self.line = Submit("", "")  # that called the command
        self.has_sent = False
        self._seat, self._submit = seat, submit

    @property
    def state(self) -> SessionState:
        return self._seat.session.state

    @property
    def session(self) -> BoundSession:
        return BoundSession(self._seat.session, self.project)

    @property
    def turns(self) -> "TurnControl":
        return TurnControl(self._seat, self.project)

    @property
    def models(self) -> ModelAccess:
        return self.project.models

    @property
    def tools(self) -> Sequence[Tool]:
        return list(self.project.tools().values())

    @property
    def grants(self) -> Grants:
        return Grants(self._seat.hub.home, self.project.workspace.root)

    def plugins(self) -> list[PluginInfo]:
        return self.project.describe_plugins()

    async def checks(self) -> list[Check]:
        answers = await self.project.plugins.tell("checks", context=self)
        found = list(self.project.commands().problems)
        try:
            self.project.gate()
            found += self.project.remarks_on_settings()
            found += system_prompt(self.project.workspace, [])[1]
        except UserError as error:
            found.append(str(error))
        problems = [Check("Files", False, problem) for problem in dict.fromkeys(found)]
        return [check for answer in answers for check in answer] + (
            problems or [Check("Files", True, "Settings, commands, skills and plugins load.")]
        )

    def new_session(self, *, cwd: Path | None = None, model: str = "") -> None:
        old, hub = self.state, self._seat.hub
        agent = "" if model else old.agent
        # Permissions were given for one folder, and don't follow to another.
        granted = {} if cwd else {"mode": old.mode, "added_folders": old.added_folders}
        self._move(
            hub.create(
                str(cwd or old.cwd),
                "",
                model=model or old.model,
                effort=old.effort,
                agent=agent,
                **granted,
            )
        )

    def resume(self, session_id: str) -> None:
        self._move(self._seat.hub.find(session_id))

    def fork(self, before: int | None = None) -> None:
        self._move(stored.fork(self._seat.hub, self._seat.turns, before))
        self._seat.turns.open(self.project)  # even for a script: plugins must hear of the fork

    def take_control(self) -> None:
        self._seat.take_control()

    def require_control(self) -> None:
        self._seat.require_control()

    def set_mode(self, mode: Mode) -> None:
        self._change(mode=mode)

    def set_effort(self, effort: str) -> None:
        self._change(effort=effort)

    def set_allowed(self, rules: Sequence[str]) -> None:
        self._change(allowed=list(rules))

    async def set_model(self, model: str) -> None:
        self.require_control()
        await self.models.prepare(model, self.user)
        self._change(model=model, agent="", context_window=0)

    def backends(self) -> list[Backend]:
        return list(self.project.backends().values())

    def set_agent(self, name: str) -> None:
        self._change(agent=name and self.project.backend(name).name, context_window=0)

    def save_setting(self, *names: str, value: object) -> None:
        config.save(self._seat.hub.home, names, value)
        self.project = self._seat.scope()

    async def review_trust(self, answer: bool | None = None) -> None:
        await trusting.review(self.project, self.user, answer)
        self.project = self._seat.scope()
        self.project.tools()  # so that its servers start or stop

    def open_view(self, name: str) -> bool:
        if self._seat.has_views:
            self._seat.send(ViewOpened(name))
        return self._seat.has_views

    async def send(self, text: str, *, steer: bool = True) -> None:
        self.has_sent |= await self._submit(forwarded(self.line, text, steer))
        self.project = self._seat.scope()

    def _change(self, **fields: object) -> None:
        self.require_control()
        self._seat.session.update(**fields)

    def _move(self, turns: Turns) -> None:
        self._seat.is_observer = False
        self._seat.take(turns)
        self.project = self._seat.scope()


class TurnControl:
    def __init__(self, seat: Seat, scope: Scope) -> None:
        self._seat, self._scope = seat, scope

    @property
    def queue(self) -> Sequence[Queued]:
        return self._seat.session.queue

    def unqueue(self, position: int) -> UserMessage:
        return self._controlled().unqueue(position)

    def promote(self, position: int) -> None:
        self._controlled().promote(position, self._scope)

    def resume_queue(self) -> None:
        self._controlled().resume_queue(self._scope)

    def cancel(self) -> None:
        self._controlled().cancel()

    def compact(self, focus: str = "") -> None:
        self._controlled().compact(self._scope, focus)

    def waiting(self) -> list[ToolCall]:
        return self._seat.session.waiting()

    def decide(self, decision: Decide) -> None:
        self._seat.session.decide(decision)

    def context_usage(self) -> dict[str, int]:
        scope, history = self._scope, self._seat.session.history()
        items = in_context(history, latest_compaction(history))
        usage = {
            "System prompt and instructions": tokens.of_text(
                system_prompt(scope.workspace, scope.context())[0]
            ),
            "Tool definitions": tokens.of_tools(map(tool_spec, scope.tools().values())),
        }
        for item in items:
            label = "Your messages" if isinstance(item, UserMessage) else "Replies and thinking"
            label = f"Results of {item.name}" if isinstance(item, ToolCall) else label
            label = label if item.id else "Summary of earlier turns"
            usage[label] = usage.get(label, 0) + tokens.of_items([item])
        return usage

    def _controlled(self) -> Turns:
        self._seat.require_control()
        return self._seat.turns
