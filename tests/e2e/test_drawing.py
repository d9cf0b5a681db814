import base64
import re
import signal

import pytest

from support.model import Gate, Thought, call
from support.terminal import LIGHT

INLINE = "--no-alt-screen"
FRAME = re.compile(rb"\x1b\[\?2026h(.*?)\x1b\[\?2026l", re.DOTALL)
SIZES = [(57, 30), (57, 14), (140, 45), (100, 30)]
DRAFT = "a draft that is long enough to wrap twice " * 3 + "END"


def numbered(count, start=0):
    return [f"line-{number:03}\n" for number in range(start, start + count)]


def assert_each_once(history, count):
    assert re.findall(r"line-\d+\b", history) == [line.strip() for line in numbered(count)]


@pytest.mark.parametrize("rows", [11, 12, 13])
def test_a_tall_fence_is_written_once_and_a_tick_touches_one_row(world, model, rows):
    model.reply("```\n", *numbered(200), Gate())
    app = world.tui(INLINE, "go", size=(80, rows))
    app.see("line-199")
    before = len(app.output)
    app.wait(lambda: len(FRAME.findall(app.output[before:])) >= 3)
    assert all(
        frame.count(b"\x1b[K") == 1 and b"line-" not in frame
        for frame in FRAME.findall(app.output[before:])
    )
    assert_each_once(app.output.decode(), 200)
    assert_each_once(app.history, 200)
    assert b"\x1b[2J" not in app.output and app.history.count("esc to stop") == 1


def test_scrollback_keeps_the_shells_output_and_gets_each_line_once(world, model):
    url = "https://example.invalid/" + "x" * 226
    model.reply(*numbered(150), f"{url}\n", *numbered(150, 150), "The end.")
    app = world.spawn(
        "sh",
        "-c",
        f"echo BEFORE-APP; openprogram tui {INLINE} go; echo BETWEEN; openprogram tui {INLINE} -c",
    )
    app.see("The end.")
    app.press("/")
    app.see("/clear")
    app.press("escape", "backspace", "ctrl+d")
    app.wait(lambda: app.history.count("The end.") == 2)
    first, second = app.history.split("BETWEEN")
    assert first.startswith("BEFORE-APP") and "/clear" not in first and "──" not in first
    for run in (first, second):
        assert_each_once(run, 300)
        assert url in run
    assert not re.search(rb"\x1b\[3J|\x1b\[\d+;\d+r", app.output)


@pytest.mark.parametrize("streaming", [False, True])
def test_resizing_keeps_every_line_one_composer_and_the_caret(world, model, screen, streaming):
    gates = [Gate() for _ in SIZES]
    parts = [[*numbered(12, 12 * n), *gates[n : n + streaming]] for n in range(5)]
    model.reply(*(piece for part in parts for piece in part))
    app = world.tui(*screen, "go", size=(100, 30))
    app.see("line-011" if streaming else "line-059")
    app.paste(DRAFT)
    app.press("left", "left", "left")
    for gate, (columns, rows) in zip(gates, SIZES, strict=True):
        before = len(app.output)
        app.resize(columns, rows)
        app.wait(lambda: ("─" * columns).encode() in app.output[before:])
        assert screen == () or b"line-" not in app.output[before:]
        column, row = app.emulator.cursor
        assert app.lines[row][column:] == "END" and app.draft().split() == DRAFT.split()
        gate.set()
        app.see(f"line-{(gates.index(gate) + 2) * 12 - 1 if streaming else 59:03}")
    if screen:
        assert_each_once(app.history, 60)
    assert app.history.count("END") == 1 and len(re.findall(r"(?m)^─+$", app.history)) == 2


def test_resizing_in_tmux(world, model):
    model.reply(*numbered(30), gate := Gate(), *numbered(30, 30))
    tmux = world.tmux(size=(100, 30))
    tmux.enter(f"openprogram tui {INLINE} go")
    tmux.see("line-029")
    tmux.type(DRAFT)
    tmux.see("END")
    for number, (columns, rows) in enumerate(SIZES * 2):
        tmux.resize(columns, rows)
        tmux.wait(lambda: re.findall(r"(?m)^─+$", tmux.history) == ["─" * columns] * 2)
        if number == len(SIZES):
            gate.set()
            tmux.see("line-059")
    assert_each_once(tmux.history, 60)
    assert tmux.history.count("END") == 1


@pytest.mark.parametrize("columns", [20, 5, 1])
def test_a_narrow_pane_breaks_nothing(world, model, screen, columns):
    world.write("a.py", "x = '東京'\n")
    model.reply(
        "| a | b |\n|-|-|\n| 1 | 2 |",
        call("read", path="a.py"),
        call("edit", path="a.py", old_text="x", new_text="y"),
    )
    app = world.tui(*screen, "go", size=(columns, 12))
    app.wait(lambda: b"needs you" in app.output)
    app.press("f1", "escape", "f2", "escape", "/", "backspace", *["tab"] * 5)
    app.resize(80, 24)
    app.approve()
    app.see("Nothing is scripted")
    assert (world.state / "logs/terminal.log").read_text() == ""


def test_control_sequences_from_tools_and_models_never_reach_the_terminal(world, model, screen):
    noise = r"printf '10%%\r55%%\rdone\033[K\n\033[2J\033[?10'; printf '49l\033]0;x\a\033[32mok'"
    model.reply(call("bash", command=noise))
    model.reply("a\x1b]0;", "x\x07\x1b[", "2Jb")
    app = world.tui(*screen, "--mode", "yolo", "go", size=(130, 24))
    app.see("      done\n      ok", "  ab")
    assert app.emulator.style(6, app.row_of("      ok"))["fg"] == ("palette", 2)
    assert b"\x1b]0;" not in app.output and b"\x1b[2J" not in app.output
    assert app.emulator.mode(1049) == (screen == ())


def brightness(colour):
    from blessed.colorspace import RGB_256TABLE

    return sum(RGB_256TABLE[colour[1]]) / 3


def test_the_theme_follows_the_background(world):
    app = world.tui(colours=LIGHT)
    app.wait(
        lambda: (colour := app.style_of("›")["fg"]) and colour[1] > 15 and brightness(colour) < 110
    )
    app.send("\x1b]11;rgb:1010/2020/3030\x07")
    app.wait(lambda: brightness(app.style_of("›")["fg"]) > 150)
    app.enter("/theme light")
    app.wait(lambda: brightness(app.style_of("›")["fg"]) < 110)
    assert 'theme = "light"' in (world.state / "config.toml").read_text()


@pytest.mark.parametrize(
    ("environment", "answers", "forbidden"),
    [
        ({}, False, rb"[34]8;[25]"),
        ({"TERM": "screen-256color", "STY": "1"}, True, rb"[34]8;2"),
        ({"TERM": "linux", "COLORTERM": ""}, True, rb"[34]8;[25]"),
        ({"NO_COLOR": "1"}, True, rb"\x1b\[(\d+;)*[349]\d[;m]"),
    ],
)
def test_colours_are_only_those_that_the_terminal_has(
    world, model, environment, answers, forbidden
):
    world.env |= environment
    world.write("a.py", "x = 1\n")
    model.reply(call("read", path="a.py"), call("edit", path="a.py", old_text="1", new_text="2"))
    app = world.tui("go", answers=answers)
    app.see("- x = 1", "+ x = 2")
    assert not re.search(forbidden, app.output)


def test_the_cursor_is_at_the_caret_after_every_frame(world, model, screen):
    gates = [Gate() for _ in range(4)]
    model.reply(*(piece for n, gate in enumerate(gates) for piece in (f"part {n}\n\n", gate)))
    app = world.tui(*screen, "go")
    app.send("東京a")
    for number, gate in enumerate(gates):
        app.press(*["left", "left"] * (number == 2))
        app.see(f"part {number}")
        app.wait(lambda: app.emulator.cursor == (7 if number < 2 else 4, app.row_of("東京a")))
        assert app.emulator.mode(25)
        gate.set()


def test_thinking_and_output_fold_but_failures_always_show(world, model):
    world.write("a.txt", "inside the file")
    model.reply(
        Thought("First thought.\nSecond thought."),
        call("read", path="a.txt"),
        call("read", path="gone"),
        call("bash", command="seq 101 110"),
    )
    app = world.tui("--mode", "yolo", "go", size=(80, 50))
    app.see("First thought.", "110", "Nothing is scripted")
    assert "Second thought" not in app.text and "  105" not in app.text
    app.press("ctrl+x")
    app.see("Second thought", "  105", "inside the file")
    app.enter("/details tools lean")
    app.see_no("a.txt")
    app.see("✗ Read  gone")


def test_the_status_bar_drops_parts_and_never_wraps(world):
    app = world.tui("go", size=(100, 10))
    app.see("~/app · openai/mock · context", "? for keys")
    app.resize(30, 10)
    app.wait(
        lambda: app.lines[-1].startswith("  openai/mock · context") and app.lines[-2] == "─" * 30
    )


def test_the_title_and_a_notification_say_when_the_user_is_needed(world, model):
    model.reply(call("bash", command="true"))
    model.reply(gate := Gate(), "Finished.")
    app = world.tui("go")
    app.approve()
    assert b"app \xc2\xb7 needs you" in app.output and b"\x1b]9;" not in app.output
    app.send("\x1b[O")
    gate.set()
    app.wait(lambda: b"\x1b]9;openprogram in app: completed" in app.output)


def test_scrolling_and_find_reach_the_whole_history(world, model):
    model.reply("The needle is here.", *(call("read", path=f"p{n}") for n in range(450)))
    world.run("-p", "first prompt")
    app = world.tui("-c")
    app.see("p449")
    app.mouse("wheel-up", 5, 5)
    app.see("ctrl+end for the latest")
    top = app.lines[0]
    app.resize(60, 20)
    app.wait(lambda: app.lines[-2] == "─" * 60 and app.lines[0] == top)
    app.press("ctrl+f", *"NEEDLE is")
    app.see("The needle is here.")
    app.wait(lambda: app.style_of("needle")["inverse"])
    app.press("up")
    app.see("No more that way")
    app.press("escape", "ctrl+end")
    app.see("p449")
    app.press("ctrl+home")
    app.see("first prompt")


def test_the_views_and_the_side_panel(world, model, screen):
    model.reply(
        call("write", path="new.py", content="x = 1\n"), call("bash", command="seq 101 110")
    )
    app = world.tui(*screen, "--mode", "yolo", "go", size=(150, 50))
    app.see("Nothing is scripted")
    if not screen:
        app.see("│ Changes", "│ ✓ seq 101 110")
        app.press("ctrl+b")
        app.see_no("│ Changes")
    for shown in ("› new.py  +1", "  105", "Model       openai/mock"):
        app.press("tab")
        app.see("Conversation", shown)
    app.press("escape")
    app.see_no("Conversation")


COMMAND_LINE = "echo " + " ".join(f"word{n:02}" for n in range(18))
SCRIPT = f"{COMMAND_LINE}\ncat <<END\n  two spaces\n\nEND"


def copied(app):
    return [
        base64.b64decode(text).decode()
        for text in re.findall(rb"\x1b\]52;c;([\w+/=]*)", app.output)
    ]


def test_inline_code_copies_as_it_was_written(world, model):
    model.reply(f"1. Run:\n\n```sh\n{SCRIPT}\n```\nDone.")
    app = world.tui(INLINE, "go", size=(40, 24))
    app.see("Done.")
    assert f"\n{SCRIPT}\n" in app.history


def test_dragging_copies_the_source_across_screenfuls_and_claims_no_more_than_it_knows(
    world, model
):
    source = f"{SCRIPT}\n\tmake\n" + "".join(numbered(40)).strip()
    model.reply(f"```sh\n{source}\n```")
    app = world.tui("go", size=(40, 20))
    app.see("line-039")
    app.wait(lambda: app.lines[app.row_of("line-039") + 2] == "─" * 40)  # the turn has ended
    last = app.row_of("line-039")
    app.mouse("press", 20, last)
    app.mouse("release", 20, last)
    app.mouse("press", 20, last)
    app.mouse("drag", 0, 0)
    app.see("› go")
    app.mouse("drag", 0, app.row_of("echo"))
    app.mouse("release", 0, app.row_of("echo"))
    app.see("unconfirmed", "alt+m")
    assert copied(app) == [source]
    app.send("\x1bm")
    app.wait(lambda: not app.emulator.mode(1002))


def test_copy_takes_the_last_reply_its_code_or_everything(world, model):
    model.reply(reply := f"Run:\n\n```sh\n{SCRIPT}\n```")
    app = world.tui("go")
    app.see("two spaces")
    for number, command in enumerate(("/copy", "/copy code", "/copy all"), 1):
        app.enter(command)
        app.wait(lambda: len(copied(app)) == number)
    assert copied(app) == [reply, SCRIPT, f"You: go\n\nAgent: {reply}"]


def test_after_an_unasked_stop_it_takes_the_terminal_back(world, screen):
    app = world.tui(*screen)
    app.send("kept")
    app.see_draft("kept")
    app.process.send_signal(signal.SIGSTOP)
    app.emulator.feed("\x1b[?2004l\r\n\r\n\r\nthe shell wrote here\r\n")
    app.process.send_signal(signal.SIGCONT)
    app.wait(lambda: app.emulator.mode(2004) and app.emulator.cursor[0] == 6)
    app.see_draft("kept")


def test_old_turns_leave_memory_but_not_the_screen_or_the_model(world, model, screen):
    model.reply("The oldest reply.", *(call("read", path=f"a{n}") for n in range(210)))
    model.reply("One.")
    model.reply(*(call("read", path=f"b{n}") for n in range(410)))
    model.reply("Two.")
    app = world.tui(*screen, "first prompt")
    app.see("One.")
    app.enter("second prompt")
    app.see("Two.")
    app.enter("third prompt")
    app.see("Nothing is scripted.")
    assert model.said("user") == ["first prompt", "second prompt", "third prompt"]
    if not screen:
        app.press("ctrl+home")
        app.see("first prompt", "The oldest reply.")
    app.enter("/copy all")
    app.see("13 lines")
