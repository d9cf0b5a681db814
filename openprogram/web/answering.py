"""Carrying out what the page asks."""

import asyncio

import msgspec
from msgspec.structs import replace

from openprogram.errors import UserError
from openprogram.front import approvals, wording
from openprogram.front.copying import text_to_copy
from openprogram.front.submitting import submission
from openprogram.protocol import requests
from openprogram.protocol.events import CopyOffered, DraftOffered
from openprogram.protocol.images import MAX_IMAGES, image_attachment
from openprogram.protocol.items import Notice
from openprogram.registry import invocation
from openprogram.text.document import Document
from openprogram.web import menu, messages, panels, report
from openprogram.web.tab import Tab


async def answer(tab: Tab, message: messages.Message) -> object:
    match message:
        case messages.Send():
            return await _send(tab, message)
        case messages.Suggest(text):
            return await menu.suggest(tab, text)
        case messages.Respond(item, text, is_edit):
            if not (call := tab.transcript.calls.get(item)):
                raise UserError("That call is not in this session.")
            decide = approvals.with_edit if is_edit else approvals.in_own_words
            await tab.request(decide(call, text))
        case messages.LoadOlder():
            await tab.load_older()
        case messages.ShowSessions():
            states = await tab.request(requests.ListSessions())
            return str(panels.sessions(states, tab.transcript.state.id))
        case messages.ShowReport(until):
            line = f"/report:data --until {until}" if until else "/report:data"
            found = await tab.request(requests.Query(line))
            made = msgspec.convert(found, report.Report, from_attributes=True)
            html = await asyncio.to_thread(report.report, made)
            return {"html": str(html), "timeline": made.timeline}
        case messages.ShowRecord(item):
            found = await tab.request(requests.Query(f"/report:record {item}"))
            return str(report.record(msgspec.convert(found, report.Record, from_attributes=True)))
        case messages.TakeBack(checksum):
            await _take_back(tab, checksum)
        case requests.Answer():
            tab.question = None
            await tab.request(message)
        case _:
            await tab.request(message)
    return None


async def _send(tab: Tab, message: messages.Send) -> object:
    if message.text.startswith("!"):
        raise UserError("A `!` line runs in your own shell, so it needs the terminal app.")
    if called := invocation.parse(message.text):
        if called == ("report", ""):
            return {"action": "report"}
        command = wording.find_command(await tab.commands(), called.name)
        if command and command.action:
            return await _act(tab, command.action, called.arguments)
    if len(message.images) > MAX_IMAGES:
        raise UserError(f"A message can have {MAX_IMAGES} images.")
    images = [image_attachment(label, data) for label, data in message.images.items()]
    request = submission(Document(message.text), message.key, steer=message.steer)
    request = replace(request, attachments=images, in_order=not message.steer)
    tab.transcript.forget_oldest()  # sending has scrolled the page to its end
    try:
        await tab.request(request)
    finally:
        tab.question = tab.progress = None
    return None


async def _take_back(tab: Tab, checksum: int) -> None:
    waiting = (queued.message for queued in tab.transcript.queue)
    found = next((m for m in waiting if messages.TakeBack.of(m).checksum == checksum), None)
    if not found or not await tab.request(requests.Unqueue(found)):
        raise UserError("That message is no longer waiting.")
    tab.pass_on(DraftOffered(invocation.as_typed(found)))


async def _act(tab: Tab, action: str, arguments: str) -> object:
    """The result names what is left for the page itself to do."""
    match action:
        case "details" | "keys" | "reconnect" | "theme":
            return {"action": action, "argument": arguments.lower()}
        case "clear":
            return {"action": action, "argument": wording.CLEARED}
        case "help":
            commands = await tab.commands() if arguments else await menu.usable_commands(tab)
            tab.show(Notice(wording.help_text(commands, arguments), "markdown"))
        case "copy":
            tab.pass_on(CopyOffered(await text_to_copy(tab, arguments)))
        case "quit":
            tab.show(Notice("Close this tab to leave. Running work goes on."))
        case "doctor":
            tab.show(Notice("Run `openprogram doctor` in a terminal.", "markdown"))
        case _:
            tab.show(Notice(f"/{action} is for the terminal app: `openprogram tui`.", "markdown"))
    return None
