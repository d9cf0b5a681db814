"""/context and /usage."""

from openprogram.api import CommandContext, SessionState, count, markdown_table


async def context_use(context: CommandContext) -> None:
    parts = sorted(context.turns.context_usage().items(), key=lambda part: -part[1])
    total = sum(size for _, size in parts)
    window = context.models.window(context.state.model, context.state.context_window)
    rows = [
        (label, f"{size:,}", f"{size / (window or total):.0%}")
        for label, size in [*parts, ("**In all**", total)]
    ]
    heads = ("Context", "Estimated tokens", "Of the window" if window else "Share")
    note = f"The window is {window:,} tokens." if window else "The model's window is not known."
    context.user.show(f"{markdown_table(heads, rows)}\n\n{note} /compact makes room.")


async def usage(context: CommandContext) -> None:
    state, used = context.state, context.state.usage
    if not used.input and not state.unpriced_requests:
        context.user.tell("Nothing is used yet.")
        return
    tokens = {
        "Input tokens": used.input,
        "of them, read from the cache": used.cache_read,
        "of them, written to the cache": used.cache_write,
        "Output tokens": used.output,
    }
    rows = [(label, f"{number:,}") for label, number in tokens.items() if number]
    rows = [*(rows or [("Tokens", "unknown: none were reported")]), ("Cost", _cost(state))]
    context.user.show(markdown_table(("This session", ""), rows))


def _cost(state: SessionState) -> str:
    known = f"about ${state.cost:.{2 if state.cost >= 1 else 4}f} at list prices"
    if not state.unpriced_requests:
        return known
    unpriced = f"{count(state.unpriced_requests, 'request')} with no known price"
    return f"{known}, plus {unpriced}" if state.cost else f"unknown: {unpriced}"
