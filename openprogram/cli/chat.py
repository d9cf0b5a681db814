"""Choosing a front end."""

import gc
import sys

from openprogram.cli.options import Options
from openprogram.errors import UserError
from openprogram.term.console import is_interactive


def run(options: Options) -> int:
    if options.json and not options.print:
        raise UserError("--json goes with --print. `openprogram serve` speaks JSON both ways.")
    launch = options.launch()
    if options.print:
        gc.disable()
        from openprogram.line.one_shot import run_once

        gc.freeze()  # what is loaded stays, so neither a collection nor the exit need walk it
        gc.enable()
        return run_once(launch, as_json=options.json, wait_for_stdin=options.wait_for_stdin)
    if not options.plain and not options.screen_reader:
        cause = "this is not a full terminal"
        if is_interactive():
            from openprogram.term.terminal import Terminal

            terminal = Terminal(full_screen=not options.inline)
            try:
                terminal.hold()
            except OSError as error:
                cause = f"raw input failed ({error.strerror})"
            else:
                from openprogram.tui.start import start

                return start(terminal, launch)
        print(f"openprogram: {cause}, so it uses line mode.", file=sys.stderr)
    from openprogram.line.repl import converse

    return converse(launch, screen_reader=options.screen_reader)
