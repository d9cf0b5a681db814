from support.model import call
from support.world import COMMAND


def asking(question):
    return call("question", question=question, choices=["Red", "Blue"])


def wait_until_armed(app, question):
    app.see(question, "2\xa0Blue")
    app.wait(lambda: "2\xa0Blue" in app.text and app.style_of("2\xa0Blue")["bold"])


def test_the_card_takes_a_number_own_words_or_clarify(world, model):
    model.reply(asking("Walls?"), asking("Door?"), asking("Roof?"))
    app = world.tui("go")
    wait_until_armed(app, "Walls?")
    app.press("2")
    app.see("Walls?  Blue", "? Question  Door?")
    wait_until_armed(app, "Door?")
    app.enter("f" + "Green")
    app.see("Door?  Green", "? Question  Roof?")
    app.enter("/clarify 1")
    app.see("Roof?  Red", "Nothing is scripted")
    assert model.said("tool") == [f"The user answered: {x}" for x in ("Blue", "Green", "Red")]


def test_line_mode_asks_and_print_has_nobody_to_ask(world, model):
    model.reply(asking("Walls?"))
    app = world.spawn(COMMAND, "tui", "--plain", "go")
    app.see("Question: Walls?", "Blue")
    app.enter("2")
    app.see("Nothing is scripted")
    assert model.said("tool") == ["The user answered: Blue"]
    model.reply(asking("Walls?"))
    assert world.run("-p", "go").returncode == 0
    assert "Nobody is there" in model.said("tool")[0]


def test_a_question_that_no_card_could_show_is_refused(harness):
    for bad in ({"question": " "}, {"question": "Which?", "choices": list("0123456789")}):
        assert harness.call("question", **bad).status == "failed"
