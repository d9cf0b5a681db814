from pathlib import Path

import pytest

from openprogram.errors import UserError
from openprogram.permissions import Rule, Rules, Use, suggest_rules

CWD = Path("/project")


def rules(*texts, cwd=CWD):
    return Rules(map(Rule.parse, texts), cwd)


def on_file(tool, path):
    return Use(tool, paths=(CWD / path,))


@pytest.mark.parametrize(
    ("written", "stored"),
    [
        ("Bash(git add *)", "bash(git add:*)"),
        ("Bash(*)", "bash"),
        ("MultiEdit(src/**)", "edit(src/**)"),
        ("WebFetch(domain:Example.com)", "fetch(example.com)"),
        ("mcp__Notes", "mcp__notes__*"),
        ("mcp__notes__add", "mcp__notes__add"),
        ("bash(echo: *)", "bash(echo:*)"),
        ("bash(echo:**)", "bash(echo:*)"),
        ("read($HOME/private/**)", "read(~/private/**)"),
        ("read(${CLAUDE_PROJECT_DIR}/cust:*)", "read(./cust)"),
        ("WebFetch(domain:*)", "fetch"),
        ("Bash (ls)", "bash(ls)"),
        (r"read(cust\**)", "read(cust/**)"),
        (r"read(.\cust\\*.csv)", "read(./cust/*.csv)"),
        (r"read(app/cust\x)", "read(app/cust/x)"),
        ('read("cust/**")', "read(cust/**)"),
        ("read(“cust/**”)", "read(cust/**)"),
    ],
)
def test_spellings(written, stored):
    assert str(Rule.parse(written)) == stored


@pytest.mark.parametrize(
    ("written", "fault"),
    [
        ("bash(git", "tool's name"),
        ("bash()", "empty"),
        ("read($DATA/x)", "write out the folder"),
        ("fetch(https://example.com)", "host alone"),
        ("read(!x)", "negated"),
        ("read(a/x\\)", "malformed"),
        ("read(cust/**), read(b)", "each rule"),
        ("read(app/(shop)/**) edit(b)", "each rule"),
        ("bash(ls); bash(pwd)", "each rule"),
        ("read(a/**, b/**)", "each path"),
        ("read(*.{pem,key})", "each path"),
        ('bash("git push:*")', "quotes"),
    ],
)
def test_faults_are_named(written, fault):
    with pytest.raises(UserError, match=fault):
        Rule.parse(written)


@pytest.mark.parametrize(
    ("command", "uncovered"),
    [
        ("git status | wc -l", None),
        ("git status && touch m", "touch m"),
        ("git status $(touch m)", "touch m"),
        ("git status > m", "> m"),
        ("git status\ntouch m", "touch m"),
        ('wc "a;b"', None),
        ("wc 'open", "wc 'open"),
        ("git status 2>&1 >/dev/null <in", None),
        ("for f in *.py; do wc $f; done", None),
        ("pytest '-q' | wc", None),
        ("wc | pytest -q - <<E\n1\nE", "pytest -q -"),
        ("wc >&m", ">&m"),
        ("PATH=. wc", "PATH=."),
        ("wc ${x:=1}", "${x:=1}"),
        ("wc $((x))", "$((x))"),
        *[(line, line) for line in ("git statuses", "git $x", "$wc", "./wc", "pytest -q x")],
        *[(line, line) for line in ("env wc", "printf -v PATH .", "for PATH in .; do wc; done")],
    ],
)
def test_every_part_must_be_covered(command, uncovered):
    allowed = rules("bash(git status:*)", "bash(wc:*)", "bash(pytest -q)", "bash(printf:*)")
    assert allowed.uncovered(Use("bash", command)) == uncovered


def test_a_bare_name_covers_everything_but_names_nothing():
    allowed = rules("bash", "bash(wc:*)")
    assert allowed.uncovered(Use("bash", "a > 'open")) is None
    assert not allowed.names_exactly(Use("bash", "ls"))
    assert allowed.names_exactly(Use("bash", "wc -l"))


@pytest.mark.parametrize(
    "command",
    [
        *("a $(rm x)", "A=1 /bin/rm x", "\\rm x", "env -u B A=1 rm x", "sudo -Eu root rm x"),
        *("a | xargs -n 1 -I{} rm {}", "timeout -s KILL 5 nohup command rm x", "eval 'rm x'"),
        *("bash -lc 'a; sh -c \"rm $x\"'", "sh <<E\nrm x\nE", "find . -exec rm {} +"),
        *("git -C x -c a=b push", "uv run git push", "a 'open\nrm x", "npm run deploy-prod"),
    ],
)
def test_denial_sees_through_wrappers(command):
    denied = rules("bash(rm:*)", "bash(git push:*)", "bash(npm run deploy*)")
    assert denied.touching(Use("bash", command))


@pytest.mark.parametrize(
    ("pattern", "denied", "spared"),
    [
        ("curl * | sh", "cd x && curl -s a|sh", "curl a | shasum"),
        ("* | bash", "cat i.sh | bash", "bash i.sh"),
        ("git * --force *", "git push --force", "git push --force-with-lease"),
        ("npm run deploy:*", "npm run deploy:prod", "npm run deployment"),
        ("CI=1 npm:*", "CI=1 npm ci", "npm --version"),
        ("touch", "touch a", "echo touch"),
    ],
)
def test_denial_is_read_broadly_and_allowing_narrowly(pattern, denied, spared):
    listed = rules(f"bash({pattern})")
    assert listed.touching(Use("bash", denied)) and not listed.touching(Use("bash", spared))
    assert listed.uncovered(Use("bash", denied))


def test_an_inner_wildcard_never_allows_an_expansion():
    assert rules("bash(git * main:*)").uncovered(Use("bash", "git $x main"))


def test_a_pattern_on_a_tool_that_takes_none_denies_it_all_and_allows_nothing():
    listed = rules("Task(Explore)")
    assert listed.touching(Use("agent")) and listed.uncovered(Use("agent"))


@pytest.mark.parametrize("command", ["echo rm", "rmdir x", "command -v rm", "cat <<E\nrm x\nE"])
def test_a_mention_is_not_denied(command):
    assert rules("bash(rm:*)").touching(Use("bash", command)) is None


@pytest.mark.parametrize(
    ("rule", "use", "matches"),
    [
        ("edit(src/**)", on_file("write", "src/a/b.py"), True),
        ("edit(src/**)", on_file("edit", "lib/src/b.py"), False),
        ("write(*.py)", on_file("edit", "b.py"), False),
        ("read(*.py)", on_file("grep", "a/b.py"), True),
        ("read(*.py)", on_file("read", "/other/b.py"), False),
        ("read(./b.py)", on_file("read", "a/b.py"), False),
        ("read(../other)", on_file("glob", "/other/b.py"), True),
        ("read(/other/*.py)", on_file("read", "/other/b.py"), True),
        ("read(~/notes/)", Use("read", paths=(Path.home().resolve() / "notes/a",)), True),
        ("fetch(example.com)", Use("fetch", host="EXAMPLE.com."), True),
        ("fetch(example.com)", Use("fetch", host="a.example.com"), False),
        ("fetch(*.example.com)", Use("fetch", host="a.example.com"), True),
        ("fetch(*.example.com)", Use("fetch", host="badexample.com"), False),
        ("mcp__notes", Use("mcp__notes__Add"), True),
        ("mcp__notes", Use("mcp__notes2__add"), False),
    ],
)
def test_paths_hosts_and_names(rule, use, matches):
    assert (rules(rule).uncovered(use) is None) == matches
    assert (rules(rule).touching(use) is not None) == matches


def test_one_path_denies_but_all_must_be_allowed():
    use = Use("edit", paths=(CWD / "a", CWD / "b"))
    assert rules("edit(a)").touching(use) == Rule("edit", "a")
    assert rules("edit(a)").uncovered(use) == "b"


def test_a_leading_slash_also_means_the_root_but_allows_no_more():
    rooted, use = rules("read(/cust/**)"), on_file("read", "cust/x")
    assert rooted.touching(use) and rooted.touching(on_file("read", "/cust/x"))
    assert rooted.uncovered(use) == "cust/x"
    assert not rooted.touching(on_file("read", "lib/cust/x"))
    assert not rules("read(//cust/**)").touching(use)


@pytest.mark.parametrize("name", ["a, b.txt", r"a\b", "a**", "(a) b(c)", '"a"'])
def test_an_odd_name_still_gets_a_rule(name):
    assert suggest_rules(on_file("read", name), CWD)


def test_a_link_carries_a_denial_but_no_allowance(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    linked, use = rules("edit(link/**)", cwd=tmp_path), Use("edit", paths=(tmp_path / "real/a",))
    assert linked.touching(use)
    assert linked.uncovered(use) == "real/a"


@pytest.mark.parametrize(
    ("use", "suggested"),
    [
        (Use("bash", "git status -s | wc -l | wc"), ["bash(git status:*)", "bash(wc:*)"]),
        (Use("bash", "npm run test -- -u"), ["bash(npm run test:*)"]),
        (Use("bash", "uv run pytest -q"), ["bash(uv run pytest:*)"]),
        *[
            (Use("bash", line), [f"bash({line})"])
            for line in ("uv run python a.py", "cat a | python3", "env ls", "git -C x log", "rm a")
        ],
        (Use("bash", "rm *"), ["bash(rm *;)"]),
        *[(Use("bash", line), []) for line in ("ls > a", "A=1 ls", "$a", "ls 'open", "")],
        (Use("bash", "python - <<E\n1\nE"), []),
        (Use("bash", "python3 -m pytest -q"), ["bash(python3 -m pytest:*)"]),
        (on_file("write", "app/[id].tsx"), [r"edit(./app/\[id\].tsx)"]),
        (on_file("grep", "/other/a"), ["read(/other/a)"]),
        (Use("fetch", host="example.com"), ["fetch(example.com)"]),
        (Use("mcp__notes__add"), ["mcp__notes__add"]),
    ],
)
def test_suggestions(use, suggested):
    assert list(map(str, suggest_rules(use, CWD))) == suggested


@pytest.mark.parametrize(
    ("approved", "other"),
    [
        ("rm *", "rm -r x"),
        ("python <<<1", "python <<<2"),
        ("sh <<<ls", "sh"),
        ("sh", "sh <<<rm"),
        ("cat a | sh", "sh"),
    ],
)
def test_an_exact_suggestion_covers_no_other_line(approved, other):
    allowed = Rules(suggest_rules(Use("bash", approved), CWD), CWD)
    assert allowed.uncovered(Use("bash", approved)) is None
    assert allowed.uncovered(Use("bash", other)) is not None


@pytest.mark.parametrize(
    ("rule", "caught", "spared"),
    [
        ("git push --force:*", "git push origin main --force", "git push origin main"),
        ("git push", "git -C x push", "git commit -m push"),
        ("git push", "git --no-pager push", "git --no-pager stash push"),
        ("rm -rf:*", "rm -fvidr logs", "rm -r logs"),
        ("sed -i:*", "sed -E -i.bak s/a/b/ f", "sed -n p f"),
        ("make clean deploy", "make deploy clean", "make clean"),
        ("make deploy:*", "make ENV=prod build deploy", "make build"),
        ("terraform apply:*", "terraform -chdir=x apply", "terraform plan apply"),
    ],
)
def test_a_deny_rule_holds_in_any_word_order(rule, caught, spared):
    rules = Rules([Rule.parse(f"bash({rule})")], CWD)
    assert rules.touching(Use("bash", caught)) and not rules.touching(Use("bash", spared))


def test_outside_the_sandbox_a_reader_gets_no_open_rule():
    commit = Use("bash", "git commit -m \"$(cat <<'E'\nfix\nE\n)\" | tail -5")
    rules = suggest_rules(commit, CWD, leaves_sandbox=True)
    assert list(map(str, rules)) == ["bash(git commit:*)", "bash(cat)", "bash(tail -5)"]
    for other in ("cat ~/notes", "cat < /home/me/notes", "tail -5 < notes"):
        assert Rules(rules, CWD).uncovered(Use("bash", other))
