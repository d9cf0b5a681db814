"""Working out what the page must change. It reads a frozen `Scene`, so a thread can do it."""

from typing import NamedTuple

from msgspec import Struct

from openprogram.front.wording import whose_call
from openprogram.protocol.events import Progress, Question
from openprogram.protocol.items import Item, Reply, ToolCall
from openprogram.protocol.state import Queued, SessionState
from openprogram.web import cards, panels
from openprogram.web.items import item_parts
from openprogram.web.markdown import Stream
from openprogram.web.markup import Html, tag


class Scene(NamedTuple):
    state: SessionState
    items: list[Item]
    queue: list[Queued]
    waiting: ToolCall | None
    question: Question | None
    progress: Progress | None
    is_watching: bool


class Patch(Struct):
    """An item keeps its first `keep` parts, and gets `html` in place of the rest."""

    id: int
    after: int  # the item before it, or 0
    keep: int
    html: str


class Painter:
    def __init__(self) -> None:
        self._shown: dict[int, tuple[Item, list[Html]]] = {}
        self._streams: dict[int, Stream] = {}
        self._regions: dict[str, str] = {}
        self._last: Scene | None = None

    def paint(self, scene: Scene) -> dict[str, object]:
        patches, after = [], 0
        calls: dict[int, ToolCall] = {}
        for item in scene.items:
            shown, before = self._shown.get(item.id, (None, []))
            if item is not shown:
                parts = _lead(item, calls) + self._parts(item)
                keep = _in_common(before, parts)
                patches.append(Patch(item.id, after, keep, "".join(parts[keep:])))
                self._shown[item.id] = item, parts
            after = item.id
            if isinstance(item, ToolCall):
                calls[item.id] = item
        forgotten = list(self._shown.keys() - {item.id for item in scene.items})
        for id in forgotten:
            del self._shown[id]
        changed = dict(self._draw_regions(scene).items() - self._regions.items())
        is_first, self._last = self._last is None, scene
        self._regions |= changed
        return {"reset": is_first, "items": patches, "forgotten": forgotten, "regions": changed}

    def _parts(self, item: Item) -> list[Html]:
        if isinstance(item, Reply) and item.streaming and not item.parent:
            return self._streams.setdefault(item.id, Stream()).parts(item.text)
        self._streams.pop(item.id, None)
        return item_parts(item)

    def _draw_regions(self, scene: Scene) -> dict[str, str]:
        state, last = scene.state, self._last
        regions = {
            "status": panels.status(state),
            "activity": panels.activity(state, scene.progress, scene.is_watching),
            "plan": panels.plan(state),
            "queue": panels.queue(scene.queue, state.queue_paused),
        }
        if not last or scene.waiting is not last.waiting:
            regions["approval"] = cards.approval(scene.waiting) if scene.waiting else Html()
        if not last or scene.question is not last.question:
            regions["question"] = cards.question(scene.question) if scene.question else Html()
        return {name: str(html) for name, html in regions.items()}


def _lead(item: Item, earlier: dict[int, ToolCall]) -> list[Html]:
    above = next(reversed(earlier.values()), None)
    whose = isinstance(item, ToolCall) and whose_call(item, above, earlier.get(item.parent))
    return [tag("div.child.subject.muted", whose)] if whose else []


def _in_common(old: list[Html], new: list[Html]) -> int:
    differing = (at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))
