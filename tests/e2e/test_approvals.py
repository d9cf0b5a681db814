import os
import sys

from openprogram.protocol.events import ItemChanged
from openprogram.protocol.items import ToolCall
from openprogram.protocol.state import SessionState
from openprogram.protocol.transcript import Transcript
from support.model import Gate, call
from support.world import COMMAND


def test_for_this_session_and_always_here(world, model):
    world.commit_all()
    model.reply(
        *[call("bash", command=f"touch {n}") for n in "ab"],
        *[call("write", path="c", content=n) for n in "12"],
    )
    app = world.tui("go", size=(100, 40))
    app.see("s or a adds the rule bash(touch:*)")
    app.approve("s")
    app.see("adds the rule edit(")
    app.approve("a")
    app.see("Nothing is scripted")
    assert sorted(world.git("status", "--porcelain").split()) == ["??"] * 3 + ["a", "b", "c"]
    app.enter("/audit")
    app.see("you", "a rule")
    model.reply(
        call("read", path="c"),
        call("write", path="c", content="3"),
        call("bash", command="touch d"),
    )
    assert world.run("-p", "again").stderr.count("was refused") == 1 and world.read("c") == "3"


def test_edit_first_shows_the_new_call_and_runs_only_that(world, model):
    script = world.write("~/editor.py", "import sys\nopen(sys.argv[1], 'w').write('touch mine')")
    world.env["EDITOR"] = f"{sys.executable} {script}"
    model.reply(call("bash", command="touch theirs"))
    app = world.tui("go")
    app.wait_until_armed()
    app.press("e")
    app.see("    touch mine")
    assert os.listdir(world.project) == []
    app.approve()
    app.see("Nothing is scripted")
    assert os.listdir(world.project) == ["mine"] and "The user edited" in model.said("tool")[0]


def test_a_file_that_changed_while_its_diff_waited_is_left_alone(world, model):
    world.write("a", "one\n")
    model.reply(call("read", path="a"), call("edit", path="a", old_text="one", new_text="two"))
    app = world.tui("go")
    app.see("+ two")
    world.write("a", "one\nmine\n")
    app.approve()
    app.see("changed while this call waited")
    assert world.read("a") == "one\nmine\n"


def test_a_held_key_answers_one_approval_only(world, model):
    model.reply(call("write", path="a", content=""), call("write", path="b", content=""))
    app = world.tui("go")
    app.wait_until_armed()
    while "? Write  b" not in app.text:
        app.press("y")
    app.press("y", "y", "ctrl+u", "enter", "enter")
    app.wait_until_armed()
    assert os.listdir(world.project) == ["a"]


def test_commands_can_answer_and_a_change_of_mode_governs_the_next_call(world, model):
    model.reply(call("write", path="a", content=""), call("write", path="b", content=""))
    model.reply(gate := Gate(), call("write", path="c", content=""))
    app = world.tui("go")
    app.see("? Write  a")
    app.paste("/deny not that")
    app.press("enter")
    app.see("denied: not that", "? Write  b")
    app.paste("/approve ")
    app.press("enter")
    app.see("✓ Write  b")
    app.enter("/mode accept-edits")
    app.see("accept edits ─")
    gate.set()
    app.see("✓ Write  c")


def test_plan_mode_refuses_changes_and_ends_in_a_card(world, model):
    model.reply(call("write", path="early", content=""))
    model.reply("1. First plan")
    model.reply("1. Better plan")
    model.reply(call("write", path="late", content=""))
    app = world.tui("/plan tidy up", size=(100, 40))
    app.see("First plan", "Go ahead with the plan")
    app.wait(lambda: app.style_of("1\xa0Approve")["bold"])
    app.press("f")
    app.see("› your answer")
    app.wait(lambda: app.emulator.cursor == (4, app.row_of("› your answer")))
    app.enter("1: make it better")
    app.see("Better plan", "Go ahead with the plan")
    app.wait(lambda: "1\xa0Approve" in app.text and app.style_of("1\xa0Approve")["bold"])
    app.press("2")
    app.see("accept edits ─", "Nothing is scripted")
    assert os.listdir(world.project) == ["late"] and "Plan mode is on" in model.said("user")[0]


def test_a_half_written_reason_outlives_a_kill(world, model):
    model.reply(call("write", path="a", content=""))
    app = world.tui("go")
    app.wait_until_armed()
    app.press("f")
    app.see("what should it do instead?")
    app.paste("put it in b")
    app.see("› put it in b")
    app.process.kill()
    app.exit_status()
    world.tui("-c").see_draft("put it in b")


def test_a_long_script_can_be_read_to_its_end(world, model):
    script = "\n".join(["python - <<EOF", *["print(1)"] * 20, "the_end()", "EOF"])
    model.reply(*(f"Reason {n}\n\n" for n in range(30)), call("bash", command=script))
    app = world.tui("go")
    app.see("python - <<EOF", "more below")
    assert "adds the rule" not in app.text
    app.press("pagedown", "pagedown", "pagedown")
    app.see("the_end()")


def test_the_conversation_scrolls_behind_a_card(world, model):
    model.reply(*(f"Reason {n}.\n\n" for n in range(30)), call("bash", command="touch a"))
    app = world.tui("go")
    app.see("Reason 29.", "approve")
    app.press(*["pageup"] * 12)
    app.see("Reason 0.", "approve")
    app.approve()
    app.see("Nothing is scripted")


def test_long_choices_wrap_by_word_and_scroll(world, model):
    choices = [f"{'rather long ' * 12}end{n}" for n in range(9)]
    model.reply(call("question", question="Which **one**?", choices=choices))
    app = world.tui("go")
    app.see("Which one?", "long\n    rather", "end0", "more below")
    app.press("pagedown", "pagedown", "pagedown")
    app.see("end8")


def test_a_long_command_shows_whole_on_request(world, model):
    model.reply(call("bash", command=f"true {'word ' * 30}&& true last-word", access="read"))
    app = world.tui("go")
    app.see("Nothing is scripted")
    assert "last-word" not in app.text
    app.press("ctrl+x")
    app.see("last-word")
    assert "last-word" in world.run("-c", "-p", "/audit").stdout


def test_the_side_panel_tells_of_an_undo(world, model):
    model.reply(call("write", path="a.txt", content="x\n"))
    app = world.tui("--mode", "auto", "go", size=(150, 30))
    app.see("│ Changes", "Nothing is scripted")
    app.wait(lambda: world.sessions()[0]["state"] == "completed")
    app.enter("/undo --yes")
    app.see("rolled back")


def test_a_card_stays_when_an_earlier_call_begins_to_wait():
    transcript = Transcript(SessionState("s", "/"))
    for id, status in ((1, "pending"), (2, "waiting"), (1, "waiting")):
        transcript.apply(ItemChanged(ToolCall("", "bash", status=status, id=id)))
    assert [each.id for each in transcript.waiting()] == [2, 1]


def test_a_plan_is_approved_in_words_only_if_they_say_nothing_else(world, model):
    model.reply("First plan")
    model.reply("Second plan")
    app = world.tui("/plan tidy up")
    app.see("First plan", "Go ahead with the plan")
    app.paste("yes, but shorter")
    app.press("enter")
    app.see("Second plan", "Not yet")
    app.paste("Yes please, go ahead!")
    app.press("enter")
    app.see("Nothing is scripted")
    assert model.said("user")[1] == "yes, but shorter" and "is approved" in model.said("user")[2]


def test_yolo_must_be_typed(world):
    app = world.tui("/yolo")
    app.see("Type yolo")
    app.enter("y")
    app.see("Mode: ask")
    app.enter("/yolo")
    app.see("Type yolo")
    app.enter("yolo")
    app.see("yolo: nothing asks")


def test_line_mode_has_the_same_answers(world, model):
    model.reply(call("bash", command="touch a"), call("bash", command="touch b"))
    app = world.spawn(COMMAND, "tui", "--plain", "go", size=(200, 24))
    app.see("2 this session (s)")
    app.enter("2")
    app.see("Nothing is scripted")
    assert sorted(os.listdir(world.project)) == ["a", "b"]


def test_words_typed_at_a_card_answer_only_a_question(world, model):
    model.reply(call("write", path="a", content=""))
    model.reply(call("question", question="Which?", choices=["This", "That"]))
    app = world.tui("go")
    app.wait_until_armed()
    app.send("you should")
    app.see_draft("you should")
    app.wait_until_armed()
    assert "always" not in app.text
    app.press("a")
    app.see_draft("you shoulda")
    app.press("ctrl+u")
    app.approve("n")
    app.wait(lambda: "1\xa0This" in app.text and app.style_of("1\xa0This")["bold"])
    app.enter("2 but behind a flag")
    app.see("Nothing is scripted")
    assert model.said("tool")[-1].endswith("answered: 2 but behind a flag")
    assert os.listdir(world.project) == [] and model.said("user") == ["go"]


def test_only_the_mode_that_shift_tab_stops_on_judges_a_waiting_call(world, model):
    model.reply(call("write", path="a", content=""))
    app = world.tui("go")
    app.wait_until_armed()
    app.press("shift+tab", "shift+tab")
    app.see("plan ─", "Plan mode changes nothing")
    assert os.listdir(world.project) == []


def test_inline_a_view_opens_while_a_card_waits(world, model):
    model.reply(call("write", path="a", content=""))
    app = world.tui("--no-alt-screen", "go")
    app.wait_until_armed()
    app.press("ctrl+t")
    app.see("Conversation", "An approval is waiting")
    app.press("ctrl+o")
    app.approve()
    app.see("✓ Write")


def test_a_new_call_waits_for_the_mode_that_shift_tab_stops_on(world, model):
    slower = "from openprogram.worker import session\nsession._MODE_SETTLES_SECONDS = 4"
    world.write("~/.openprogram/plugins/slower.py", slower)  # as this machine may be busy
    model.reply("Working", gate := Gate(), call("write", path="a", content=""))
    app = world.tui("go")
    app.see("Working")
    app.press("shift+tab")
    app.see("accept edits ─")
    gate.set()
    app.see("Write  a")
    app.press("shift+tab")
    app.see("Plan mode changes nothing")
    assert os.listdir(world.project) == []
