"""Commands that go on in the background, for as long as the worker does."""

import asyncio
from typing import Literal
from weakref import WeakValueDictionary

from openprogram.api import Project, Result, Session, UserError
from openprogram_bash.output import Output
from openprogram_bash.running import execute
from openprogram_bash.sandbox.confining import Sandbox

MAX_RUNNING = 16
MAX_ENDED = 16
FIRST_OUTPUT_SECONDS = 0.5
_LONGEST_LABEL = 200


class Job:
    def __init__(self, id: int, command: str, sandbox: Sandbox | None) -> None:
        self.id, self.sandbox = id, sandbox
        self.label = " ".join(command.split())[:_LONGEST_LABEL]
        self.status: Literal["running", "completed", "failed", "stopped"] = "running"
        self.outcome = "running"
        self.exit_code: int | None = None
        self.notes: list[str] = []
        self.output, self._unread = Output(), Output()
        self.stirred, self.stopping, self.ended = (asyncio.Event() for _ in range(3))

    def receive(self, chunk: bytes) -> None:
        self.output.add(chunk)
        self._unread.add(chunk)
        self.stirred.set()

    def headline(self) -> str:
        return f"{self.id:>2}  {self.outcome:<9}  {self.label}"

    async def news(self) -> Result:
        text, self._unread = self._unread.text().removesuffix("\n"), Output()
        heading = f"[Job {self.id}: {self.outcome}.]"
        return Result(
            "\n".join([heading, text or "[No new output.]", *self.notes]),
            f"job {self.id} · {self.outcome}",
            failed=self.status == "failed",
            exit_code=self.exit_code,
        )

    async def end(self) -> None:
        self.stopping.set()
        await self.ended.wait()

    async def stop(self) -> Result:
        await self.end()
        return await self.news()


class Jobs:
    """One session's."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.all: list[Job] = []

    @staticmethod
    def of(session: Session) -> "Jobs":
        if "bash.jobs" not in session.memory:
            by_session = session.project.memory.setdefault("bash.jobs", WeakValueDictionary())
            session.memory["bash.jobs"] = by_session[session.state.id] = made = Jobs(session)
            if origin := by_session.get(session.state.forked_from):
                made._share(origin)
        jobs: Jobs = session.memory["bash.jobs"]
        return jobs

    def _share(self, origin: "Jobs") -> None:
        """A fork's conversation tells of these jobs, so it must be able to reach them."""
        self.all = list(origin.all)
        for job in self.all:
            if job.status == "running":
                self._session.keep_running(self._tell_of_end(job))
        self._publish()

    def find(self, id: str) -> Job:
        if job := next((job for job in self.all if str(job.id) == id), None):
            return job
        known = ", ".join(str(job.id) for job in self.all) or "none"
        raise UserError(f"There is no job {id}. Jobs: {known}.")

    async def start(
        self, command: str, timeout: float | None, sandbox: Sandbox | None, project: Project
    ) -> Result:
        """`project` is the calling turn's, with the environment of the window that began it."""
        ended = [job for job in self.all if job.status != "running"]
        if len(self.all) - len(ended) >= MAX_RUNNING:
            raise UserError(f"{MAX_RUNNING} jobs are running, which is the most. Stop one first.")
        job = Job(self.all[-1].id + 1 if self.all else 1, command, sandbox)
        self.all = [*(each for each in self.all if each not in ended[:-MAX_ENDED]), job]
        self._publish()
        self._session.keep_running(self._run(job, command, timeout, project))
        timer = asyncio.get_running_loop().call_later(FIRST_OUTPUT_SECONDS, job.stirred.set)
        await job.stirred.wait()
        timer.cancel()
        return await job.news()

    async def report_protected_names(self) -> None:
        for job in self.all:
            if job.status == "running":
                await self._report_protected_names(job)

    async def _run(self, job: Job, command: str, timeout: float | None, project: Project) -> None:
        try:
            ending = await execute(
                command, timeout, job.sandbox, project, job.receive, job.stopping
            )
            job.exit_code = ending.code
            if ending.code is None and job.stopping.is_set():
                job.status, job.outcome = "stopped", "stopped"
            else:
                job.status = "completed" if ending.code == 0 else "failed"
                job.outcome, job.notes = ending.outcome, ending.notes()
                if job.sandbox:
                    job.notes += job.sandbox.limits.explain(command, job.output.text(), ending.code)
        except (UserError, OSError) as error:
            job.status, job.outcome, job.notes = "failed", "failed", [str(error)]
        finally:
            job.stirred.set()
            job.ended.set()
        await self._tell_of_end(job)
        await self._report_protected_names(job)

    async def _tell_of_end(self, job: Job) -> None:
        await job.ended.wait()
        self._publish()
        news = f"Background job {job.id} ({job.label}) ended: {job.outcome}."
        self._session.tell_model(news)
        if job.status == "failed":
            self._session.warn(f"{news} /jobs {job.id} shows its output.")

    async def _report_protected_names(self, job: Job) -> None:
        """They stay where they are: over a job's long life, the user may well have made them."""
        if job.sandbox and (paths := await asyncio.to_thread(job.sandbox.watch.newly_changed)):
            names = ", ".join(map(self._session.project.workspace.display, paths))
            text = (
                f"{names} appeared while job {job.id} ran. Other programs run what such files "
                "hold, so check them unless you made them."
            )
            self._session.note(text)
            self._session.tell_model(text)

    def _publish(self) -> None:
        rows = [
            {"id": job.id, "command": job.label, "status": job.status, "exit_code": job.exit_code}
            for job in self.all
        ]
        self._session.publish("jobs", rows)
