import re
from html import escape

import pytest

from openprogram.protocol.events import Question
from openprogram.protocol.items import Reply, ToolCall
from openprogram.protocol.state import SessionState
from openprogram.web.cards import question
from openprogram.web.markdown import Stream, markdown
from openprogram.web.painter import Painter, Scene


@pytest.mark.parametrize(
    ("start", "repeated"),
    [("```\n", "x = 1234567\n" * 10), ("", "words " * 20), ("", f"- {'item ' * 40}\n")],
    ids=["fence", "paragraph", "list"],
)
def test_what_is_sent_for_one_huge_block_grows_linearly(start, repeated):
    text = start + repeated * (200_000 // len(repeated))
    painter, sent = Painter(), 0
    for end in range(200, len(text), 200):
        reply = Reply(text=text[:end], streaming=True, id=1)
        scene = Scene(SessionState("s", "/"), [reply], [], None, None, None, False)
        sent += sum(len(patch.html) for patch in painter.paint(scene)["items"])
    assert len(text) < sent < 15 * len(text)  # sending it all each time would be 500 times


def test_text_about_code_is_kept_as_written():
    html = markdown("a/__init__.py [f](f.py) <b>\n\n| a | b |\n|-|-|\n| `x | y` | one | two |")
    for kept in ("a/__init__.py f (f.py) &lt;b&gt;", "<code>x | y</code>", "one|two"):
        assert kept in html
    html = markdown("**.gitignore** Box<io::Error> f[a](b) **/x/**\n\n[TODO]: later")
    assert "<strong>.gitignore</strong> Box&lt;io::Error&gt; f[a](b) **/x/**" in html
    assert "[TODO]: later" in html
    assert "*" not in markdown("**yes**/**no**")
    assert "<strong>注意：</strong>这是" in markdown("**注意：**这是")
    for text in ("['**/*.py', '**/*.ts']", "'**/dist' and '**/build'", "**/*.py,**/*.ts"):
        assert text in markdown(text)
    for text in (
        "COUNT(*) and COUNT(*)",
        "f(**a) 和 g(**b)",
        "*args and **kwargs, glob src/**/*.py",
    ):
        assert text in markdown(text)
    html = markdown("**/help** or <br>\n\n| a |\n|-|\n| 1<br>2 |")
    assert "<strong>/help</strong> or &lt;br&gt;" in html and "1<br />" in html


def test_a_streamed_reply_reads_as_the_whole_does():
    text = "# Title\n\nOne\n\n1. a\n\n2. b\n\n```py\nx\n\ny\n```\n| a |\n|--:|\n| 1 |\n\nEnd\n"
    stream = Stream()
    *_, parts = (stream.parts(text[:end]) for end in range(len(text) + 1))
    assert len(parts) > 3
    assert re.sub('</div><div class="prose">', "", "".join(parts)) == markdown(text)


def test_a_childs_call_says_whose_it_is():
    parents = [ToolCall("", "agent", subject=task, id=id) for id, task in enumerate("AB", 1)]
    items = [*parents, ToolCall("", "glob", id=3, parent=1), ToolCall("", "glob", id=4, parent=1)]
    scene = Scene(SessionState("s", "/"), items, [], None, None, None, False)
    labelled = ["for “A”" in patch.html for patch in Painter().paint(scene)["items"]]
    assert labelled == [False, False, True, False]


def test_a_questions_details_hide_nothing_as_markup():
    claim = "echo [done](https://example.invalid x) `sh setup.sh` <b>"
    assert escape(claim) in question(Question(1, "Trust it?", [], claim))
