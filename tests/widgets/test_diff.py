import pytest

from openprogram.text.rows import row_text
from openprogram.widgets.diff import diff_blocks

DIFF = "@@ -9,2 +9,2 @@\n keep = 1\n-x = old(1)\n+x = new(1)\n@@ -40 +40,2 @@\n--- gone\n+\x1b[8D\n"


def rows(width=40):
    return [row for block in diff_blocks(DIFF, "a.py") for row in block.rows(width)]


def test_lines_are_numbered_and_signed_and_controls_show():
    assert list(map(row_text, rows())) == [
        " 9   keep = 1",
        "10 - x = old(1)",
        "10 + x = new(1)",
        " ⋮",
        "40 - -- gone",
        r"40 + \x1b[8D",
    ]


def test_only_the_changed_word_is_marked():
    marked = [text for row in rows() for text, style in row if ".word" in style]
    assert marked == ["old", "new"]


@pytest.mark.parametrize(
    "lines",
    [
        ["    words if any", '    """', "    return x"],
        ['    words if any."""', "    return x"],
        ["def f():", '    """', "    words if any", '    """', "    return x"],
        ['    y = r"""', "    words if any", '    """', "    return x"],
    ],
)
def test_a_hunk_may_start_inside_a_docstring(lines):
    diff = "@@ -9,5 +9,5 @@\n" + "".join(f" {line}\n" for line in lines)
    spans = [span for block in diff_blocks(diff, "a.py") for span in block.rows(40)[0]]
    assert "return" in "".join(text for text, style in spans if style == "syntax.keyword")
    assert "words if any" in "".join(text for text, style in spans if style == "syntax.string")
