"""What a terminal says on the way out."""

from openprogram.client.launch import Launch
from openprogram.protocol.state import SessionState
from openprogram.settings.home import profile_of


def farewell(state: SessionState, launch: Launch, flag: str = "") -> str:
    """`flag` chose the front end."""
    if state.status == "new":
        return ""
    work = {"running": "The turn goes on. ", "waiting": "The agent is waiting for you. "}
    profile = f" --profile {name}" if (name := profile_of(launch.home)) else ""
    where = f" {launch.remote.invocation(state.cwd)}" if launch.remote else " tui" * bool(flag)
    command = f"openprogram{where}{profile}{flag and f' {flag}'} --resume {state.id}"
    return f"{work.get(state.status, '')}Resume with: {command}"
