"""Starting, and every way of ending."""

import signal
import subprocess
import sys

import pytest

from support.world import COMMAND

MODES = (1002, 1004, 1006, 1049, 2004, 2026, 2031)
HEAVY = ("asyncio", "blessed", "reactpy", "wcwidth", "re", "typing", "argparse", "msgspec")


def with_site(world, code):
    """Run `code` as the client's interpreter starts."""
    guard = "import sys\nif 'openprogram.worker' not in sys.orig_argv:\n"
    body = "".join(f"    {line}\n" for line in code.splitlines())
    world.env["PYTHONPATH"] = str(world.write("~/site/sitecustomize.py", guard + body).parent)


def on_import(module, statement):
    return (
        "def hook(event, details):\n"
        f"    if event == 'import' and details[0] == {module!r}: {statement}\n"
        "sys.addaudithook(hook)"
    )


def assert_restored(app):
    assert app.modes() == app.modes_before
    assert [mode for mode in MODES if app.emulator.mode(mode)] == []
    assert app.emulator.mode(25) and app.emulator.mode(7)
    assert app.emulator.get("kitty_keyboard_flags", "uint8_t") == 0


def test_the_start_up_path_imports_nothing_heavy():
    modules = "openprogram.cli.choose, openprogram.tui.start, openprogram.term.posix"
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-I", "-c", code], text=True).split()
    assert set(HEAVY).isdisjoint(loaded)


def test_the_composer_is_live_before_the_rest_loads_and_no_key_is_lost(world, model, screen):
    gate = world.home / "gate"
    subprocess.run(["mkfifo", gate], check=True)
    with_site(world, on_import("openprogram.tui.main", f"open({str(gate)!r}).read()"))
    app = world.spawn(COMMAND, "tui", *screen)
    app.see_draft("")
    app.press("東", "b", "x", "backspace")
    app.see_draft("東b")
    app.press("left", "a", "enter", "z")
    assert app.draft() == "東b"
    gate.write_text("")
    app.see("Nothing is scripted")
    app.see_draft("z")
    assert model.said("user") == ["東ab"] and app.history.count("openprogram 0") == 1


def test_the_bare_command_asks_where_to_work_until_told_not_to(world):
    first = world.spawn(COMMAND)
    first.see("Where do you want to work?")
    first.press("9", "enter", "3", "enter")
    first.see("? for keys")
    again = world.spawn(COMMAND)
    again.see("? for keys")
    assert b"Where do you want" not in again.output


def test_it_starts_on_a_terminal_that_answers_no_query(world):
    app = world.tui("hi", answers=False)
    app.see("Nothing is scripted")


@pytest.mark.parametrize("ending", ["/quit", "ctrl+d", "ctrl+c", signal.SIGTERM, signal.SIGHUP])
def test_every_exit_restores_the_terminal(world, screen, ending):
    app = world.tui(*screen)
    app.see("openai/mock")
    if isinstance(ending, int):
        app.process.send_signal(ending)
    else:
        app.press(*{"/quit": ["/quit", "enter"], "ctrl+c": ["ctrl+c"] * 2}.get(ending, [ending]))
    assert app.exit_status() == (128 + ending if isinstance(ending, int) else 0)
    assert_restored(app)
    assert "──" not in app.history


def test_a_failed_start_is_logged(world, screen):
    with_site(world, on_import("reactpy.core.layout", "raise ImportError('half installed')"))
    app = world.spawn(COMMAND, "tui", *screen, size=(250, 24))
    assert app.exit_status() == 1
    assert_restored(app)
    assert "ink-startup.log" in app.text and "Traceback" not in app.history
    assert "half installed" in (world.state / "logs/ink-startup.log").read_text()


def test_an_exception_while_drawing_leaves_one_line(world, screen):
    with_site(
        world,
        "import openprogram.text.document_rows as rows\n"
        "real = rows.row_starts\n"
        "rows.row_starts = lambda text, *a, **k: 1 / 0 if text == 'boom' else real(text, *a, **k)",
    )
    app = world.tui(*screen, size=(250, 24))
    app.send("boom")
    assert app.exit_status() == 1
    assert_restored(app)
    assert (
        app.lines[-1].startswith("openprogram: something broke") and "terminal.log" in app.lines[-1]
    )


def test_a_session_that_does_not_exist_is_one_message(world, screen):
    app = world.spawn(COMMAND, "tui", *screen, "--resume", "nope")
    assert app.exit_status() == 1
    assert_restored(app)
    assert "There is no session nope" in app.history
