"""/rewind and /undo."""

from openprogram.api import (
    Choice,
    CommandContext,
    ToolCall,
    UserError,
    UserMessage,
    count,
    gist,
)
from openprogram_checkpoints.access import in_store
from openprogram_checkpoints.applying import carry_out, record_restoring, require_idle
from openprogram_checkpoints.planning import Plan, plan_undoing
from openprogram_checkpoints.records import Step
from openprogram_checkpoints.store import Store

_YES = "--yes"
_GIST_CHARACTERS = 50
_SCOPES = (
    Choice("both", "Files and conversation"),
    Choice("files", "Files", "the conversation stays"),
    Choice("conversation", "Conversation", "the files stay"),
)
_USAGE = "Use /rewind [TURN] [files|conversation|both] [--yes], or /rewind undo."


async def rewind(context: CommandContext) -> None:
    words = [word for word in context.arguments.lower().split() if word != _YES]
    require_idle(context)
    if words == ["undo"]:
        await _undo_rewind(context)
        return
    numbers = [word for word in words if word.isdecimal() and len(word) < 10]
    scopes = [word for word in words if any(word == each.value for each in _SCOPES)]
    if numbers[:1] + scopes[:1] not in (words, words[::-1]):
        raise UserError(_USAGE)
    number, message = await _choose_turn(context, numbers)
    scope = scopes[0] if scopes else await context.user.pick("Rewind what?", _SCOPES)
    state, calls = context.state, _calls(context, after=message.id - 1)

    def plan_files(store: Store) -> Plan:
        store.enrol(state)
        return plan_undoing(store, store.records.calls(state.id, calls))

    plan = Plan() if scope == "conversation" else await in_store(context.project, plan_files)
    preview = plan.preview()
    if scope == "files" and not plan.writes:
        context.user.tell(preview)
        return
    if scope != "files":
        queued = " What is queued stays in the original." * bool(context.turns.queue)
        copied = f"The conversation goes on in a copy, without turn {number} onwards.{queued}"
        preview = f"{copied}\n\n{preview}"
    prompt = gist(message.in_brief, _GIST_CHARACTERS)
    if not await _agrees(context, f"Rewind to before turn {number}, “{prompt}”?", preview):
        return
    label = f"the rewind to before turn {number}"
    if scope == "conversation":
        step = await _record(context, label)
    else:
        step = await carry_out(context, plan, label)
    if scope != "files":
        await _fork(context, message, step)
        record_restoring(context, plan)
    _report(context, f"Rewound to before turn {number}", plan, can_undo=bool(step))


async def undo(context: CommandContext) -> None:
    if context.arguments.strip().lower() not in ("", _YES):
        raise UserError("Use /undo [--yes]. To go back by turns, use /rewind.")
    require_idle(context)
    state, calls = context.state, _calls(context)

    def find(store: Store) -> tuple[Step, Plan]:
        store.enrol(state)
        for step in reversed(store.records.calls(state.id, calls)):
            if not step.is_spent and (step.problem or store.changed_by(step.id)):
                return step, plan_undoing(store, [step])
        raise UserError("There is nothing to undo.")

    step, plan = await in_store(context.project, find)
    if plan.writes:
        if not await _agrees(context, f"Undo {step.label}?", plan.preview()):
            return
        await carry_out(context, plan, f"the undoing of {step.label}")
        _report(context, f"Undid {step.label}", plan)
    else:
        lines = [f"Nothing of {step.label} can be undone.", *plan.left_alone()]
        context.user.warn("\n".join([*lines, "/undo again goes further back."]))
    await in_store(context.project, lambda store: store.records.amend_step(step.id, is_spent=True))


async def _undo_rewind(context: CommandContext) -> None:
    session = context.state.id

    def find(store: Store) -> tuple[Step, Plan]:
        if not (step := store.records.last_restore(session)):
            raise UserError("There is no rewind to take back.")
        return step, plan_undoing(store, [step])

    def close(store: Store) -> None:
        store.records.reinstate(step.id)
        for each in (step.id, undoing):
            store.records.amend_step(each, is_spent=True)

    step, plan = await in_store(context.project, find)
    plan.is_redo = True
    goes_back = step.fork == session and any(s.id == step.session for s in context.sessions.all())
    preview = "You return to the earlier conversation.\n\n" * goes_back + plan.preview()
    if not await _agrees(context, f"Take back {step.label}?", preview):
        return
    undoing = await carry_out(context, plan, "")
    await in_store(context.project, close)
    if goes_back:
        context.resume(step.session)
        record_restoring(context, plan)
    _report(context, f"Took back {step.label}", plan, can_undo=False)


async def _choose_turn(context: CommandContext, given: list[str]) -> tuple[int, UserMessage]:
    turns: list[tuple[UserMessage, set[str]]] = []
    for item in context.session.items():
        if isinstance(item, UserMessage) and item.begins_a_turn:
            turns.append((item, set()))
        elif isinstance(item, ToolCall) and turns:
            turns[-1][1].update(item.changed)
    if not turns:
        raise UserError("There is no turn to rewind yet.")
    choices = [
        Choice(
            str(n),
            f"{n}  {gist(message.in_brief, _GIST_CHARACTERS)}",
            count(len(files), "file") * bool(files),
        )
        for n, (message, files) in enumerate(turns, 1)
    ]
    number = int(given[0] if given else await context.user.pick("Rewind to before", choices[::-1]))
    if not 1 <= number <= len(turns):
        raise UserError(f"There is no turn {number}. The latest is {len(turns)}.")
    return number, turns[number - 1][0]


def _is_agreed(context: CommandContext) -> bool:
    return _YES in context.arguments.lower().split()


async def _agrees(context: CommandContext, title: str, preview: str) -> bool:
    if _is_agreed(context):
        context.user.tell(preview)
    elif not context.session.is_attended:
        context.user.tell(preview)
        raise UserError(f"Nothing was changed. Add {_YES} to go ahead.")
    else:
        choices = [Choice("no", "No"), Choice("yes", "Yes")]
        if await context.user.pick(title, choices, details=preview) != "yes":
            context.user.tell("Nothing was changed.")
            return False
    require_idle(context)
    return True


async def _record(context: CommandContext, label: str) -> int:
    """A step with no files. The conversation rewinds even where the store doesn't work."""
    session = context.state.id
    try:
        return await in_store(
            context.project, lambda store: store.records.add_step(session, "restore", 0, label, {})
        )
    except UserError:
        return 0


async def _fork(context: CommandContext, message: UserMessage, step: int) -> None:
    context.fork(before=message.id)
    if message.in_plan_mode:  # the plan's approval has been rewound too
        context.set_mode("plan")
    context.user.hand_back(message)
    if step:
        fork = context.state.id
        await in_store(context.project, lambda store: store.records.amend_step(step, fork=fork))


def _report(context: CommandContext, done: str, plan: Plan, can_undo: bool = True) -> None:
    context.user.tell(f"{done}.{' /rewind undo takes this back.' * can_undo}")
    if (left := plan.left_alone()) and not _is_agreed(context):  # else the preview is just above
        context.user.warn("\n".join(["Left alone:", *left]))


def _calls(context: CommandContext, after: int = 0) -> set[int]:
    # What another agent changes without a call of its own is filed under the turn's message.
    return {i.id for i in context.session.items(after) if isinstance(i, ToolCall | UserMessage)}
