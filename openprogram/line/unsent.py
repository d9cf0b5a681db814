"""What was typed, kept on disk as a draft until it is sent."""

from openprogram.client.drafts import Drafts, Owner
from openprogram.client.launch import Launch
from openprogram.line.type_ahead import TypeAhead
from openprogram.protocol.state import SessionState


class Unsent:
    def __init__(self, launch: Launch, ahead: TypeAhead) -> None:
        self._launch, self._ahead, self._drafts = launch, ahead, Drafts(launch.home)

    def save(self, state: SessionState) -> None:
        text = self._ahead.at_prompt + self._ahead.unsent
        self._drafts.save(Owner.of(state, self._launch), [text] if text else [], {})

    def recover(self, state: SessionState) -> None:
        """A draft with an image, a long paste or a message under way is left for a screen."""
        found = self._drafts.find(Owner.of(state, self._launch))
        if found and found.is_own and not (found.document.chips or found.sending):
            self._ahead.draft = found.document.text + self._ahead.draft
            self.save(state)
            found.path.unlink(missing_ok=True)
