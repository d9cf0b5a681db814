"""What was typed, kept on disk as a draft until it is sent."""

from openprogram.client.drafts import Drafts, Found, Owner
from openprogram.client.launch import Launch
from openprogram.line.type_ahead import TypeAhead
from openprogram.protocol.state import SessionState


class Unsent:
    def __init__(self, launch: Launch, ahead: TypeAhead) -> None:
        self._launch, self._ahead, self._drafts = launch, ahead, Drafts(launch.home)
        self._looked_in = ""  # a session
        self._offered: Found | None = None

    def save(self, state: SessionState) -> None:
        text = "\n".join(filter(None, (self._ahead.at_prompt, self._ahead.unsent)))
        self._drafts.save(Owner.of(state, self._launch), [text] if text else [], {})

    def recover(self, state: SessionState) -> str:
        """A session's own draft goes to the prompt. A new one is offered another, returned here.

        One with an image, a long paste or a message under way is left for a screen.
        """
        if self._looked_in == state.id:
            return ""
        self._looked_in, found = state.id, self._drafts.find(Owner.of(state, self._launch))
        if not found or found.document.chips or found.sending:
            return ""
        if found.is_own:
            self._ahead.draft = found.document.text + self._ahead.draft
            self.save(state)
            found.path.unlink(missing_ok=True)
        elif state.status == "new":
            self._offered = found
            return found.document.text
        return ""

    def forget_if_in(self, sent: str) -> None:
        if self._offered and self._offered.document.text.strip() in sent:
            self._offered.path.unlink(missing_ok=True)
