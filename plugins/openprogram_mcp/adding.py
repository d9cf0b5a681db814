"""The words after `/mcp add NAME`, as a server's settings."""

from openprogram.api import McpServer, UserError
from openprogram_mcp.launch import is_url

ADD_USAGE = "/mcp add NAME [--env K=V]... [--header 'K: V']... [--] COMMAND... | URL"
_OPTIONS = {"--env": "=", "--header": ":"}  # each with what parts a name from its value


def settings_from(words: list[str]) -> McpServer:
    given: dict[str, dict[str, str]] = {option: {} for option in _OPTIONS}
    target: list[str] = []
    remaining = iter(words)
    for word in remaining:
        option, _, attached = word.partition("=")
        if option in _OPTIONS:
            name, parted, value = (attached or next(remaining, "")).partition(_OPTIONS[option])
            if not (name.strip() and parted):
                raise UserError(f"{option} takes NAME{_OPTIONS[option]}VALUE.")
            given[option][name.strip()] = value.strip() if option == "--header" else value
        elif word == "--":
            target += remaining
        elif word.startswith("-"):
            raise UserError(f"There is no option {option}. Use {ADD_USAGE}")
        else:  # options may follow a URL, but what follows a command is the command's
            target += [word] if is_url(word) else [word, *remaining]
    if not target or (is_url(target[0]) and target[1:]):
        raise UserError(f"Use {ADD_USAGE}")
    if given["--env" if is_url(target[0]) else "--header"]:
        raise UserError("--env goes with a command, and --header with a URL.")
    if is_url(target[0]):
        return McpServer(url=target[0], headers=given["--header"])
    return McpServer(command=target, env=given["--env"])
