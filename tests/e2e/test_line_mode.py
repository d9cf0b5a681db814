import contextlib
import os

import psutil
import pytest

from support.model import Gate, call
from support.world import COMMAND


def test_piped_lines_are_messages_and_never_answer_an_approval(world, model):
    model.reply(call("bash", command="touch a"))
    model.reply("Could not.")
    model.reply("Second.")
    done = world.run("tui", input="first\r\n\ny\n")
    assert done.stderr == "openprogram: this is not a full terminal, so it uses line mode.\n"
    assert "\x1b" not in done.stdout and "Could not.\nYou: y\nAgent:\nSecond.\n" in done.stdout
    assert model.said("user") == ["first", "y"] and os.listdir(world.project) == []


def test_a_dumb_terminal_gets_no_frame(world):
    world.env["TERM"] = "dumb"
    app = world.spawn(COMMAND, "tui")
    app.see("line mode", "You:")
    app.enter("/model")
    app.see("2. other")
    app.enter("2")
    app.see("The model is now openai/other")
    app.enter("/quit")
    assert app.exit_status() == 0 and b"\x1b" not in app.output


def test_what_was_typed_ahead_waits_for_the_next_prompt(world, model):
    model.reply(gate := Gate(), call("bash", command="touch a"))
    app = world.spawn(COMMAND, "tui", "--plain", "go")
    app.wait(lambda: model.requests)
    app.emulator.on_reply(None)
    app.send("y\n")
    app.see("That is sent after this turn.")
    app.send("half")
    gate.set()
    app.see("1 approve")
    app.enter("n")
    app.wait(lambda: app.text.endswith("You: half"))
    assert model.said("user") == ["go", "y"] and os.listdir(world.project) == []


def test_what_was_typed_ahead_outlives_the_terminal(world, model):
    model.reply(gate := Gate(), "Done.")
    app = world.spawn(COMMAND, "tui", "--plain", "go")
    app.wait(lambda: model.requests)
    app.send("then commit\n")
    app.wait(lambda: list(world.state.glob("drafts/*.jsonl")))
    app.close()
    gate.set()
    app = world.spawn(COMMAND, "tui", "--plain", "-c")
    app.see("You: then commit")
    app.press("enter")
    app.see("Nothing is scripted")
    assert model.said("user") == ["go", "then commit"] and not os.listdir(world.state / "drafts")


def is_saved(world, text):
    with contextlib.suppress(FileNotFoundError):
        return any(text in each.read_text() for each in world.state.glob("drafts/*.jsonl"))


def interrupt(app):
    """Python's readline misses a signal that comes while it is still handling a key."""
    app.wait(lambda: psutil.Process(app.process.pid).status() == psutil.STATUS_SLEEPING)
    app.send("\x03")


def test_the_line_at_the_prompt_outlives_the_terminal(world, model):
    app = world.spawn(COMMAND, "tui", "--plain", "go")
    app.wait(lambda: app.text.endswith("scripted.\nYou:"))
    app.enter("one\\")
    app.wait(lambda: is_saved(world, r"one\n"))  # sooner, and the next line would count as a paste
    app.send("and a half")
    app.wait(lambda: is_saved(world, "a half"))
    app.close()
    app = world.spawn(COMMAND, "tui", "--plain", "-c")
    app.see("You: one\nand a half")
    assert model.said("user") == ["go"]


def test_what_was_dropped_or_left_comes_back_with_up_in_the_next_run(world, model):
    app = world.spawn(COMMAND, "tui", "--plain")
    for dropped, text in enumerate(["one\ntwo\nthree", "four"]):
        app.wait(lambda: app.text.endswith("You:") and app.text.count("leave.") == dropped)
        app.send(text)
        app.wait(lambda: is_saved(world, text[-4:]))
        interrupt(app)
    app.see("four\nPress Ctrl+C again to leave.\nYou:")
    app.send("five\nsix\n")
    app.wait(lambda: is_saved(world, r"six\n"))
    app.send("\x04")
    assert app.exit_status() == 0
    app = world.spawn(COMMAND, "tui", "--plain")
    app.see("Up brings back your unsent draft: five", "You:")
    app.press("up", "enter")
    app.wait(lambda: app.text.endswith("scripted.\nYou:"))
    app.press("up", "up", "up", "up", "enter")
    app.wait(lambda: len(model.requests) == 2)
    assert model.said("user") == ["five\nsix", "one\ntwo\nthree"]
    assert not os.listdir(world.state / "drafts")


def test_half_a_line_typed_in_a_turn_is_shown_saved_and_outlasts_a_stop(world, model):
    model.reply(Gate())
    app = world.spawn(COMMAND, "tui", "--plain", "go")
    app.wait(lambda: model.requests)
    app.send("n")
    open_files = psutil.Process(app.process.pid).num_fds
    app.wait(lambda: is_saved(world, '["n"]'))
    before = open_files()
    for keys in ("oo\x7f", ", not 日本\x17", "that"):
        app.send(keys)
    app.wait(lambda: is_saved(world, "no, not that") and app.text.endswith("no, not that"))
    assert open_files() == before
    app.send("\x03")
    app.see("Stopped.\nYou: no, not that")


def test_a_draft_that_cannot_be_erased_does_not_swallow_a_command(world, model):
    app = world.spawn(COMMAND, "tui", "--screen-reader", "go")
    app.wait(lambda: app.text.endswith("scripted.\nYou:"))
    app.enter("/rewind 1 conversation --yes")
    app.see("Ctrl+C drops it.\nYou: go")
    app.enter("/rewind undo --yes")
    app.see("Took back")
    assert len(model.requests) == 1


def test_the_prompt_is_drawn_again_after_ctrl_z(world, model):
    tmux = world.tmux()
    tmux.enter("openprogram tui --plain")
    tmux.see("You:")
    tmux.type("half")
    tmux.wait(lambda: is_saved(world, "half"))
    tmux.press("C-z")
    tmux.see("Stopped")
    tmux.enter("fg")
    tmux.wait(lambda: tmux.text.count("You: half") == 2)
    tmux.press("Home", "a ", "Enter")
    tmux.see("Nothing is scripted")
    assert model.said("user") == ["a half"]


def test_a_reply_loses_nothing_to_its_formatting(world, model):
    lines = ["See src/__init__.py and Vec<String>.", "<Button onClick={go}>", "</Button>"]
    model.reply("\n".join([*lines, "", "| a | b |", "|-|-|", "| `x | y` | last |"]))
    app = world.spawn(COMMAND, "tui", "--plain", "go")
    app.see("\n".join(lines), "x | y  last")


def test_a_question_takes_a_name_or_its_start(world, model):
    app = world.spawn(COMMAND, "tui", "--plain", "/full-access")
    app.see("2. Yes")
    app.enter("es")
    app.wait(lambda: app.text.count("2. Yes") == 2)
    app.enter("y")
    app.see("Mode: full-access")


def test_a_command_acts_on_the_running_turn(world, model):
    model.reply("Working\n", Gate())
    app = world.spawn(COMMAND, "tui", "--plain", "go")
    app.see("Working")
    app.send("later\n")
    app.see("That is sent after this turn.")
    app.send("/status\n")
    app.see("running")
    app.send("/cancel\n")
    app.see("Stopped.\nYou: later")
    assert len(model.requests) == 1


def test_a_childs_calls_show_as_it_works(world, model):
    model.reply(call("agent", task="Look around"))
    model.reply(call("glob", pattern="*"))
    model.reply(Gate())
    app = world.spawn(COMMAND, "tui", "--plain", "go")
    app.see("Agent Look around is running.\nTool, for “Look around”: Glob *")


def test_a_turn_is_chosen_by_its_own_number(world, model):
    world.run("tui", input="one\ntwo\n")
    app = world.spawn(COMMAND, "tui", "--plain", "-c", "/rewind conversation", size=(100, 40))
    app.see("2. two\n1. one")
    app.enter("2")
    app.see("Rewind to before turn 2")


def test_a_line_that_was_edited_blind_waits_to_be_checked(world, model):
    model.reply(Gate())
    app = world.spawn(COMMAND, "tui", "--plain", "go")
    app.wait(lambda: model.requests)
    app.send("drop teh\x1b[D\n")
    app.see("waits for you to check")
    app.send("/queue later\n")
    app.wait(lambda: "later" in world.run("-c", "-p", "/queue").stdout)
    app.send("/cancel\n")
    app.see("Stopped.", "1 queued message", "You: drop teh")


def test_an_early_answer_to_a_command_does_not_go_to_the_agent(world, model):
    model.reply(call("write", path="a", content=""))
    world.run("-p", "--mode", "auto", "go")
    app = world.spawn(COMMAND, "tui", "--plain", "-c", "/undo", size=(100, 40))
    app.send("y\n")
    app.see("2. Yes")
    app.enter("no")
    app.see("Nothing was changed.\nYou: y")
    assert len(model.requests) == 2


def test_a_paste_during_a_turn_waits_as_one_message(world, model):
    model.reply(gate := Gate(), "Done.")
    app = world.spawn(COMMAND, "tui", "--plain", "go")
    app.wait(lambda: model.requests)
    app.send("Look:\r!touch ran\r/new\rend")
    gate.set()
    app.see("You: Look:\n!touch ran\n/new\nend")
    app.press("enter")
    app.see("Nothing is scripted")
    assert model.said("user")[1] == "Look:\n!touch ran\n/new\nend" and not os.listdir(world.project)


def test_ctrl_c_drops_a_line_and_ctrl_d_leaves_a_turn_running(world, model):
    model.reply(Gate())
    app = world.spawn(COMMAND, "tui", "--plain")
    app.see("You:")
    app.send("half a thought")
    app.see("thought")
    interrupt(app)
    app.see("again to leave.\nYou:")
    app.send("\x1b[A")
    app.see("leave.\nYou: half a thought")
    app.press("enter")
    app.wait(lambda: model.requests and world.sessions()[0]["state"] == "running")
    app.send("\x04")
    app.see("The turn goes on")
    assert app.exit_status() == 0 and model.said("user") == ["half a thought"]


def test_ctrl_c_stops_the_turn_and_not_the_app(world, model):
    model.reply("Thinking it over\n\nand", Gate())
    app = world.spawn(COMMAND, "tui", "--plain", "go")
    app.see("Thinking it over")
    app.press("ctrl+c")
    app.see("Stopped.")
    app.wait(lambda: app.text.rstrip().endswith("You:"))


@pytest.mark.parametrize("flag", ["--plain", "--screen-reader"])
def test_a_paste_is_one_message_and_a_shell_line_runs(world, model, flag):
    app = world.spawn(COMMAND, "tui", flag)
    app.wait(lambda: app.text.endswith("You:"))
    app.enter("!echo $((6 * 7))")
    app.wait(lambda: app.text.endswith("42\nYou:"))
    app.send("one\rtwo\r/mode auto\rlast")
    app.wait(lambda: app.output.count(b"last") == (1 if flag == "--plain" else 2))
    app.press("enter")
    app.see("Nothing is scripted")
    (said,) = model.said("user")
    assert "42\n[exit 0]" in said and said.endswith("one\ntwo\n/mode auto\nlast")


@pytest.mark.parametrize(
    ("choices", "typed", "meant"),
    [([], "no", "no"), ([], "2", "2"), (["Red", "Blue"], "2", "Blue"), (["2", "4"], "2", "2")],
)
def test_own_words_answer_a_question(world, model, choices, typed, meant):
    model.reply(call("question", question="Which?", choices=choices))
    app = world.spawn(COMMAND, "tui", "--plain", "go")
    app.see("give none:")
    app.enter("/quit")
    app.wait(lambda: app.text.count("give none:") == 2)
    app.enter(typed)
    app.see("Nothing is scripted")
    assert model.said("tool") == [f"The user answered: {meant}"]


def test_what_was_typed_ahead_is_held_back_by_a_stop(world, model):
    model.reply(Gate())
    app = world.spawn(COMMAND, "tui", "--plain", "go")
    app.wait(lambda: model.requests)
    app.send("then commit\n")
    app.see("That is sent after this turn.")
    app.send("\x03")
    app.see("Stopped.\nYou: then commit")
    app.enter(" nothing")
    app.see("Nothing is scripted")
    assert model.said("user")[-1].endswith("then commit nothing") and len(model.requests) == 2


def test_a_reply_does_not_run_into_a_half_typed_line(world, model):
    model.reply(first := Gate(), "One.\n\nTwo", Gate())
    app = world.spawn(COMMAND, "tui", "--plain", "go")
    app.wait(lambda: model.requests)
    app.send("half")
    app.see("half")
    first.set()
    app.see("half\nAgent:\nOne.")
    app.send("way")
    app.see("\nhalfway")


def test_history_comes_back_whole_in_the_c_locale(world, model):
    world.env["LC_ALL"] = "C"
    for keys in ("café\r", "\x1b[A\r"):
        app = world.spawn(COMMAND, "tui", "--plain")
        app.see("You:")
        app.send(keys)
        app.see("Nothing is scripted")
        assert model.said("user") == ["café"]


def test_the_agent_gets_a_diff_as_it_is_and_not_as_a_pager_draws_it(world, model):
    world.write("a")
    world.commit_all()
    world.write("a", f"{'long' * 50}\n")
    world.git("config", "core.pager", "fold -w 20")
    app = world.spawn(COMMAND, "tui", "--plain")
    app.see("You:")
    app.enter(r"!git status -s; git diff; printf 'wrap \bped\n'")
    app.see("wrapped\nYou:")
    app.enter("why?")
    app.see("Nothing is scripted")
    assert f"+{'long' * 50}\nwrapped" in model.said("user")[0]
    assert "\n M a\n" in model.said("user")[0]
