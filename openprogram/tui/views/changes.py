"""The edits that the agent's tools have made, by file. The checkpoints plugin replaces this."""

from collections import defaultdict

from openprogram.client.store import Client
from openprogram.ink import use_memo
from openprogram.protocol.items import ToolCall
from openprogram.text.controls import visible
from openprogram.text.rows import Row
from openprogram.tui.transcript.items import INDENT
from openprogram.tui.views.calls import use_calls
from openprogram.widgets.block import BLANK, Block, wrapped
from openprogram.widgets.diff import diff_blocks


def _use_changed_files(client: Client) -> dict[str, list[ToolCall]]:
    files = defaultdict(list)
    for call in use_calls(client, "edit"):
        if call.status == "completed":
            files[call.subject].append(call)
    return files


def tally(edits: list[ToolCall]) -> Row:
    added, removed = (sum(edit.diff.count(f"\n{sign}") for edit in edits) for sign in "+-")
    return ((f"+{added}", "success"), (" ", ""), (f"−{removed}", "error"))


def changes_view(client: Client) -> list[Block]:
    files = _use_changed_files(client)
    return use_memo(lambda: _blocks(files), [sum(map(len, files.values())), client.state.id])


def _blocks(files: dict[str, list[ToolCall]]) -> list[Block]:
    blocks: list[Block] = []
    for path, edits in files.items():
        blocks += [BLANK, wrapped(((f"{visible(path)}  ", "bold"), *tally(edits)), INDENT)]
        for number, edit in enumerate(edits):
            blocks += [BLANK] * bool(number) + diff_blocks(edit.diff, path, indent=2)
    return blocks[1:] or [wrapped((("The agent has edited nothing yet.", "muted"),), INDENT)]
