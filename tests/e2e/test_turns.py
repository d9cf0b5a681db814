"""Approvals, stopping and steering, on both screens."""

import os

from support.model import Gate, Refusal, call
from support.waiting import until
from support.world import is_alive


def test_a_denial_and_its_reason_reach_the_model(world, model, screen):
    model.reply(
        call("bash", command="touch a"),
        call("bash", command="touch b"),
        call("bash", command="touch c"),
    )
    model.reply("Understood.")
    app = world.tui(*screen, "go")
    app.approve("n")
    app.wait_until_armed()
    app.enter("f" + "use make")
    app.see("denied: use make")
    app.wait_until_armed()
    app.press("ctrl+c")
    app.see("Understood.")
    assert ["use make" in result for result in model.said("tool")] == [False, True, False]
    assert os.listdir(world.project) == []


def test_type_ahead_never_answers_an_approval(world, model):
    model.reply(gate := Gate(), call("bash", command="touch a"))
    app = world.tui("go")
    app.press("a")
    gate.set()
    while "approve" not in app.text:
        app.press("y")
    app.press(*"yes no")
    app.paste("y")
    app.wait(lambda: "".join(app.draft().split()).endswith("yesnoy"))
    app.wait_until_armed()
    assert os.listdir(world.project) == []


def test_a_long_command_can_be_read_to_its_end_with_the_choices_in_view(world, model, screen):
    model.reply(
        call("bash", command="".join(f"echo {n}\n" for n in range(68)) + "echo \x1b[8D\ntouch last")
    )
    app = world.tui(*screen, "go", size=(60, 12))
    app.see("more below", "approve")
    frames = [app.text]
    while "touch last" not in app.text:
        app.press("pagedown")
        frames.append(app.wait(lambda: app.text != frames[-1] and app.text))
    app.see("touch last", "approve")
    seen = "\n".join(frames)
    assert r"\x1b[8D" in seen and all(f"echo {n}\n" in seen for n in range(68))


def test_a_change_of_mode_settles_the_approval_that_it_allows(world, model):
    model.reply(call("write", path="a", content="x"))
    app = world.tui("go")
    app.see("approve")
    app.press("shift+tab")
    app.see("accept edits", "✓ Write")


def test_escape_stops_a_command_and_the_history_stays_valid(world, model, screen):
    model.reply(
        call("bash", command="echo $$ > pid; echo started; exec sleep 600"),
        call("read", path="pid"),
    )
    model.reply("Fine.")
    app = world.tui(*screen, "--mode", "yolo", "go")
    app.see("      started")
    app.press("escape")
    app.see("Stopped.")
    until(lambda: not is_alive(int(world.read("pid"))))
    app.enter("next")
    app.see("Fine.")
    assert ["Interrupted" in result for result in model.said("tool")] == [True, True]


def test_enter_steers_the_turn_and_tab_waits_for_its_end(world, model):
    model.reply("Working", gate := Gate(), call("glob", pattern="*"))
    model.reply("Steered.")
    model.reply("Queued, and done.")
    app = world.tui("go")
    app.see("Working")
    app.press("later", "tab")
    app.enter("now")
    app.see("queued    later", "steering  now")
    gate.set()
    app.see("Queued, and done.")
    assert model.said("user", 1) == ["go", "now"] and model.said("user") == ["go", "now", "later"]


def test_a_prompt_that_failed_is_handed_back_and_not_sent_twice(world, model, screen):
    model.reply(Refusal(404, "unknown model"))
    app = world.tui(*screen)
    app.enter("my prompt")
    app.see("Pick one with /model")
    app.see_draft("my prompt")
    app.press("enter")
    app.see("Nothing is scripted")
    assert model.said("user") == ["my prompt"]


def test_a_broken_config_keeps_the_prompt_until_it_is_fixed(world):
    config = world.write("~/.openprogram/config.toml", "model = \n")
    app = world.tui()
    app.enter("my prompt")
    app.see("config.toml", "line 1")
    app.see_draft("my prompt")
    config.write_text("")
    app.press("enter")
    app.see("Nothing is scripted")
