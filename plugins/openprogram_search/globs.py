"""Globs as regular expressions over relative paths."""

import re

from openprogram.api import UserError

MAX_ALTERNATIVES = 256
_BRACES = re.compile(r"\{([^{}]*)\}")
_TOKEN = re.compile(r"\*\*/|\*+|\[[!^]?[^\[\]/]+\]|\\?.", re.DOTALL)


def split_base(glob: str) -> tuple[str, str]:
    """Part a glob that starts outside the searched folder into a folder and a glob within it."""
    if not glob.startswith(("/", "~/", "../")):
        return "", glob
    literal = re.split(r"[*?\[{]", glob, maxsplit=1)[0]
    base = literal[: literal.rindex("/") + 1]
    return base, "./" + glob.removeprefix(base)


def glob_to_regex(glob: str) -> str:
    """To be matched against a whole path. A glob with no slash in it applies at any depth."""
    if glob.startswith("!"):
        return rf"(?!{glob_to_regex(glob[1:])}\Z)(?s:.*)"
    globs = _expand_braces(glob or "*")
    if any("*" in each and re.search(r"(?<!\\),", each) for each in globs):
        raise UserError(r"A glob has alternatives in braces, as in *.{js,ts}, and a comma as \,.")
    return f"(?s:{'|'.join(map(_translate, globs))})"


def _expand_braces(glob: str) -> list[str]:
    pending, expanded = [glob], []
    while pending:
        each = pending.pop()
        if braces := _BRACES.search(each):
            before, after = each[: braces.start()], each[braces.end() :]
            written = braces[1].split(",")  # a space after a comma may or may not be meant
            pending += (before + choice + after for choice in {*written, *map(str.strip, written)})
        else:
            expanded.append(each)
        if len(expanded) > MAX_ALTERNATIVES:
            raise UserError("The glob has too many {…} alternatives. Use a simpler one.")
    return expanded


def _translate(glob: str) -> str:
    if glob.endswith("/"):
        glob += "**"
    glob = glob.removeprefix("./") if "/" in glob else f"**/{glob}"
    return "".join(map(_translate_token, _TOKEN.findall(glob)))


def _translate_token(token: str) -> str:
    if token == "**/":
        return "(?:.*/)?"
    if token.startswith("**"):
        return ".*"
    if token in ("*", "?"):
        return "[^/]*" if token == "*" else "[^/]"
    if token.startswith("[") and token.endswith("]"):
        negated = token[1] in "!^"
        members = re.escape(token[1 + negated : -1]).replace(r"\-", "-")
        # Web frameworks name folders like [id], so brackets may also stand for themselves.
        return f"(?:[{'^/' * negated}{members}]|{re.escape(token)})"
    return re.escape(token[-1])
