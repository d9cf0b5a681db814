"""What real providers refuse must not block a session, or be blamed on the wrong one."""

import json

from support.model import Call, Gate, Refusal, call
from support.waiting import until

PNG = b"\x89PNG\r\n\x1a\n"


def test_an_earlier_image_is_left_out_but_a_new_one_is_handed_back(world, model):
    world.write("a.png", PNG)
    world.run("-p", "see @a.png")
    model.improvise = lambda body: [
        Refusal(400, "no image input") if "image_url" in json.dumps(body) else "Fine."
    ]
    done = world.run("-c", "-p", "go on")
    assert done.stdout == "Fine.\n" and "refused an image" in done.stderr
    assert "is left out" in model.said("user")[0]
    assert world.run("-c", "-p", "again @a.png").returncode == 1


def test_a_garbled_tool_name_goes_back_in_a_form_that_is_accepted(world, model):
    model.reply(Call("multi_tool_use.parallel", {}))
    world.run("-p", "go")
    (made,) = model.requests[-1]["messages"][2]["tool_calls"]
    assert made["function"]["name"] == "multi_tool_use_parallel"


def test_at_the_length_limit_whole_calls_run_and_the_cut_one_is_told_of(world, model):
    model.finish_reason = "length"
    model.reply(call("write", path="a", content="x"), Call("write", '{"path": "b", "con'))
    done = world.run("-p", "--mode", "auto", "go")
    assert world.read("a") == "x" and "write call reached" in done.stderr
    world.run("-c", "-p", "go on")
    assert "smaller calls" in model.said("user")[-1]


def test_a_retry_belongs_to_the_model_that_was_chosen_meanwhile(world, model):
    gate = Gate()
    model.improvise = lambda body: (
        [Refusal(404)] if body["model"] == "other" else gate.wait(60) and [Refusal(500)]
    )
    app = world.tui("go", size=(120, 24))
    until(lambda: model.keys_seen)
    app.enter("/model other")
    app.see("The model is now openai/other")
    gate.set()
    app.see("has no model other")
