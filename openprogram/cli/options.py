"""What the command line said. The class holds the defaults."""

from __future__ import annotations

import os

from openprogram.client.launch import Launch, start_worker_if_down
from openprogram.errors import UserError
from openprogram.settings.home import locate

TYPE_CHECKING = False  # `typing` would slow the start
if TYPE_CHECKING:
    from openprogram.client.remote import Remote


class Options:
    run = "openprogram.cli.choose:run"
    prompt: str | None = None
    print = False
    json = False
    wait_for_stdin = False
    inline = False
    plain = False
    screen_reader = False
    demo = False
    model = ""
    agent = ""
    mode: str | None = None
    added_folders: list[str] | None = None
    resume: str | None = None  # "" asks which
    latest = False
    observe = False
    theme = ""
    profile: str | None = None
    name = ""  # of whatever a subcommand acts on
    words: list[str] | None = None
    for_user = False
    format = ""
    days = 0
    dry_run = False
    keys = False
    no_open = False
    listing = False
    record = 0
    protocol: int | None = None
    remote: Remote | None = None
    remote_command = ""
    ssh_options: list[str] | None = None

    @classmethod
    def from_plain_launch(cls, arguments: list[str]) -> Options | None:
        """argparse takes longer to load than the composer does, and most launches don't need it."""
        options = cls()
        match arguments:
            case []:
                return options
            case ["tui" | "chat"]:
                pass
            case ["tui" | "chat", "--no-alt-screen"]:
                options.inline = True
            case ["-c" | "--continue"] | ["tui" | "chat", "-c" | "--continue"]:
                options.latest = True
            case ["-p" | "--print", prompt] if not prompt.startswith("-"):
                options.print, options.prompt = True, prompt
            case _:
                return None
        options.run = "openprogram.cli.chat:run"
        return options

    @property
    def home(self) -> str:
        return locate(self.profile)

    def launch(self) -> Launch:
        """What a front end needs. It also gives the worker a head start."""
        try:
            launch = Launch(self.home, os.getcwd())
        except FileNotFoundError:
            raise UserError("The current folder no longer exists.") from None
        if os.fsencode(launch.cwd).decode(errors="replace") != launch.cwd:
            raise UserError(f"The current folder's name isn't UTF-8: {launch.cwd!r}")
        if self.remote:
            launch.remote, launch.cwd = self.remote, self.remote.folder
        else:
            launch.worker_pid = start_worker_if_down(launch.home)
        launch.model, launch.mode, launch.theme = self.model, self.mode, self.theme
        launch.agent = self.agent
        launch.added_folders = self.added_folders or []
        launch.session = self.resume or ""
        launch.observe, launch.latest = (
            self.observe,
            self.latest or (self.observe and self.resume is None),
        )
        launch.first_lines = ["/resume"] * (self.resume == "") + ["/tour"] * self.demo
        launch.prompt = self.prompt or ""
        return launch
