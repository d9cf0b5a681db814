"""Putting files back for a command, and letting the session know."""

from openprogram.api import CommandContext, UserError
from openprogram_checkpoints.access import in_store
from openprogram_checkpoints.planning import Plan
from openprogram_checkpoints.restoring import restore
from openprogram_checkpoints.versions import first_few, shown

_NAMED_TO_THE_MODEL = 20


def require_idle(context: CommandContext) -> None:
    context.require_control()
    if context.state.busy:
        raise UserError("A turn is running. Wait for it, or stop it first.")


async def carry_out(context: CommandContext, plan: Plan, label: str) -> int:
    require_idle(context)
    session = context.state.id
    step = await in_store(context.project, lambda store: restore(store, plan, session, label))
    record_restoring(context, plan)
    return step


def record_restoring(context: CommandContext, plan: Plan) -> None:
    if not (paths := [shown(write.path) for write in plan.listed()]):
        return
    session = context.session
    session.note(
        f"{'Redone' if plan.is_redo else 'Changed back'}: {first_few(paths)}.", changed=paths
    )
    names = first_few(paths, _NAMED_TO_THE_MODEL)
    done = "put back" if plan.is_redo else "took back"
    session.tell_model(
        f"The user {done} changes to these files, so read them again before use: {names}."
    )
    if session.state.published.get("verdict") == "passed":  # no check has seen them as they are
        session.publish("verdict", "unverified")
