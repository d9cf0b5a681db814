"""What /copy copies."""

from typing import Protocol

from openprogram.errors import UserError
from openprogram.protocol.items import Reply, UserMessage
from openprogram.protocol.transcript import Transcript
from openprogram.text.controls import plain
from openprogram.text.phrases import count


class Reader(Protocol):
    transcript: Transcript

    async def load_older(self) -> None: ...


async def text_to_copy(client: Reader, what: str) -> str:
    if what.lower() not in ("", "all", "code"):
        raise UserError("/copy takes all, code, or nothing for the last reply.")
    transcript = client.transcript
    while what.lower() == "all" and transcript.has_older:
        await client.load_older()
    own = (transcript.items[id] for id in transcript.order if not transcript.items[id].parent)
    items = [item for item in own if not (isinstance(item, Reply) and item.discarded)]
    replies = [item for item in items if isinstance(item, Reply) and item.text.strip()]
    if not replies:
        raise UserError("There is no reply to copy yet.")
    if not what:
        return plain(replies[-1].text).strip()
    if what.lower() == "all":
        said = (item for item in items if isinstance(item, UserMessage | Reply))
        labels = {UserMessage: "You", Reply: "Agent"}
        return "\n\n".join(f"{labels[type(item)]}: {plain(item.text).strip()}" for item in said)
    from markdown_it import MarkdownIt

    for reply in reversed(replies):
        if fences := [
            t.content for t in MarkdownIt().parse(plain(reply.text)) if t.type == "fence"
        ]:
            return fences[-1].removesuffix("\n")
    raise UserError("No reply has a code block.")


def copy_report(text: str, confirmed: bool, route: str) -> str:
    lines = text.count("\n") + 1
    amount = count(lines, "line") if lines > 1 else count(len(text), "character")
    return (
        f"Copied {amount}." if confirmed else f"Sent {amount} to {route}; the copy is unconfirmed."
    )
