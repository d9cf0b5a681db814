"""The command line's grammar."""

import argparse
from itertools import pairwise
from typing import Any

from openprogram import __version__
from openprogram.cli.options import Options

MODES = ("ask", "accept-edits", "plan", "auto", "full-access", "yolo")
_RELAYED = {
    "login": ("[PROVIDER]", "store a provider's API key"),
    "logout": ("[PROVIDER]", "remove a stored key"),
    "trust": ("[yes | revoke]", "review what this project may run"),
    "mcp": (
        "list | NAME | add NAME [--env K=V] [--header 'K: V'] COMMAND...|URL"
        " | remove|restart|login|logout NAME",
        "manage MCP servers",
    ),
    "plugins": ("[enable NAME | disable NAME]", "show what each plugin gives"),
}


def parse(arguments: list[str]) -> Options:
    if arguments[:1] == ["help"]:
        arguments = [*arguments[1:], "--help"]
    parser = build()
    options, rest = parser.parse_known_args(_with_subcommand(parser, arguments), Options())
    if rest and (options.words is None or any(word.startswith("-") for word in rest)):
        advice = ". Put a prompt in quotes" * bool(options.prompt and rest[0][:1] != "-")
        parser.error(f"unrecognized arguments: {' '.join(rest)}{advice}")
    words = [*(options.words or ()), *rest]  # argparse leaves over those that follow a flag
    # What follows `mcp add` is another program's command line, with flags of its own.
    if options.run.endswith("relayed:run") and [options.name, *words[:1]] != ["mcp", "add"]:
        late = argparse.ArgumentParser("openprogram", add_help=False, allow_abbrev=False)
        _add_profile(late)
        options, words = late.parse_known_args(words, options)
    options.words = words
    return options


def build() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "openprogram",
        description="Work with a coding agent in the terminal.",
        epilog="With no command, it asks: terminal or web.",
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    _add_chat_flags(parser)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    tui = _add(commands, "tui", "open the terminal app", "chat:run", aliases=["chat"])
    tui.add_argument("prompt", nargs="?", default=None, help="a first message")
    _add_chat_flags(tui)

    web = _add(commands, "web", "open the web page", "web:run")
    web.add_argument("--no-open", action="store_true", help="only print its address")
    _add_session_flags(web)

    _add_transports(commands)
    _add_session_actions(_group(commands, "sessions", "find, export and delete stored sessions"))

    report = _add(commands, "report", "say whether the work was checked", "report:run", json=True)
    report.add_argument("name", nargs="?", default="", metavar="ID|FILE", help="else the latest")
    report.add_argument("--record", type=int, metavar="N", help="print the record with this number")
    report.add_argument(
        "--list", dest="listing", action="store_true", help="list other agents' recent sessions"
    )

    worker = _group(commands, "worker", "control the background worker")
    _add(worker, "start", "start it, unless it is running", "worker:start")
    _add(worker, "stop", "stop it, and any running turn", "worker:stop")
    _add(worker, "restart", "stop it, then start it", "worker:restart")
    _add(worker, "status", "say whether it is running", "worker:status")
    _add(worker, "run", "run it in the foreground", "worker:run")

    files = _group(commands, "commands", "list, try and write slash commands")
    _add(files, "list", "list them, with their sources", "commands:list_all", json=True)
    expand = _add(files, "expand", "print what one would send", "commands:expand")
    expand.add_argument("name", metavar="NAME")
    expand.add_argument("words", nargs=argparse.REMAINDER, default=[], metavar="ARGS")
    _add(files, "check", "report the files that don't load", "commands:check")
    new = _add(files, "new", "write a starter file in this project", "commands:new")
    new.add_argument("name", metavar="NAME")
    new.add_argument("--user", dest="for_user", action="store_true", help="in your own folder")

    for name, (usage, purpose) in _RELAYED.items():
        relayed = _add(commands, name, purpose, "relayed:run", usage=f"openprogram {name} {usage}")
        relayed.add_argument("words", nargs=argparse.REMAINDER, default=[], help=argparse.SUPPRESS)
        relayed.set_defaults(name=name)

    doctor = _add(commands, "doctor", "check the terminal, worker and model", "doctor:run")
    doctor.add_argument("--keys", action="store_true", help="name the keys as they arrive")
    doctor.add_argument("--model", metavar="PROVIDER/MODEL", help="the model to check")

    completion = _add(commands, "completion", "print a shell's completion script", "completion:run")
    completion.add_argument("name", choices=("bash", "zsh", "fish"), type=str.lower)
    return parser


def _add_transports(commands: Any) -> None:
    remote = _add(commands, "remote", "work on another machine, through ssh", "remote:run")
    remote.add_argument("name", metavar="HOST", help="as for ssh")
    remote.add_argument("words", nargs="*", default=[], metavar="FOLDER", help="then a prompt")
    remote.add_argument("--remote-command", metavar="COMMAND", help="how to run openprogram there")
    remote.add_argument(
        "--ssh-options", action="append", metavar="OPTIONS", help="as in --ssh-options='-F FILE'"
    )
    _add_chat_flags(remote)

    acp = _add(commands, "acp", "serve an editor, by the Agent Client Protocol", "acp:run")
    acp.add_argument("--model", metavar="PROVIDER/MODEL", help="the model to use")
    acp.add_argument("--mode", choices=MODES, type=str.lower, help="what runs without asking")

    serve = _add(commands, "serve", "speak the protocol as JSON lines on stdio", "serve:run")
    serve.add_argument("--protocol", type=int, metavar="VERSION", help="refuse to speak another")


def _add_session_actions(actions: Any) -> None:
    _add(actions, "list", "list sessions, newest first", "sessions:list_all", json=True)
    search = _add(actions, "search", "find messages by their words", "sessions:search", json=True)
    search.add_argument("words", nargs="+", metavar="WORD")

    usage = "openprogram sessions export ID [--format {md,txt,json}] [PATH]"
    export = _add(actions, "export", "print or save one, redacted", "sessions:export", usage=usage)
    export.add_argument("name", metavar="ID")
    export.add_argument("words", nargs="*", default=[], metavar="PATH", help="a new file")
    export.add_argument(
        "--format", choices=("md", "txt", "json"), type=str.lower, help="else by PATH, else md"
    )

    for name, purpose in (
        ("delete", "delete sessions for good"),
        ("pin", "keep sessions from being pruned"),
        ("unpin", "let sessions be pruned again"),
    ):
        action = _add(actions, name, purpose, f"sessions:{name}")
        action.add_argument("words", nargs="+", metavar="ID")

    prune = _add(actions, "prune", "delete old ones, unless pinned or in use", "sessions:prune")
    prune.add_argument(
        "--older-than", dest="days", type=int, required=True, help="unused for this many days"
    )
    prune.add_argument("--dry-run", action="store_true", help="only list them")


def _add_session_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("session").add_argument
    add("--model", metavar="PROVIDER/MODEL", help="the model to use")
    add("--agent", metavar="NAME", help="another agent, such as claude, in place of ours")
    add("--mode", choices=MODES, type=str.lower, help="what runs without asking")
    add(
        "--add-dir",
        dest="added_folders",
        action="append",
        metavar="FOLDER",
        help="widen the workspace",
    )
    add("--resume", nargs="?", const="", metavar="ID", help="go back to a session")
    add("-c", "--continue", dest="latest", action="store_true", help="this folder's latest session")
    add("--observe", action="store_true", help="watch without taking control")
    add("--profile", metavar="NAME", help="keep state in ~/.openprogram-NAME")


def _add_chat_flags(parser: argparse.ArgumentParser) -> None:
    _add_session_flags(parser)
    add = parser.add_argument_group("screen").add_argument
    add("--no-alt-screen", dest="inline", action="store_true", help="inline, keeping scrollback")
    add("--plain", action="store_true", help="line mode")
    add("--screen-reader", action="store_true", help="append-only text, with speaker labels")
    add("--theme", type=str.lower, metavar="NAME", help="auto, dark or light")
    add("--demo", action="store_true", help="a tour with a scripted model")

    add = parser.add_argument_group("scripts").add_argument
    add("-p", "--print", action="store_true", help="run PROMPT as one turn and print the answer")
    add("--json", action="store_true", help="with --print: print events, one a line")
    add("--wait-for-stdin", action="store_true", help="with --print: however late it starts")
    parser.add_argument("--version", action="version", version=f"openprogram {__version__}")


def _add(
    commands: Any, name: str, purpose: str, run: str, *, json: bool = False, **more: Any
) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        name, help=purpose, description=purpose, argument_default=argparse.SUPPRESS, **more
    )
    parser.set_defaults(run=f"openprogram.cli.{run}")
    if name not in ("tui", "web", "remote"):
        _add_profile(parser)
    if json:
        parser.add_argument("--json", action="store_true", help="print JSON")
    return parser


def _group(commands: Any, name: str, purpose: str) -> Any:
    parser = commands.add_parser(name, help=purpose, description=purpose)
    _add_profile(parser)
    return parser.add_subparsers(required=True, metavar="ACTION")


def _add_profile(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--profile", metavar="NAME", default=argparse.SUPPRESS, help="use ~/.openprogram-NAME"
    )


def _with_subcommand(parser: argparse.ArgumentParser, arguments: list[str]) -> list[str]:
    """A prompt with `--print` or a space needs no subcommand. `--resume tui` names no session."""
    subcommands = next(a.choices for a in parser._actions if isinstance(a.choices, dict))
    valued = {flag for a in parser._actions if a.nargs is None for flag in a.option_strings}
    for at, word in enumerate(arguments):
        previous = arguments[at - 1] if at else ""
        is_moved = word in ("tui", "chat") or (word == "web" and previous == "--resume")
        if is_moved and previous not in valued and previous not in ("-p", "--print"):
            return [word, *arguments[:at], *arguments[at + 1 :]]
        if word in subcommands and previous not in valued:
            if {"-p", "--print"}.isdisjoint(arguments[:at]):
                return arguments
            break
    prints = not {"-p", "--print"}.isdisjoint(arguments)
    has_prompt = any(
        " " in word and previous not in valued for previous, word in pairwise(["", *arguments])
    )
    return ["tui", *arguments] if prints or has_prompt else arguments
