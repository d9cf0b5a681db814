"""The scripted server rejects an invalid history, so each reply also vouches for that."""

import json

from support.model import Gate, Refusal, call


def script(model, **by_first_message):
    def next_reply(body):
        first = body["messages"][1]["content"]  # in parts, when plan mode adds its note
        texts = [first] if isinstance(first, str) else [part["text"] for part in first]
        lines = "\n".join(texts).splitlines()
        return next(by_first_message[line] for line in lines if line in by_first_message).pop(0)

    model.improvise = next_reply


def test_the_parent_gets_only_the_answer_and_a_child_cannot_nest(world, model):
    world.write("a.txt", "bulky contents")
    script(
        model,
        go=[[call("agent", task="look"), call("agent", task="fail")], ["All done."]],
        look=[["Hmm.", call("read", path="a.txt"), call("agent", task="deeper")], ["Found it."]],
        fail=[[Refusal(400, "not today")]],
    )
    assert world.run("-p", "go").stdout == "All done.\n"
    found, failed = model.said("tool")
    assert found == "Found it." and "not today" in failed
    assert "bulky" not in json.dumps(model.requests[-1])
    assert model.said("user", -2) == ["look"] and "no such tool" in model.said("tool", -2)[1]
    offered = {tool["function"]["name"] for tool in model.requests[-2]["tools"]}
    assert "read" in offered and not offered & {"agent", "plan", "question"}


def test_a_childs_edit_asks_and_is_refused_in_plan_mode(world, model):
    def writes(path):
        child = [[call("write", path=path, content="new")], ["Tried."]]
        script(model, go=[[call("agent", task="scribble")], ["All done."]], scribble=child)

    writes("a.txt")
    app = world.tui("go")
    app.see("    ? Write  a.txt")
    app.approve()
    app.see("✓ Agent  scribble\n    ✓ Write  a.txt", "All done.")
    assert world.read("a.txt") == "new" and "Tried." not in app.text
    writes("b.txt")
    assert world.run("-p", "go", "--mode", "plan").stdout == "All done.\n"
    assert "Plan mode" in model.said("tool", -2)[0] and not (world.project / "b.txt").exists()


def test_each_agent_may_replace_only_what_it_has_read_itself(world, model):
    def writes(text):
        return [call("write", path=name, content=text) for name in ("ours", "theirs")]

    world.write("ours", "old")
    world.write("theirs", "old")
    script(
        model,
        go=[[call("read", path="ours"), call("agent", task="look"), *writes("parent")], ["Done."]],
        look=[[call("read", path="theirs"), *writes("child")], ["Found it."]],
    )
    world.run("-p", "go", "--mode", "accept-edits")
    assert (world.read("ours"), world.read("theirs")) == ("parent", "child")


def test_two_run_at_once_and_escape_stops_both(world, model, screen):
    world.write("a.txt", "a")
    world.write("b.txt", "b")
    script(
        model,
        go=[[call("agent", task="left"), call("agent", task="right")], ["Going on."]],
        left=[[later := Gate(), call("read", path="a.txt")], ["Half", Gate()]],
        right=[[call("read", path="b.txt")], ["Half", Gate()]],
    )
    app = world.tui("go", *screen)
    app.see("• Agent  right\n    ✓ Read  b.txt")
    later.set()
    app.see("for “left”\n    ✓ Read  a.txt")
    app.wait(lambda: len(model.requests) == 5)
    app.press("escape")
    app.see("left  interrupted", "right  interrupted", "Stopped.")
    app.enter("again")
    app.see("Going on.")
    assert len(model.said("tool")) == 2 and "Half" not in json.dumps(model.requests[-1])
