"""Handing the terminal to another program: the user's shell, or their editor."""

from openprogram.protocol.items import Notice
from openprogram.protocol.requests import Refresh
from openprogram.text.controls import visible
from openprogram.text.document import Document
from openprogram.tui.chat import Chat
from openprogram.tui.pastes import as_draft, images_in


async def run_shell_line(chat: Chat, line: str) -> None:
    shell = chat.client.shell_lines
    command = shell.command_in(line)
    with chat.app.lend_terminal():
        chat.terminal.console.write(f"\n! {visible(command)}\n")
        ran = await shell.run(command, chat.client.state.cwd)
    if chat.client.link == "connected":
        chat.client.post(Refresh())
    outcome = f"exit {ran.status}"
    if chat.terminal.screen.is_full:  # what it wrote is on the other screen
        chat.view.set("")
        chat.viewport.go_to(None)
        chat.client.show(Notice(f"! {command}  ({outcome})\n{ran.output}".rstrip(), "output"))
    elif ran.status:
        chat.say(outcome, "warning")


def edit_elsewhere(chat: Chat) -> None:
    from openprogram.term.shell import edit_text

    async def edit() -> None:
        document = chat.editor.document
        with chat.app.lend_terminal():
            text = await edit_text(document.expanded())
        if text != document.expanded():
            chat.editor.change(Document.of(as_draft(text, images_in(document))))

    chat.client.spawn(edit())
