"""/sandbox and /jobs."""

from openprogram.api import CommandContext, UserError, fenced, markdown_table, plain
from openprogram_bash.jobs import Jobs
from openprogram_bash.planning import UNSANDBOXED_MODES
from openprogram_bash.sandbox.probe import probe

_LEVELS = (
    ("`read`", "Read the system and the workspace; the rest of home is hidden"),
    ("`write`", "Also read home; write the workspace, a private /tmp and caches"),
    ("`full`", "Anything that you may: it runs outside the sandbox"),
)
_ALWAYS = "Inside it there is no network, secrets are hidden, and `.git` is read-only."


async def sandbox(context: CommandContext) -> None:
    if context.arguments.strip():
        raise UserError("/sandbox takes no arguments. /full-access turns it off, or back on.")
    found = await probe(context.session, afresh=True)
    if found.problem:
        context.user.tell(f"No sandbox: commands run with your permissions. {found.problem}")
    elif (mode := context.state.mode) in UNSANDBOXED_MODES:
        context.user.tell(f"The sandbox is off in {mode} mode. Choose another with /mode.")
    else:
        table = markdown_table(("Access", "A command may"), _LEVELS)
        context.user.show(f"The sandbox is on, with `{found.program}`.\n\n{table}\n\n{_ALWAYS}")


async def jobs(context: CommandContext) -> None:
    known, user = Jobs.of(context.session), context.user
    match context.arguments.split():
        case [] if not known.all:
            user.tell("No background jobs.")
        case []:
            user.show(fenced(plain("\n".join(job.headline() for job in known.all))))
        case ["stop", id]:
            context.require_control()
            job = known.find(id)
            await job.end()
            user.tell(f"Job {job.id}: {job.outcome}.")
        case [id] if id != "stop":
            job = known.find(id)
            user.show(fenced(plain(f"{job.headline()}\n\n{job.output.text() or 'No output.'}")))
        case _:
            raise UserError("Use /jobs, /jobs ID or /jobs stop ID.")
