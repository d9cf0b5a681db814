"""Arguments, then a lazy import of one subcommand."""

import errno
import os
import sys

from openprogram.cli.options import Options
from openprogram.errors import UserError


def main() -> int:
    try:
        options = Options.from_plain_launch(sys.argv[1:]) or _parse(sys.argv[1:])
        module, _, function = options.run.partition(":")
        status: int = getattr(__import__(module, fromlist=[function]), function)(options)
        sys.stdout.flush()
    except UserError as error:
        return _fail(str(error) or "Nothing was chosen.")
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.EPIPE, errno.EIO):  # stdout is gone
            os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the flush at exit would complain
            return 141
        from openprogram.settings.crash import record

        return _fail(record(error, "terminal.log"))
    return status


def _parse(arguments: list[str]) -> Options:
    from openprogram.cli.parser import parse

    return parse(arguments)


def _fail(message: str) -> int:
    from openprogram.text.controls import plain

    print(f"openprogram: {plain(message)}", file=sys.stderr)
    return 1
