"""A user's machine in miniature: a home, a project, the installed command and a scripted model."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil

from openprogram.settings import address
from support import needs
from support.model import KEY
from support.terminal import Terminal
from support.tmux import Tmux
from support.waiting import until

BIN = Path(sys.executable).parent
COMMAND = str(BIN / "openprogram")


class World:
    def __init__(self, folder, model):
        self.home, self.project = folder.resolve() / "home", folder.resolve() / "home" / "app"
        self.state = self.home / ".openprogram"
        self.project.mkdir(parents=True)
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
            "TMPDIR": str(folder),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/sh",
            "TERM": "xterm-256color",
            "COLORTERM": "truecolor",
            "OPENAI_BASE_URL": model.url,
            "OPENAI_API_KEY": KEY,
            "OPENPROGRAM_MODEL": "openai/mock",
        }
        self._open = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for terminal in self._open:
            terminal.close()
        for state in self.home.glob(".openprogram*"):
            self.end_worker(signal.SIGTERM, state)
        for worker in self.workers():  # one that is still starting has no address yet
            with contextlib.suppress(psutil.NoSuchProcess):
                worker.kill()

    def write(self, path, content=""):
        """Under the project, or under the home folder if it starts with ~/."""
        file = self.home / path[2:] if path.startswith("~/") else self.project / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def read(self, path):
        return (self.project / path).read_text()

    def git(self, *arguments):
        needs.program("git")
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
        command = ["git", *identity, *arguments]
        return subprocess.check_output(command, cwd=self.project, env=self.env, text=True)

    def commit_all(self):
        self.git("init", "-q", "-b", "main")
        self.git("add", ".")
        self.git("commit", "-q", "--allow-empty", "-m", "start")

    def run(self, *arguments, input="", cwd=None, env=None):
        done = subprocess.run(
            [COMMAND, *arguments],
            input=input,
            cwd=cwd or self.project,
            env=self.env | (env or {}),
            capture_output=True,
            text=True,
            timeout=60,
        )
        assert "Traceback" not in done.stderr
        return done

    def sessions(self):
        return json.loads(self.run("sessions", "list", "--json").stdout)

    def spawn(self, *argv, cwd=None, **options):
        self._open.append(terminal := Terminal(argv, self.env, cwd or self.project, **options))
        return terminal

    def tui(self, *arguments, **options):
        """The app, once it has loaded."""
        terminal = self.spawn(COMMAND, "tui", *arguments, **options)
        terminal.wait(lambda: b" \xc2\xb7 openprogram\x07" in terminal.output)
        return terminal

    def configure(self, text):
        return self.write("~/.openprogram/config.toml", text)

    def tmux(self, size=(80, 24)):
        self._open.append(tmux := Tmux(self.env, self.project, size))
        return tmux

    def workers(self):
        """Those of this home alone."""
        ours = re.compile(f"-m openprogram.worker {re.escape(str(self.state))}[^/]*$")
        processes = psutil.process_iter(["cmdline"])
        return [each for each in processes if ours.search(" ".join(each.info["cmdline"] or ()))]

    def worker_pid(self, state=None):
        where = address.read(str(state or self.state))
        return where and where.pid

    def end_worker(self, how=signal.SIGKILL, state=None):
        with contextlib.suppress(psutil.NoSuchProcess):
            if (pid := self.worker_pid(state)) and "openprogram.worker" in psutil.Process(
                pid
            ).cmdline():
                os.kill(pid, how)
                until(lambda: not is_alive(pid))


def is_alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
