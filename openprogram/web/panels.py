"""What surrounds the transcript: the status line, the plan, the queue and the list of sessions."""

import time
from collections.abc import Sequence

from openprogram.front.wording import context_used, cost
from openprogram.protocol.events import Progress
from openprogram.protocol.requests import Cancel
from openprogram.protocol.state import Queued, SessionState
from openprogram.text.controls import one_line
from openprogram.text.phrases import age, count, home_relative, joined
from openprogram.web.markup import Html, button, join, some, tag
from openprogram.web.messages import Send, TakeBack

MOST_SESSIONS = 200
_GROUPS = {"waiting": "Needs you", "running": "Working", "": "Recent"}


def status(state: SessionState) -> Html:
    place = home_relative(state.cwd) + (f" ({state.branch})" if state.branch else "")
    return join([joined(place, state.agent or state.model, context_used(state), cost(state))])


def activity(state: SessionState, progress: Progress | None, is_watching: bool) -> Html:
    doing = (state.activity or "Working") if state.status == "running" else ""
    if progress:
        share = "" if progress.fraction is None else f" {progress.fraction:.0%}"
        doing = progress.label + share
    if is_watching:
        words = joined(doing, "You are watching.")
        return tag("p", tag("span", words), button("button", Send("/control"), "Take control"))
    if not (doing or state.busy):
        return Html()
    stop = button("button.stop", Cancel(), tag("kbd", "Esc"), "Stop")
    return tag("p", tag("span", doing or "Waiting for you"), stop)


def plan(state: SessionState) -> Html:
    """The model's checklist, while it is being worked through."""
    steps = state.published.get("plan", []) if state.busy else []
    if all(step["status"] == "done" for step in steps):
        return Html()
    done = [step for step in steps if step["status"] == "done"]
    if len(done) > 1:  # or they would push what is left out of view
        folded = {"status": "done", "text": f"{len(done)} of {len(steps)} done"}
        steps = [folded, *(step for step in steps if step not in done)]
    return join(tag(f"li.{step['status']}", one_line(step["text"])) for step in steps)


def queue(waiting: Sequence[Queued], is_paused: bool) -> Html:
    rows = [
        tag(
            "p",
            tag("span.muted", "steering" if each.steer else "queued"),
            tag("span.subject", one_line(each.message.text[:400])),
            button("button", TakeBack.of(each.message), "Take back"),
        )
        for each in waiting
    ]
    if rows and is_paused:
        rows.append(tag("p", button("button", Send("/queue resume"), "Send these")))
    return join(rows)


def sessions(states: Sequence[SessionState], current: str) -> Html:
    groups: dict[str, list[Html]] = {status: [] for status in _GROUPS}
    for state in states[:MOST_SESSIONS]:
        groups.get(state.status, groups[""]).append(_session(state, state.id == current))
    left_out = len(states[MOST_SESSIONS:])
    more = f"/resume finds {count(left_out, 'more session')}." if left_out else ""
    listed = (tag("section", tag("h2", _GROUPS[k]), *rows) for k, rows in groups.items() if rows)
    return join((*listed, some("p.muted", more)))


def _session(state: SessionState, is_current: bool) -> Html:
    return button(
        f"button.{state.status}",
        Send(f"/resume {state.id}"),
        tag("span", state.title or "Untitled"),
        tag("span.muted", f"{age(time.time() - state.updated)} · {home_relative(state.cwd)}"),
        aria_current=is_current and "true",
    )
