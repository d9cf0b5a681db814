"""Arguments, then a lazy import of one subcommand."""

import errno
import io
import os
import sys

from openprogram.cli.options import Options
from openprogram.errors import UserError

_CANNOT_WRITE = (errno.EPIPE, errno.EIO, errno.ENOSPC)


def main() -> int:
    try:
        _prepare_streams()
        arguments = [os.fsencode(word).decode(errors="replace") for word in sys.argv[1:]]
        options = Options.from_plain_launch(arguments) or _parse(arguments)
        module, _, function = options.run.partition(":")
        status: int = getattr(__import__(module, fromlist=[function]), function)(options)
        sys.stdout.flush()
    except UserError as error:
        return _fail(str(error) or "Nothing was chosen.")
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _CANNOT_WRITE:
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the flush at exit would complain
            return _fail(f"{error.strerror}.") if error.errno == errno.ENOSPC else 141
        from openprogram.settings.crash import record

        return _fail(record(error, "terminal.log"))
    return status


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if not getattr(sys, name):
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack some of what is shown
        sys.stdout.reconfigure(errors="replace")


def _parse(arguments: list[str]) -> Options:
    from openprogram.cli.parser import parse

    return parse(arguments)


def _fail(message: str) -> int:
    from openprogram.text.controls import plain

    print(f"openprogram: {plain(message)}", file=sys.stderr)
    return 1
