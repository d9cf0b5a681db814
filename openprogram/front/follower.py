"""What a front end knows from the events so far, however they reach it."""

from collections.abc import Sequence

from openprogram.listeners import Listeners
from openprogram.protocol import events
from openprogram.protocol.events import Event, Progress, Question
from openprogram.protocol.items import Notice
from openprogram.protocol.state import SessionState
from openprogram.protocol.transcript import Transcript

_PROBLEMS_SHOWN = 5


class Follower(Listeners):
    def __init__(self, cwd: str, only_observes: bool) -> None:
        super().__init__()
        self.transcript = Transcript(SessionState("", cwd))
        self.question: Question | None = None
        self.progress: Progress | None = None
        self.is_watching = False  # rather than in control of the session
        self.others_waiting = 0
        self._only_observes = only_observes  # until it takes control
        self._warned_of: set[str] = set()

    @property
    def state(self) -> SessionState:
        return self.transcript.state

    def show(self, notice: Notice) -> None:
        self._apply(events.Shown(notice))

    def _show_problems(self, problems: Sequence[str]) -> None:
        """Each only once."""
        fresh = [problem for problem in problems if problem not in self._warned_of]
        if more := len(fresh[_PROBLEMS_SHOWN:]):
            fresh[_PROBLEMS_SHOWN:] = [f"And {more} more: `openprogram commands check` lists them."]
        for problem in fresh:
            self.show(Notice(problem, "warning"))
        self._warned_of.update(problems)

    def _apply(self, event: Event) -> None:
        match event:
            case Question():
                self.question, self.progress = event, None
            case Progress():
                self.progress = event if event.label else None
            case events.ControlChanged(is_yours, is_held):
                self._only_observes &= not is_yours
                self.is_watching = not is_yours and (is_held or self._only_observes)
            case events.OthersWaiting(sessions):
                self.others_waiting = sessions
            case events.Shown(Notice(text, "warning")):
                self._warned_of.add(text)
        if isinstance(event, events.SessionEvent):
            self.transcript.apply(event)
