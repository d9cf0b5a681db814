"""SmolLM2-135M, run by llama.cpp. It is tiny, so these ask only that words come back."""

import re

import pytest

from support.smol import llama_server, smol_gguf

pytest.importorskip("xllamacpp")
PROMPT = "What is the capital of France? Answer in one short sentence."


@pytest.fixture(autouse=True)
def _few_tools(world):
    """Reading their descriptions is most of what such a run costs."""
    unused = ("bash", "delegate", "fetch", "files", "memory", "plan", "question")
    world.configure("".join(f"plugins.{name}.enabled = false\n" for name in unused))


def test_it_answers_through_local_in_the_tui(world):
    app = world.tui("--model", f"local/{smol_gguf()}", PROMPT, size=(200, 40))
    app.wait(
        lambda: re.search(r"short sentence\.\n\n  .*[A-Za-z]", app.text) and "context " in app.text
    )
    assert world.sessions()[0]["state"] == "completed"


def test_it_answers_through_print_as_an_openai_compatible_server(world):
    with llama_server(smol_gguf()) as url:
        done = world.run("-p", PROMPT, env={"OPENAI_BASE_URL": url})
    assert done.returncode == 0 and re.search("[A-Za-z]+", done.stdout)
