"""What the gate says of a call."""

from typing import Literal, NamedTuple


class Verdict(NamedTuple):
    kind: Literal["allow", "ask", "deny"]
    reason: str
    rules: tuple[str, ...] = ()  # that would allow it from now on
