"""Letters as commands, beside a field in which they may just as well begin a word."""

import asyncio
from collections.abc import Callable

from openprogram.ink import Key, use_effect, use_input, use_paste, use_state

NEXT_LETTER_SECONDS = 0.4


def use_letter_keys(
    act: Callable[[str], object],
    type_instead: Callable[[str], object],
    priority: int,
    pause: Callable[[str], float] = lambda letter: NEXT_LETTER_SECONDS,
) -> tuple[str, Callable[[str], None]]:
    """The letter that is held, and a function to hold one. It acts at a pause, Enter or itself.

    Esc drops it, and any other key has it typed. `priority` must be above the caller's own.
    """
    held, hold = use_state("")

    async def act_after_a_pause() -> None:
        await asyncio.sleep(pause(held))
        hold("")
        act(held)

    def on_key(key: Key) -> bool:
        hold("")
        if key.name == "enter" or (key.name == held and held.isalpha()):
            act(held)
        elif key.name != "escape":
            type_instead(held)
        return key.name in ("enter", "escape")

    def on_paste(_: object) -> None:
        hold("")
        type_instead(held)

    use_effect(lambda: act_after_a_pause() if held else None, [held])
    use_input(on_key, active=bool(held), priority=priority)
    use_paste(on_paste, active=bool(held), priority=priority)
    return held, hold
