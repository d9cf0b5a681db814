"""Files that people wrote for other tools load as written, and keep their dollars."""

import re
import shutil

import pytest

from openprogram.api.testing import Harness
from support import needs

NINE = [f"ARG{letter}" for letter in "ABCDEFGHI"]
FOLDERS = ["wshobson-commands", "claude-code-templates", "code-modernization", "superpowers"]


def as_written(text, field):
    header = text.split("---")[1] if text.startswith("---") else ""
    found = re.search(rf"(?m)^{field}:[ \t]*(.*?)[ \t]*$", header)
    return found and " ".join(
        re.sub(r"""^(["'])(.*)\1$""", r"\2", found[1]).replace('\\"', '"').split()
    )


@pytest.mark.parametrize("folder", FOLDERS)
def test_every_file_loads_and_only_real_arguments_are_replaced(tmp_path, folder):
    source = needs.corpus(f"commands/{folder}")
    with Harness(tmp_path) as app:
        shutil.copytree(source, app.cwd / ".claude", copy_function=shutil.copyfile)
        loaded = {
            each.path: each for each in app.commands() if each.path and str(app.cwd) in each.path
        }
        assert sorted(loaded) == sorted(map(str, app.cwd.rglob("*.md"))) != []
        assert ("Files", True) in [check[:2] for check in app.query("/worker-checks")]
        for path, command in loaded.items():
            text = open(path, encoding="utf-8-sig").read()  # noqa: SIM115
            assert (
                command.description
                == (as_written(text, "description") or command.description)
                != ""
            )
            assert command.argument_hint == (as_written(text, "argument-hint") or "")
            body = text.split("---", 2)[2] if text.startswith("---") else text
            expanded = app.expand(f"/{command.name} {' '.join(NINE)}")
            assert all(argument in expanded for argument in NINE)
            dollars = re.findall(r"\$\d[\w.,]*", body)
            if folder == "code-modernization":
                assert "$1" not in re.sub(r"'[^'\n]*\$\d[^'\n]*'", "", expanded)
            else:
                assert re.findall(r"\$\d[\w.,]*", expanded) == dollars
