"""`openprogram` with no command: the terminal or the web page."""

from openprogram.cli import chat
from openprogram.cli.options import Options
from openprogram.errors import UserError
from openprogram.term.console import is_interactive

_QUESTION = """\
Where do you want to work?

  1  In this terminal
  2  On a web page
  3  In the terminal, and don't ask again
  4  On a web page, and don't ask again
"""
_ANSWERS = {
    **dict.fromkeys(("", "1", "t", "terminal"), ("terminal", False)),
    **dict.fromkeys(("2", "w", "web"), ("web", False)),
    "3": ("terminal", True),
    "4": ("web", True),
}


def run(options: Options) -> int:
    has_flags = vars(options).keys() - {"profile", "run", "words"}
    if has_flags or not is_interactive() or _front_end(options.home) == "terminal":
        return chat.run(options)
    from openprogram.cli import web

    return web.run(options)


def _front_end(home: str) -> str:
    if _is_set_to_terminal(home):
        return "terminal"
    from openprogram.settings import config

    try:
        chosen: str = config.load(home).front_end
    except UserError:
        return "terminal"  # which says what is wrong with the file
    if chosen == "ask":
        chosen, is_lasting = _ask()
        if is_lasting:
            config.save(home, ["front_end"], chosen)
            print(f"Remembered as front_end in {home}/config.toml.")
    return chosen


def _is_set_to_terminal(home: str) -> bool:
    """By the line that we write. The config's parsers take longer to load than the composer."""
    try:
        with open(f"{home}/config.toml", "rb") as file:
            return b'front_end = "terminal"' in file.read().splitlines()
    except OSError:
        return False


def _ask() -> tuple[str, bool]:
    print(_QUESTION)
    try:
        while (answer := input("Choose 1 to 4, or Enter for 1: ").strip().lower()) not in _ANSWERS:
            pass
    except EOFError:
        raise KeyboardInterrupt from None
    return _ANSWERS[answer]
