"""An effort as a body's `thinking` and `output_config`."""

import re

from openprogram.api import NEAREST_EFFORTS, ModelError
from openprogram_anthropic.wire import Json, Model

_NEAREST = NEAREST_EFFORTS | {"off": ("low",)}  # no level means none; `thinking` says that
_BUDGETS = {"off": 1024, "low": 2048, "medium": 8000, "max": 32_000}
_USUAL_BUDGET = 16_000


def options_to_try(effort: str, model: Model) -> list[Json]:
    """The nearest first, as a gateway may refuse some. The last is as with no effort."""
    thinking = _thinking(model, effort)
    levels = [
        {"output_config": {"effort": level}}
        for level in _NEAREST.get(effort, ())
        if _may_have(model, "effort", level)
    ]
    options = [thinking | level for level in levels] or [thinking]
    if effort == "off":
        options = [off | (levels[0] if levels else {}) for off in _thinking_off(model)] + options
    usual = _thinking(model, "")
    return options if options[-1] == usual else [*options, usual]


def blames_effort(error: ModelError) -> bool:
    blamed = re.search("effort|output_config|thinking", str(error), re.IGNORECASE)
    return bool(blamed) and error.cause == "rejected"


def _thinking(model: Model, effort: str) -> Json:
    if _has(model, "thinking", "types", "adaptive"):
        return {"thinking": {"type": "adaptive", "display": "summarized"}}
    if _has(model, "thinking", "types", "enabled"):
        budget = min(_BUDGETS.get(effort, _USUAL_BUDGET), model.output_limit // 2)
        return {"thinking": {"type": "enabled", "budget_tokens": budget}}
    return {}


def _thinking_off(model: Model) -> list[Json]:
    return [
        {"thinking": {"type": kind}}
        for kind in ("disabled", "between_tools")
        if _may_have(model, "thinking", "types", kind)
    ]


def _may_have(model: Model, *capability: str) -> bool:
    return model.capabilities is None or _has(model, *capability)


def _has(model: Model, *capability: str) -> bool:
    found: object = model.capabilities
    for name in (*capability, "supported"):
        found = found.get(name) if isinstance(found, dict) else None
    return found is True
