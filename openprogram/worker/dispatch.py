"""What a submitted line becomes: a handler's run, an expanded prompt, or a plain message."""

import asyncio
import functools
import os
from pathlib import Path

from msgspec.structs import replace

from openprogram.agent import tokens
from openprogram.agent.compaction import FULL_AT
from openprogram.errors import UserError, exits_contained
from openprogram.permissions import Rule
from openprogram.protocol.events import Choice
from openprogram.protocol.images import MAX_IMAGES
from openprogram.protocol.items import Attachment, TurnOptions, UserMessage
from openprogram.protocol.requests import Decide, Submit
from openprogram.protocol.state import EFFORTS
from openprogram.registry import invocation
from openprogram.registry.commands import Command, Prompt
from openprogram.registry.happenings import PromptSent
from openprogram.registry.user import Dismissed
from openprogram.text.credentials import api_keys_in
from openprogram.text.phrases import short_number
from openprogram.worker import stored, trusting
from openprogram.worker.attachments import attach
from openprogram.worker.bound_session import BoundSession
from openprogram.worker.context import Context
from openprogram.worker.forwarding import pastes_within
from openprogram.worker.scope import Scope
from openprogram.worker.seat import Seat

_WAIT_FOR_PLUGINS = 65.0  # an MCP server gives up sooner, and says so
_NOTICEABLE_WAIT = 0.3
_WAYS_TO_WRITE = (
    Choice("fork", "Fork it", "send this in a copy of the conversation"),
    Choice("take", "Take control", "any other terminal then watches"),
)
_NO_MODEL = (
    "No model is set up. Run `openprogram tui` to choose one, pass --model PROVIDER/MODEL, "
    "or set a key such as ANTHROPIC_API_KEY."
)


async def dispatch(seat: Seat, request: Submit) -> bool:
    """Whether it became a message, or a command sent one for it."""
    if (earlier := seat.hub.log.receiver(request.key)) is not None:
        if earlier:
            return True
        raise UserError("The connection broke while that ran, so it may not have finished.")
    seat.hub.keep_secret(api_keys_in(request.text))
    message, mentions = UserMessage(invocation.unescape(request.text)), request.mentions
    scope, called = seat.scope(), invocation.parse(request.text)
    is_about_trust = called and called.name == "trust"
    if (unasked := scope.setup.trust.unasked()) and seat.user.attended and not is_about_trust:
        await trusting.ask_about(unasked, scope.setup.trust, seat.user)
        scope = seat.scope()
    if (
        called
        and called.arguments
        and os.path.exists(f"/{called.name}")
        and called.name not in scope.commands()
    ):
        called = None  # as in "/tmp is full"
    if called:
        command, context = await resolve(seat, scope, called)
        context.line = request
        if command.run:
            if called.arguments and command.source == "builtin" and not command.hint:
                raise UserError(f"/{command.name} takes no arguments.")
            if request.key:  # sent again after a reconnection, it must not run twice
                seat.hub.log.mark_command(request.key)
            with exits_contained():
                await command.run(context)
            return context.has_sent
        message, own_mentions = await _expand(seat, command, context, request.text)
        mentions = [*own_mentions, *mentions]
    if not (message.text if message.expansion is None else message.expansion).strip():
        raise UserError("There is nothing to send.")
    if not seat.has_control():
        await _ask_for_control(seat)
    gate, scope = scope.gate(), await _ready(seat, scope)
    attachments = [
        *message.attachments,
        *request.attachments,
        *await attach(mentions, scope.workspace, gate, seat.user),
    ]
    is_an_answer = request.steer and not called and _answers_a_question(seat, message.text)
    if is_an_answer and not attachments:  # those can go only with a message
        return False
    if sum(attachment.is_image for attachment in attachments) > MAX_IMAGES:
        raise UserError(f"A message can carry {MAX_IMAGES} images at most.")
    message = replace(message, attachments=await _from_hooks(message, seat, scope) + attachments)
    message = replace(message, pastes=pastes_within(message.text, request))
    _require_room(message, seat, scope)
    if seat.hub.log.receiver(request.key) is None:  # a copy sent again may have overtaken this one
        seat.turns.submit(message, scope, request.key, request.steer, request.in_order)
    return True


async def resolve(
    seat: Seat, scope: Scope, called: invocation.Invocation, *, wait: bool = True
) -> tuple[Command, Context]:
    table = scope.commands()
    if wait and called.name not in table and scope.loaded.is_starting:
        seat.user.progress(f"Looking for /{called.name} among what is still starting")
        await scope.loaded.started(_WAIT_FOR_PLUGINS, lambda: called.name in scope.commands())
        table = scope.commands()
    context = Context(seat, scope, called.arguments, functools.partial(dispatch, seat))
    return table.find(called.name), context


async def prompt_of(command: Command, context: Context) -> Prompt:
    if not command.prompt:
        raise UserError(
            f"/{command.name} {'sends no prompt' if command.run else 'needs a terminal'}."
        )
    with exits_contained():
        prompt = await command.prompt(context)
    return Prompt(prompt) if isinstance(prompt, str) else prompt


async def _expand(
    seat: Seat, command: Command, context: Context, typed: str
) -> tuple[UserMessage, list[str]]:
    """The message, and the files in the workspace that the command names."""
    prompt, scope = await prompt_of(command, context), context.project
    trust, options = scope.setup.trust, prompt.options
    if command.claim in trust.unasked() and seat.user.attended:
        await trusting.ask_about(trust.unasked(), trust, seat.user)
    if command.claim and not trust.allows(command.claim):
        seat.user.warn(f"The allowed-tools of /{command.name} wait for `openprogram trust`.")
        options = replace(options, allowed_tools=[])
    message = UserMessage(
        typed,
        prompt.text,
        [*prompt.attachments],
        earlier=[*prompt.earlier],
        snippets=[*prompt.snippets],
        options=await _usable(options, seat, scope),
    )
    workspace = scope.workspace
    return message, [
        each for each in prompt.mentions if workspace.contains(workspace.resolve(each))
    ]


async def _usable(options: TurnOptions, seat: Seat, scope: Scope) -> TurnOptions:
    """A header may have been written for another tool. What can't apply here is passed over."""
    model, effort, rules = "", options.effort, []
    if options.model not in ("", "inherit"):
        model = await scope.models.same_provider_match(seat.session.state.model, options.model)
        if not model:
            seat.user.warn(f"This provider has no model {options.model}, so the session's is used.")
    if effort and effort not in EFFORTS:
        seat.user.warn(f"There is no effort called {effort}. There are: {', '.join(EFFORTS)}.")
        effort = ""
    for text in options.allowed_tools:
        try:
            rules.append(str(Rule.parse(text)))
        except UserError as error:
            seat.user.warn(f"In allowed-tools: {error}")
    return TurnOptions(model, effort, rules)


async def _ask_for_control(seat: Seat) -> None:
    if not seat.user.attended:
        seat.require_control()
    if await seat.user.pick("You are only watching this session.", _WAYS_TO_WRITE) == "fork":
        seat.is_observer = False
        seat.take(stored.fork(seat.hub, seat.turns, None))
    else:
        seat.take_control()


async def _from_hooks(message: UserMessage, seat: Seat, scope: Scope) -> list[Attachment]:
    """If they are slow, the user is told, and so can stop the message."""
    sent = PromptSent(message.expansion or message.text)
    loop = asyncio.get_running_loop()
    telling = loop.call_later(_NOTICEABLE_WAIT, seat.user.progress, "Waiting for a hook")
    try:
        await seat.turns.opened()  # a prompt's hook may rest on what the session's has set up
        added = await BoundSession(seat.session, scope).announce(sent)
        return await seat.turns.opening_context() + added
    finally:
        telling.cancel()


def _answers_a_question(seat: Seat, text: str) -> bool:
    """Words sent while the agent waits for an answer are that answer."""
    asking = next((call for call in seat.session.waiting() if call.question), None)
    if asking:
        seat.session.decide(Decide(asking.id, approve=True, feedback=asking.answer_meant_by(text)))
    return asking is not None


def _require_room(message: UserMessage, seat: Seat, scope: Scope) -> None:
    state, size = seat.session.state, tokens.of_items([message])
    window = scope.models.window(state.model, state.context_window)
    if window and size > window * FULL_AT:
        raise UserError(
            f"That message is about {short_number(size)} tokens, and the model's window is "
            f"{short_number(window)}. Shorten it, or save it as a file for the agent to read."
        )


async def _ready(seat: Seat, scope: Scope) -> Scope:
    """Settle what a turn needs first: a folder to work in, and a model."""
    if not Path(seat.session.state.cwd).is_dir():
        raise UserError(f"This session's folder, {seat.session.state.cwd}, is gone. Try /new.")
    if seat.session.state.needs_model:
        if default := scope.models.default():
            seat.session.update(model=default)
        elif seat.user.attended:
            asked_in = seat.session
            try:
                await dispatch(seat, Submit("", "/setup"))
            except Dismissed:
                raise UserError("Nothing was sent, as there is no model yet. Try /setup.") from None
            if seat.session is not asked_in:
                raise UserError("The tour's model is scripted, so your message was not sent.")
            scope = seat.scope()
    if agent := seat.session.state.agent:
        scope.backend(agent)
        seat.turns.open(scope)
        return scope
    if not seat.session.state.model:
        raise UserError(_NO_MODEL)
    await scope.models.prepare(seat.session.state.model, seat.user)
    seat.turns.open(scope)
    if not seat.user.attended:  # its one turn is its only chance
        await seat.turns.opened()
        await scope.loaded.started(_WAIT_FOR_PLUGINS)
    return scope
