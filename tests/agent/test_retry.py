import json

from openprogram.agent.requesting import retry_wait
from openprogram.registry.conversation import ModelError
from openprogram.registry.dialects import error_text


def test_waits_double_and_then_it_gives_up():
    waits = [retry_wait(ModelError("transient", ""), attempt) for attempt in range(6)]
    assert waits[5] is None
    assert all(0.375 * 2**n <= wait <= 0.625 * 2**n for n, wait in enumerate(waits[:5]))


def test_the_servers_word_wins_unless_it_is_too_long():
    assert retry_wait(ModelError("transient", "", retry_after=7), 0) == 7
    assert retry_wait(ModelError("transient", "", retry_after=3600), 0) is None


def test_what_cannot_pass_is_not_retried():
    assert retry_wait(ModelError("key", ""), 0) is None


def test_a_wrapped_error_is_unwrapped():
    raw = '{"error": {"message": "Prompt is too long"}}'
    wrapped = {"error": {"message": "Provider returned error", "metadata": {"raw": raw}}}
    assert error_text(wrapped) == error_text([json.loads(raw)]) == "Prompt is too long"
