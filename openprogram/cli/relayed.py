"""Subcommands that are slash commands, run without a screen."""

import asyncio
import shlex
import sys
from typing import Any

from openprogram.cli.options import Options
from openprogram.client.store import Client
from openprogram.client.waiting import until
from openprogram.protocol.events import Event, Shown
from openprogram.protocol.requests import Query, Request
from openprogram.text.controls import plain


def run(options: Options) -> int:
    from openprogram.line.repl import run_command

    words = options.words or []
    if options.name == "trust" and not words and not sys.stdin.isatty():
        words = ["yes"]  # with nobody to ask, running it is the answer
    return run_command(options.launch(), f"/{options.name} {shlex.join(words)}")


def query(options: Options, *words: str) -> Any:
    """What a command returns."""
    return ask(options, Query(" ".join(words)))


def ask(options: Options, request: Request) -> Any:
    """The result of one request in this folder. Plain lines that it brings are printed."""

    def on_event(event: Event) -> None:
        if isinstance(event, Shown) and event.notice.level == "info":
            print(plain(event.notice.text))

    async def exchange() -> Any:
        client = Client(options.launch(), attended=False)
        client.on_event = on_event
        link = asyncio.create_task(client.run())
        answer = asyncio.create_task(client.request(request))
        await until(client, answer.done, answer, link)
        return answer.result()

    return asyncio.run(exchange())
