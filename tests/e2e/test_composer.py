import base64
import json
import os
import re
import shlex
import sys

import pytest

from support import needs
from support.model import KEY, Gate, call
from support.world import COMMAND

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
)
BULK = "".join(f"{n} $' C:\\dir \\1 [pasted 40 lines] @.env\n" for n in range(40))


def sent(app, model):
    """Press Enter, and return what the model got."""
    before = len(model.requests)
    app.press("enter")
    app.wait(lambda: len(model.requests) > before and "esc to stop" not in app.text)
    return model.said("user")[-1]


def test_clusters_typed_a_byte_at_a_time_arrive_whole(world, model):
    text = "น้ำดื่ม हिन्दी 👩🏽‍🔧 🇳🇴 e\u0301"
    app = world.tui()
    for byte in (text + "👩🏽‍🔧").encode():
        app.send(bytes([byte]))
    app.press("backspace", *["left"] * 5, "|")
    assert sent(app, model) == text.replace("👩", "|👩")


def test_pastes_are_sent_exactly(world, model, screen):
    world.write(".env", "TOKEN=hush")
    app = world.tui(*screen)
    app.paste("all:\r\n\tcc x.c\rend\n")
    app.see("→   cc x.c")
    app.paste(BULK)
    app.send("[pasted 40 lines]")
    app.see("[pasted 40 lines][pasted 40 lines]")
    assert sent(app, model) == f"all:\n\tcc x.c\nend\n{BULK}[pasted 40 lines]"


def test_a_marker_deletes_whole_and_expands_for_editing(world):
    app = world.tui()
    app.send("a")
    app.paste(BULK)
    app.press("backspace")
    app.see_draft("a")
    app.press("ctrl+_", "\x1be")
    app.see("39 $'")


def test_a_paste_past_the_limit_is_refused_and_the_draft_stays(world):
    app = world.tui()
    app.send("kept")
    app.paste("x" * ((16 << 20) + 1))
    app.see("over 16 MiB")
    app.see_draft("kept")


def test_a_paste_without_brackets_is_one_draft(world, model):
    app = world.tui()
    app.press("red\r\ngreen\r\n", "blue")
    app.see_draft("red\ngreen\nblue")
    assert model.requests == []


def test_every_way_to_ask_for_a_new_line(world):
    app = world.tui(answers=False)
    for keys in (["\x1b[13;2u"], ["\x1b[27;2;13~"], ["\x1b\r"], ["\n"], ["\\", "\r"]):
        app.press("a", *keys, "b")
        app.see_draft("a\nb")
        app.see("ctrl+j for a new line")
        app.press("backspace", "backspace", "backspace")
    app.press("\x1b[?5u", "a", "backspace", "a")
    app.see("shift+enter for a new line")


def test_other_layouts_and_input_methods(world, model):
    app = world.tui()
    app.press("one two three", "\x1b[1094::119;5u", "\x1b[119;69u", "\x1b[101;7;8364u")
    app.press("ñ", "谢谢", "\x1b[97;1:1u", "\x1b[97;1:3u", "감사", "해\r")
    app.wait(lambda: model.requests)
    assert model.said("user") == ["one €ñ谢谢a감사해"]


def test_a_setting_turns_the_keyboard_protocol_off(world):
    world.configure("enhanced_keys = false")
    app = world.tui()
    app.see("openai/mock")
    assert b"\x1b[>" not in app.output


def test_split_sequences_and_late_replies_are_not_keys(world, model):
    world.configure("escape_wait_ms = 1000")
    model.reply("Working", Gate())
    app = world.tui()
    app.enter("go")
    app.see("Working")
    app.press("\x1b", "[A")
    app.see_draft("go")
    app.press("down", "x\x1b]11;rgb:1010/2020/3030\x07y")
    app.see_draft("xy")
    assert "Stopped" not in app.text
    app.press("\x1b")
    app.see("Stopped")


def test_no_key_and_no_crash_destroys_the_draft(world, model, screen):
    app = world.tui(*screen)
    for message in ("older", "/welcome", "newer"):
        app.enter(message)
    app.wait(lambda: len(model.requests) == 2)
    app.see_no("esc to stop")
    app.paste("1\n2\n3\n4\n5\n")
    app.paste(BULK)
    app.see_draft(shown := "1\n2\n3\n4\n5\n[pasted 40 lines]")
    app.press("escape", "escape", *["up"] * 10)
    app.see_draft("older")
    app.press(*["down"] * 10)
    app.see_draft(shown)
    app.press("ctrl+c")
    app.see_draft("")
    app.press("ctrl+_")
    app.see_draft(shown)
    app.press(*["up"] * 10)
    app.see_draft("older")
    app.process.kill()
    app.process.wait()

    fresh = world.tui(*screen)
    fresh.see("Up brings back your unsent draft")
    assert fresh.draft() == ""
    resumed = world.tui(*screen, "-c")
    resumed.see_draft(shown)
    assert sent(resumed, model) == f"1\n2\n3\n4\n5\n{BULK}"
    fresh.press("up")
    fresh.see_draft(shown)


def test_history_outlives_the_session_but_credentials_do_not(world, model):
    app = world.tui()
    for message in ("fix the parser", f"my key is {KEY}0123456789abcdefABCDEF", "add a test"):
        app.send(message)
        sent(app, model)
    app.press("ctrl+d")
    app.exit_status()
    stored = (world.state / "history.jsonl").read_text().splitlines()
    assert list(map(json.loads, stored)) == [["fix the parser"], ["add a test"]]
    assert list((world.state / "drafts").iterdir()) == []

    app = world.tui()
    app.press("ctrl+r", *"prsr", "enter")
    app.see_draft("fix the parser")
    app.press("ctrl+u", "add")
    app.see_draft("add a test")
    app.press("right", "s")
    assert sent(app, model) == "add a tests"


def test_history_can_stay_in_memory(world, model):
    world.env["OPENPROGRAM_HISTORY"] = "off"
    app = world.tui()
    app.send("private")
    sent(app, model)
    app.press("up")
    app.see_draft("private")
    assert not (world.state / "history.jsonl").exists()


def test_mentions_complete_and_attach(world, model):
    world.write("docs/my notes.md", "\ufeffthe notes")
    world.write("big.txt", "x" * 70_000)
    world.write("shot.png", PNG)
    world.write("build/notes.out", "ignored")
    world.write(".gitignore", "build/")
    world.commit_all()
    app = world.tui()
    app.send("see @nts")
    app.see("  docs/my notes.md")
    assert "notes.out" not in app.text
    app.press("tab", "@big\t")
    app.see_draft('see @"docs/my notes.md" @big.txt')
    app.send("@shot.png, @docs/ and @property ")
    text = sent(app, model)
    assert '"docs/my notes.md">\nthe notes' in text and "Cut after 65,536 of 70,000" in text
    assert '"docs/">\nmy notes.md' in text and text.count("<attachment") == 3
    assert base64.b64encode(PNG).decode() in json.dumps(model.requests[0])


def test_enter_takes_a_file_only_if_the_word_is_short_for_it(world, model):
    world.write("proper/typing.py")
    app = world.tui()
    app.send("see @tpng")
    app.see("▸ proper/typing.py")
    app.press("enter")
    app.see_draft("see @proper/typing.py")
    app.send("and add @property")
    app.see("\n  proper/typing.py")
    assert sent(app, model).endswith("see @proper/typing.py and add @property")


def test_words_after_a_long_paste_stay_in_sight(world, model):
    app = world.tui()
    app.paste("log line\n" * 50)
    app.enter(" why?")
    app.see("› [pasted 50 lines] why?\n\n  Nothing is scripted")
    assert world.sessions()[0]["title"] == "[pasted 50 lines] why?"
    assert model.said("user")[0].count("log line") == 50


@pytest.mark.parametrize("name", [".env", "link"])
def test_a_secret_or_a_link_out_needs_a_confirm(world, model, name):
    world.write(".env", "hush")
    (world.project / "link").symlink_to(world.write("~/outside", "hush"))
    assert world.run("-p", f"see @{name}").returncode == 1
    app = world.tui()
    app.enter(f"see @{name} now")
    app.see("Send it to the model?")
    app.press("enter")
    app.see_draft(f"see @{name} now")
    assert model.requests == []
    app.press("enter")
    app.see("Send it to the model?")
    app.press("y")
    assert "hush" in sent(app, model)


def test_an_image_can_be_dropped_or_pasted(world, model):
    image = world.write("~/my shot.png", PNG)
    stand_in = world.write(
        "~/bin/wl-paste",
        f"#!/bin/sh\ncase $* in *list*|-l) echo image/png;; *) cat '{image}';; esac",
    )
    stand_in.chmod(0o755)
    world.env |= {"PATH": f"{stand_in.parent}:{world.env['PATH']}", "WAYLAND_DISPLAY": "stand-in"}
    app = world.tui()
    app.paste(str(image).replace(" ", "\\ ") + " ")
    app.press("ctrl+v")
    app.see_draft("[image #1][image #2]")
    sent(app, model)
    assert json.dumps(model.requests[0]).count("data:image/png;base64,") == 2


def test_the_users_editor_gets_the_draft_in_full(world, model, screen):
    script = world.write(
        "~/my editor.py",
        "import sys, pathlib\nf = pathlib.Path(sys.argv[1])\nf.write_text(f.read_text().upper())",
    )
    world.env["VISUAL"] = f"{sys.executable} '{script}'"
    app = world.tui(*screen)
    app.paste(BULK + "end")
    app.press("ctrl+g")
    app.see("END")
    assert sent(app, model) == (BULK + "end").upper()


def test_shell_lines_carry_their_state_and_reach_the_agent(world, model, screen):
    world.write("sub/file", "")
    app = world.tui(*screen, size=(100, 60))
    app.enter("!cd sub; export MARK=carried; printf 'name? '; read name; echo got $name")
    app.wait(lambda: b"name? " in app.output.rpartition(b"echo got")[2])
    app.enter("typed")
    app.see("got typed", "? for keys")
    app.send("!seq 100 140; echo $MARK; ls")
    app.see("your shell, in ~/app/sub")
    app.press("enter")
    app.see("carried\n", "file\n", "? for keys")
    app.send("what happened?")
    text = sent(app, model)
    assert (
        "got typed" in text and "113\n" in text and "112\n" not in text and "carried\nfile" in text
    )
    app.send("again")
    assert sent(app, model) == "again"
    app.enter("!echo old-$MARK")
    app.see("old-carried", "? for keys")
    app.enter("/new")
    app.see("new session ─") if screen else app.see_no("again")
    app.send("afresh")
    assert sent(app, model) == "afresh"


def test_vim_keys(world, model):
    app = world.tui()
    app.enter("/vim")
    app.see(" insert ─")
    app.press("one two three", "escape", *"0dw.Afour", "escape")
    app.see(" normal ─")
    assert sent(app, model) == "threefour"


def test_keys_can_be_remapped_and_the_sheet_follows(world, model):
    world.configure('[keys]\nsend = "Ctrl-S"\nnew_line = ["enter"]\nnothing = "f9"')
    app = world.tui(size=(120, 50))
    app.see("there is no action called nothing")
    app.press("?")
    app.wait(lambda: "ctrl+s" in app.lines[app.row_of("Send;")] if "Send;" in app.text else None)
    app.press("escape", "a", "enter", "b?", "ctrl+s")
    app.wait(lambda: model.requests)
    assert model.said("user") == ["a\nb?"]


def test_the_palette_runs_actions_and_commands_and_keeps_the_draft(world):
    app = world.tui()
    app.press("kept", "f2", *"next mode", "enter")
    app.see("accept edits")
    app.press("f2", *"/settings", "enter")
    app.see("Vim keys")
    app.press(*"mouse", "enter")
    app.wait(lambda: not app.emulator.mode(1002))
    app.see_draft("kept")


@pytest.mark.parametrize("key", ["\x1a", "\x1b[122;5u"])
def test_suspend_background_and_return(world, screen, key):
    needs.program("bash")
    world.env["PS1"] = "shell> "
    app = world.spawn("bash", "--norc", "-i", "-b")
    app.enter(f"openprogram tui {' '.join(screen)}")
    app.see("openai/mock")
    app.press("kept", key)
    app.see("Stopped")
    assert not app.emulator.mode(1049) and app.emulator.get("kitty_keyboard_flags", "uint8_t") == 0
    app.enter("bg")
    app.wait(lambda: app.history.count("Stopped") == 2)
    app.resize(60, 20)
    assert "──" not in app.history
    app.enter("fg")
    app.see_draft("kept")
    app.see("─" * 60)


def test_with_no_job_control_it_says_so_and_keeps_running(world):
    app = world.tui()
    app.press("ctrl+z")
    app.see("keeps running")


@pytest.mark.parametrize("how", ["C-d", "TERM"])
def test_tmux_gets_its_terminal_back(world, screen, how):
    tmux = world.tmux()
    command = f"sh -c 'echo $$ > pid; exec openprogram tui {' '.join(screen)}'"
    tmux.enter(f"stty -g > before; {command}; status=$?; stty -g > after; echo left$status")
    tmux.see("openai/mock")
    tmux.press(how) if how == "C-d" else os.kill(int(world.read("pid")), 15)
    tmux.see("left0" if how == "C-d" else "left143")
    flags = tmux.run("display", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}#{wrap_flag}")
    assert flags.strip() == "0011" and world.read("before") == world.read("after")


def test_a_screen_reader_gets_plain_appended_text(world, model):
    model.reply(call("bash", command="echo lit"))
    model.reply("| a | b |\n|---|---|\n\nThe lamp is on.")
    app = world.spawn(COMMAND, "tui", "--screen-reader")
    app.see("You:")
    for key in "lamp\x7f\r":
        app._queue(key.encode())
    app.see("1 approve")
    app.enter("1")
    app.see("Agent:", "The lamp is on.")
    output = app.output.decode()
    assert (
        not re.search("[─-╿⠀-⣿]", output)
        and "\x1b" not in output
        and "You: lamp\b \b\r\n" in output
    )
    assert [output.count(words) for words in ("Approval:", "is running", "exit 0")] == [1, 1, 1]


def test_several_dropped_images_go_along_with_a_command_that_sends(world, model):
    paths = [world.write(name, PNG) for name in ("a b.png", "c.png")]
    app = world.tui()
    app.see("openai/mock")
    app.send("/queue ")
    app.paste(shlex.join(map(str, paths)))
    app.see_draft("/queue [image #1] [image #2]")
    sent(app, model)
    assert json.dumps(model.requests[0]).count(base64.b64encode(PNG).decode()) == 2


def test_the_palette_puts_a_name_before_a_description(world):
    app = world.tui()
    app.press("f2", *"undo")
    app.see("▸ /undo")
