"""/diff, and the hidden commands behind the Changes view."""

from openprogram.api import CommandContext, UserError, count, fenced
from openprogram_checkpoints import review
from openprogram_checkpoints.access import in_store
from openprogram_checkpoints.applying import carry_out, require_idle
from openprogram_checkpoints.listing import NOTHING_CHANGED, Listing, ShownFile, ShownPart
from openprogram_checkpoints.store import Store


async def diff(context: CommandContext) -> None:
    if context.arguments.strip():
        raise UserError("/diff takes no arguments.")
    if context.open_view("Changes"):
        return
    listing = await show(context)
    if not listing.files:
        context.user.tell(NOTHING_CHANGED)
        return
    context.user.show(fenced("".join(map(_as_text, listing.files)), "diff"))
    if listing.left_out:
        context.user.warn(f"Not shown: {count(listing.left_out, 'more file')}.")


async def show(context: CommandContext) -> Listing:
    state = context.state

    def look(store: Store) -> Listing:
        files, left_out = review.review(store, state)
        listed = [ShownFile(parts[0].path, list(map(_shown, parts))) for parts in files]
        return Listing(listed, left_out, store.records.times_accepted(state.id) > 0)

    return await in_store(context.project, look)


async def accept(context: CommandContext) -> None:
    context.require_control()
    state, id = context.state, context.arguments.strip()
    await in_store(context.project, lambda store: review.accept(store, state, id))


async def unaccept(context: CommandContext) -> None:
    context.require_control()
    session = context.state.id
    await in_store(context.project, lambda store: store.records.unaccept(session))


async def revert(context: CommandContext) -> None:
    require_idle(context)
    state, id = context.state, context.arguments.strip()
    plan = await in_store(context.project, lambda store: review.plan_revert(store, state, id))
    await carry_out(context, plan, "the last revert")
    if left := plan.left_alone():
        raise UserError(left[0])


def _shown(part: review.Part) -> ShownPart:
    line = part.lines[1].start + 1 if part.lines else 0
    return ShownPart(part.id, part.note, part.diff.decode(errors="replace"), line)


def _as_text(file: ShownFile) -> str:
    parts = (f"{part.note}\n" * bool(part.note) + part.diff for part in file.parts)
    return f"=== {file.path}\n{''.join(parts)}"
