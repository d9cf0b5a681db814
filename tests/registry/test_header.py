import pytest

from openprogram.errors import UserError
from openprogram.registry.header import split_header


def header(lines):
    return split_header(f"---\n{lines}\n---\nBody")[0]


@pytest.mark.parametrize(
    "value", ["Release: tag and push", "[env] [--dry]", "[env]", "no", "a #1", "'a' or 'b'"]
)
def test_a_field_on_one_line_is_text(value):
    assert header(f"Argument_Hint: {value}").text("argument-hint") == value


@pytest.mark.parametrize(
    "value", ['"a \\"b\\""', '>\n  a\n  "b"', 'a\n  "b"', '|-\n  a "b"\n\nother: x']
)
def test_quoted_and_folded_fields(value):
    assert header(f"description: {value}").text("description") == 'a "b"'


@pytest.mark.parametrize(
    "value", ["a, B(x y)", "[a, 'B(x y)']", "a B(x y)", "\n  - a\n  - B(x y)", "\n- a\n- B(x y)"]
)
def test_a_list_however_it_is_written(value):
    assert header(f"tools: {value}").entries("tools") == ["a", "B(x y)"]


def test_an_unclosed_header_names_its_line():
    with pytest.raises(UserError, match="line 3"):
        split_header("\n\n---\ndescription: x\nBody")


@pytest.mark.parametrize(
    "text",
    [
        "---\n  description: x\n  hidden: true\n---",
        "---\ndescription: x\n  hidden: true\n---",
        "---\n  description: x\nhidden: true\n---",
        '---\ndescription = "x"\nhidden = true\n---',
        "---\n# A comment\ndescription: “x”\nhidden: “true”\n---",
        "----\ndescription: x\nhidden: true\n----",
        "—\nname: a\ndescription: x\nhidden: true\n—",
        "---\ndescription: x\nhidden: true\n—-",
        "  ---\n  description: x\n  hidden: true\n  ---",
    ],
)
def test_a_hurried_header_works_as_meant(text):
    found, body = split_header(f"{text}\nBody")
    assert (found.text("description"), found.flag("hidden"), body) == ("x", True, "Body")
    assert not found.problems


def test_a_huge_header_is_refused():
    with pytest.raises(UserError, match="over 50,000"):
        header("a: b\n" * 20_000)


def test_a_rule_above_a_prompt_is_no_header():
    text = "-----\nNote: be brief\n-----\nBody"
    assert split_header(text)[1] == text


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("descripton: x", "Did you mean description?"),
        ("modle: x", "Did you mean model?"),
        ("allowedTools: Read", "Did you mean allowed-tools?"),
        ("allowed-tools: Bash(git", "parenthes"),
        ("argument-base: two", "0 or 1"),
        ("hidden: ture", "true or false"),
        ("and some more words", "NAME: VALUE"),
    ],
)
def test_a_mistake_is_named_with_its_line(line, problem):
    (found,) = header(f"name: a\n\n{line}").problems
    assert found.startswith("line 4: ") and problem in found


def test_other_tools_fields_are_no_mistakes():
    others = "mode: agent\ndisallowed-tools: Bash\ndescription_zh: x\nmetadata:\n  model: a\n"
    found = header(f"{others}description: |\n  hidden: maybe\n  ---")
    assert not found.problems and "model" not in found and "hidden" not in found


@pytest.mark.parametrize("value", ["Bash(git", "Bash (git:*)"])
def test_a_mistyped_rule_does_not_become_the_whole_tool(value):
    assert header(f"allowed-tools: Read, {value}").entries("allowed-tools") == ["Read", value]
