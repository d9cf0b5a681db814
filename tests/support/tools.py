"""Driving a tool's `plan` and `run` directly, with no worker."""

from types import SimpleNamespace

from openprogram.api import RuledOut, SessionState, ToolContext


def tool_context(workspace, environment, report=lambda tail: None):
    project = SimpleNamespace(workspace=workspace, environment=environment)
    state = SessionState("id", str(workspace.cwd), mode="yolo")
    session = SimpleNamespace(project=project, memory={}, state=state)
    return ToolContext(session, report, None, None, session.memory, lambda _: RuledOut())
