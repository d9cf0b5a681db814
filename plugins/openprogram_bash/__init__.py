"""Shell commands: the bash tool, its sandbox and its background jobs."""

from typing import TYPE_CHECKING, Annotated, Literal

from msgspec import Meta, Struct

from openprogram.api import (
    Action,
    Check,
    Command,
    CommandContext,
    Happening,
    Session,
    SessionClosed,
    SessionOpened,
    Tool,
    ToolContext,
    TurnEnded,
    count,
    hookimpl,
)

if TYPE_CHECKING:
    from openprogram.api.ui import Screen, StatusSegment

DEFAULT_SECONDS = 120
MAX_SECONDS = 1800
BASH = (
    "Run a command with bash in the working folder, and get its stdout and stderr. Each call is "
    "a fresh shell with no input or terminal, and its processes end with it. access: read (no "
    "writes or network; use it to look, as it needs no approval), write (default: writes the "
    "workspace, not .git; no network) or full (no sandbox, for commits and installs). "
    f"timeout is in seconds: {DEFAULT_SECONDS} by default, {MAX_SECONDS} at most. background "
    "keeps it running as a job. Each sandboxed command has its own localhost, so a server and "
    "its client need one command, or both need full. "
    "The sandbox has a private /tmp, which other tools can't see. "
    "For files, prefer read, edit, write, grep and glob."
)
JOB = "Get a background job's status and new output, or stop it."


class BashArguments(Struct, frozen=True, forbid_unknown_fields=True):
    command: str
    access: Literal["read", "write", "full"] = "write"
    timeout: Annotated[float, Meta(gt=0, le=MAX_SECONDS)] | None = None
    background: bool = False


class JobArguments(Struct, frozen=True, forbid_unknown_fields=True):
    id: int
    stop: bool = False


async def plan_bash(arguments: BashArguments, context: ToolContext) -> Action:
    from openprogram_bash.planning import plan

    return await plan(arguments, context)


async def plan_job(arguments: JobArguments, context: ToolContext) -> Action:
    from openprogram_bash.jobs import Jobs

    job = Jobs.of(context.session).find(str(arguments.id))
    return Action(f"{'stop ' * arguments.stop}{job.id}", job.stop if arguments.stop else job.news)


async def run_jobs(context: CommandContext) -> None:
    from openprogram_bash import commands

    await commands.jobs(context)


async def run_sandbox(context: CommandContext) -> None:
    from openprogram_bash import commands

    await commands.sandbox(context)


@hookimpl
def openprogram_tools() -> list[Tool]:
    return [
        Tool("bash", BASH, BashArguments, plan_bash, kind="execute"),
        Tool("job", JOB, JobArguments, plan_job, kind="read"),
    ]


@hookimpl
def openprogram_commands() -> list[Command]:
    return [
        Command("sandbox", "Show what confines the agent's commands", run=run_sandbox),
        Command(
            "jobs",
            "Show or stop background jobs",
            hint="[id | stop id]",
            aliases=("bg",),
            run=run_jobs,
        ),
    ]


@hookimpl
async def openprogram_checks(context: CommandContext) -> list[Check]:
    from openprogram_bash.sandbox.probe import probe

    found = await probe(context.session, afresh=True)
    return [Check("Sandbox", not found.problem, found.problem or f"{found.program} works.")]


@hookimpl
async def openprogram_event(event: Happening, session: Session) -> None:
    match event:
        case SessionOpened():  # what an earlier worker published is stale
            session.publish("sandbox", None)
            if "bash.jobs" not in session.memory:
                session.publish("jobs", None)
            if session.state.forked_from in session.project.memory.get("bash.jobs", ()):
                from openprogram_bash.jobs import Jobs

                Jobs.of(session)  # which takes up the origin's
        case TurnEnded() if "bash.jobs" in session.memory:
            await session.memory["bash.jobs"].report_protected_names()
        case SessionClosed() if "bash.temp" in session.memory:
            from openprogram_bash.sandbox.private import remove_temp

            await remove_temp(session)


@hookimpl
def openprogram_views() -> "list[StatusSegment]":
    from openprogram.api.ui import StatusSegment

    return [StatusSegment(_running_jobs), StatusSegment(_missing_sandbox, "warning")]


def _running_jobs(screen: "Screen") -> str:
    running = sum(job["status"] == "running" for job in screen.state.published.get("jobs", ()))
    return count(running, "job") if running else ""


def _missing_sandbox(screen: "Screen") -> str:
    return "no sandbox" if screen.state.published.get("sandbox") == "missing" else ""
