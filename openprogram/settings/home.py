"""Where state lives, and how it is written. On the start-up path, so it imports only `os`."""

import os

from openprogram.errors import UserError

_DEFAULT = "~/.openprogram"


def locate(profile: str | None = None) -> str:
    """The state folder, created if it is new."""
    if profile and not profile.replace("-", "").replace("_", "").isalnum():
        raise UserError(f"A profile's name is letters, digits, - and _, which {profile!r} is not.")
    chosen = f"{_DEFAULT}-{profile}" if profile else os.environ.get("OPENPROGRAM_HOME") or _DEFAULT
    home = os.path.abspath(os.path.expanduser(chosen))
    try:
        os.makedirs(home, 0o700, exist_ok=True)
    except OSError as error:
        raise UserError(f"Can't use {home} as the state folder: {error.strerror}.") from error
    return home


def profile_of(home: str) -> str:
    folder, name = os.path.split(os.path.realpath(home))
    is_at_home = folder == os.path.realpath(os.path.expanduser("~"))
    return name.partition(".openprogram-")[2] if is_at_home else ""


def with_default(home: str) -> list[str]:
    """`home`, then the default state folder if `home` belongs to a profile."""
    return [home, os.path.expanduser(_DEFAULT)] if profile_of(home) else [home]


def log_path(home: str | os.PathLike[str], name: str) -> str:
    folder = os.path.join(home, "logs")
    os.makedirs(folder, 0o700, exist_ok=True)
    return os.path.join(folder, name)


def open_private(path: str, flags: int) -> int:
    """An `opener` for files that only the user may read."""
    return os.open(path, flags, 0o600)


def write_private(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace a file in one step, so that a crash leaves the old content or the new."""
    target = os.path.realpath(path)  # dotfile managers make links, which must survive
    os.makedirs(os.path.dirname(target), 0o700, exist_ok=True)
    scratch = f"{target}.{os.getpid()}.tmp"
    with open(scratch, "wb", opener=open_private) as file:
        file.write(content.encode() if isinstance(content, str) else content)
    os.replace(scratch, target)
