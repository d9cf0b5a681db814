import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from openprogram.api import Reply, ToolCall, TurnEnd, UserMessage
from openprogram_report.records import record_of
from openprogram_report.reporting import MAX_STATEMENTS, report_on
from openprogram_report.shapes import Trace

RUNS = json.loads((Path(__file__).parent / "fixtures/runs.json").read_text(encoding="utf-8"))
PASSED, FAILED = "2 passed in 0.01s", "1 failed, 1 passed in 0.02s"


def ran(command, output="", code=0, **more):
    call = ToolCall("", "bash", {}, "execute", "completed", command, exit_code=code, output=output)
    return replace(call, **more)


def edit(path="a.py", **more):
    return replace(ToolCall("", "edit", {}, "edit", "completed", path), **more)


def trace(*items, **more):
    return Trace([replace(item, id=id) for id, item in enumerate(items, 1)], "/app", **more)


def report(*items, **more):
    return report_on(trace(*items, **more))


def statuses(statements):
    return [each.status for each in statements]


@pytest.mark.parametrize("run", RUNS, ids=lambda run: f"{run['command']} {run['outcome']}")
def test_real_output(run):
    command, output, outcome = run["command"], run["output"], run["outcome"]
    assert statuses(report(ran(command, output, run["exit_code"])).checks) == [outcome]
    is_silent = outcome == "passed" and any(
        word in command for word in ("tsc", "eslint", "build", "vet", "make all")
    )
    unaided = report(ran(command, output, None))
    assert statuses(unaided.checks) == ["unknown" if is_silent else outcome]
    if outcome == "failed":
        piped = report(ran(f"{command} 2>&1 | tail -40", output))
        assert (statuses(piped.checks), piped.verdict.kind) == (["partial"], "failed")


@pytest.mark.parametrize(
    ("kind", "commands"),
    {
        "passed": [
            "uv run --with x pytest -q -n 2",
            "cd /app && CI=1 timeout 60 .venv/bin/python3 -m pytest --tb short",
            "bash -lc 'npx --yes vitest run'",
            "pnpm run typecheck",
            "yarn jest",
            "pytest -q tests/",
            "python -m unittest discover -s tests",
            "npm --silent test",
            "cargo test --workspace -- --nocapture",
            "./gradlew clean build",
            "make -j 4",
            "make -C . test",
            "python manage.py test --parallel 2 --settings app.ci",
            "django-admin test -v 2",
            "python -m django test",
            "PYTHONPATH=. python -Wa tests/runtests.py",
            "cd tests && ./runtests.py",
            "bash run_tests.sh",
            "/app/scripts/test",
            "set -o pipefail; tsc | tail",
        ],
        "unverified": [
            "pytest tests/test_a.py",
            "pytest -k dates",
            "pytest --collect-only",
            "go test -run TestA ./...",
            "go test",
            "go test .",
            "[ -d bin ] || make build",
            "cargo test tests",
            "pytest tests -k dates",
            "pnpm --filter web test",
            "npm --prefix sub test",
            "mvn test -Dtest=A",
            "npm run test:unit",
            "npm test -- a.test.js",
            "npm install jest",
            "ruff check .",
            "make lint",
            "make -C sub test",
            "make --directory=sub test",
            "./manage.py test shop",
            "python manage.py test --tag slow",
            "python manage.py migrate",
            "python tests/runtests.py utils_tests.test_text --parallel 2",
            "sub/scripts/test.sh",
            "cat runtests.py",
            "bash -n run_tests.sh",
            "/usr/bin/test -e runtests.py",
            "make clean",
            "jest --watch",
            "pytest &",
            "echo pytest",
            "node build.js",
            "tsc | tail",
            "tsc || true",
        ],
    }.items(),
)
def test_only_a_full_pass_verifies(kind, commands):
    assert [each for each in commands if report(edit(), ran(each)).verdict.kind != kind] == []


@pytest.mark.parametrize(
    ("items", "kind"),
    [
        ([], "quiet"),
        ([edit(status="denied")], "quiet"),
        ([ran("pytest", FAILED, 1), edit(status="waiting")], "waiting"),
        ([ran("pytest", FAILED, 1), ran("ruff check"), ran("mypy"), ran("npm test")], "failed"),
        ([ran("npm run build", code=1), ran("npm run lint")], "failed"),
        ([ran("pytest", FAILED, 1), ran("pytest a.py", PASSED)], "failed"),
        ([ran("pytest", FAILED, 1), ran("git stash && pytest; git stash pop", PASSED)], "failed"),
        (
            [edit(), ran("pytest", PASSED), ran("git stash -u; pytest; git stash pop", FAILED)],
            "passed",
        ),
        ([edit(), ran("git stash; git stash pop && pytest", PASSED)], "passed"),
        ([edit(), ran("pytest; git stash; pytest; git stash pop", PASSED + FAILED)], "unverified"),
        ([edit(), ran("git switch main && pytest && git switch -", PASSED)], "unverified"),
        ([ran("pytest a.py::b", FAILED, 1), ran("pytest a.py", PASSED)], "passed"),
        ([ran("make test", FAILED, 2), ran("pytest", PASSED)], "passed"),
        ([ran("pytest", PASSED), ran("sed -i s/a/b/ a.py", changed=["a.py"])], "unverified"),
        ([edit(), ran("pytest | tail", PASSED, changed=[".coverage"])], "passed"),
        ([ran("sed -i s/a/b/ a.py && pytest", PASSED, changed=["a.py"])], "passed"),
        ([ran("pytest && sed -i s/a/b/ a.py", PASSED, changed=["a.py"])], "unverified"),
        ([ran("ruff check --fix", changed=["a.py"])], "unverified"),
        ([edit(), ran("pytest", PASSED, 1)], "unverified"),
        ([edit(), ran("pytest", "no tests ran in 0.01s", 5)], "unverified"),
        ([edit(), ran("go test ./...", "?   \ttiny\t[no test files]")], "unverified"),
        ([edit(), ran("pytest", "pytest: command not found", 127)], "unverified"),
        ([edit(), ran("pytest", arguments={"background": True})], "unverified"),
    ],
)
def test_verdict(items, kind):
    assert report(*items).verdict.kind == kind


@pytest.mark.parametrize(
    ("failed", "passed", "is_made_good"),
    [
        ("pytest a.py b.py", ["pytest a.py"], False),
        ("pytest a.py b.py", ["pytest a.py", "pytest ./b.py"], True),
        ("pytest a.py", ["pytest b.py a.py"], True),
        ("pytest a.py", ["pytest a.py -k one"], False),
        ("pytest a.py --log-level DEBUG", ["pytest a.py"], True),
        ("pytest --verbose unit integration", ["pytest integration"], False),
        ("pytest a.py -k one", ["pytest a.py"], True),
        ("npm run test:unit", ["npm run test:unit -- a.js"], False),
        ("go test ./lib/a", ["go test"], False),
        ("go test ./lib/a", ["go test ./lib/..."], True),
        ("go test ./lib/...", ["go test ./lib"], False),
    ],
)
def test_a_failure_stands_until_all_of_it_has_passed(failed, passed, is_made_good):
    made = report(ran(failed, FAILED, 1), *(ran(each, PASSED) for each in passed))
    assert made.verdict.kind == ("passed" if is_made_good else "failed")


def test_working_comes_after_failed_and_before_unverified():
    assert report(edit(), busy=True).verdict.kind == "working"
    assert report(ran("pytest", FAILED, 1), busy=True).verdict.kind == "failed"


def test_one_exit_code_is_laid_to_the_check_that_failed():
    made = report(ran("pytest && ruff check", f"{PASSED}\nFound 1 error.", 1))
    assert statuses(made.checks) == ["failed", "passed"]


def test_needs_you():
    made = report(
        *[ran("rm -rf build")] * 2,
        ran("git push"),
        ran("git reset --hard", status="denied"),
        ran("git status"),
        Reply("Done. All tests pass."),
        TurnEnd("failed", reason="No network."),
    )
    assert statuses(made.needs_you) == ["failed", "claim", "push", "risky"]
    assert made.needs_you[1].known == "reported"
    assert "2 times" in made.needs_you[3].text


def test_a_run_of_no_tests_backs_no_claim():
    made = report(ran("python -m unittest", "Ran 0 tests in 0.0s\n\nOK"), Reply("All tests pass."))
    assert statuses(made.needs_you) == ["claim"]


def test_what_is_not_an_empty_claim():
    assert not report(Reply("I couldn't check that the tests pass.")).needs_you
    assert not report(ran("pytest", PASSED), Reply("The tests pass.")).needs_you


def test_a_change_after_a_pass_is_counted_apart():
    made = report(edit(), ran("pytest", PASSED), edit("README.md"), Reply("All tests pass."))
    assert made.verdict.text == "2 files changed · 1 unverified"
    assert "since the last change" in made.needs_you[0].text


def test_moving_back():
    whole = trace(UserMessage("go"), edit("/app/a.py"), ran("pytest", PASSED), TurnEnd("completed"))
    then, now = report_on(whole, until=2), report_on(whole)
    assert (then.verdict.kind, then.checks, then.changes[0].text) == ("working", [], "a.py")
    assert (statuses(now.changes), then.timeline) == (["checked"], now.timeline)


def test_secrets_are_kept_out():
    key = "sk-" + "a1B2c3D4" * 4
    whole = trace(ran(f"KEY={key} pytest", f"{key}\n{PASSED}"), edit(".env", diff="+plain"))
    shown = f"{report_on(whole)} {record_of(whole, 1)} {record_of(whole, 2)}"
    assert "[redacted]" in shown
    assert key not in shown
    assert "plain" not in shown


def test_a_long_list_says_what_it_leaves_out():
    made = report(*(edit(f"{n}.py") for n in range(MAX_STATEMENTS + 2)))
    assert made.changes[-1].text == "And 2 earlier files"


def test_a_projects_own_runner_is_heard():
    failed = ran("python manage.py test shop.tests", "Ran 3 tests in 1s\n\nFAILED (failures=1)", 1)
    assert report(edit(), failed).verdict.text == "1 file changed · tests failed"
    passed = ran("python tests/runtests.py shop | tail", "Ran 37 tests in 0.1s\n\nOK")
    made = report(edit(), failed, passed, Reply("The tests pass."))
    assert made.verdict.text == "1 file changed · unverified: only some tests passed since"
    assert statuses(made.needs_you) == ["unverified"]


@pytest.mark.parametrize("line", ["cd sub && pytest", "make -C sub test", "sub/run_tests.sh"])
def test_a_run_in_a_subfolder_speaks_only_for_it(line):
    in_sub = ran(line, PASSED)
    assert report(ran("pytest", FAILED, 1), in_sub).verdict.kind == "failed"
    assert report(edit("a.py"), in_sub).verdict.kind == "unverified"
    assert report(edit("sub/a.py"), in_sub).verdict.kind == "passed"
    assert report(edit("a.py"), ran("cd /app && pytest", PASSED)).verdict.kind == "passed"


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("pytest; echo x > a.py", "unverified"),
        ("pytest && echo 'x' >> a.py", "unverified"),
        ("pytest; echo x | tee a.py", "unverified"),
        ("sh -c 'pytest; cat <<END >a.py\nx\nEND'", "unverified"),
        ("cd . && pytest > a.py", "passed"),
        ("pytest 2>&1 | tee a.py | tail >b; echo 1 \\> 0", "passed"),
        ("pytest; echo done >/dev/null 2>&1", "passed"),
    ],
)
def test_a_write_after_the_check_is_a_change(line, kind):
    assert report(ran(line, PASSED, changed=["a.py"])).verdict.kind == kind


def test_make_that_ignores_errors_proves_nothing():
    assert statuses(report(ran("make -i test")).checks) == ["unknown"]
