import os
import resource
from contextlib import contextmanager

import pytest

from openprogram.api import UserError


def test_a_new_file_gets_its_folders_only_when_run(session, project):
    action = session.plan("write", path="src/new.py", content="a\n")
    assert action.diff == "@@ -0,0 +1,1 @@\n+a\n"
    assert os.listdir(project) == []
    session.run(action)
    session.call("write", path="src/new.py", content="b\n")
    assert (project / "src/new.py").read_text() == "b\n"
    assert os.listdir(project / "src") == ["new.py"]


def test_unseen_content_is_never_overwritten(session, project):
    (project / "f").write_text("a")
    session.call("edit", path="f", old_text="a", new_text="b")
    with pytest.raises(UserError, match="Read it before"):
        session.plan("write", path="f", content="x")
    session.call("read", path="f")
    (project / "f").write_text("c")
    with pytest.raises(UserError, match="changed since"):
        session.plan("write", path="f", content="x")


def test_a_file_is_replaced_only_once_every_page_was_read(session, project):
    (project / "f").write_text("a\nb\nc\nd\n")
    for offset, limit, unread in [(4, 1, 1), (1, 2, 3), (1, 1, 3), (4, 1, 3)]:
        session.call("read", path="f", offset=offset, limit=limit)
        with pytest.raises(UserError, match=f"only part of f. Read on from offset={unread} "):
            session.plan("write", path="f", content="x")
    session.call("edit", path="f", old_text="a\nb", new_text="A")
    with pytest.raises(UserError, match="offset=2 "):
        session.plan("write", path="f", content="x")
    session.call("read", path="f", offset=2)
    session.call("read", path="f", limit=1)
    session.call("write", path="f", content="x")
    assert (project / "f").read_text().strip() == "x"


def test_a_file_that_appeared_after_planning_is_left_alone(session, project):
    action = session.plan("write", path="f", content="mine")
    (project / "f").write_text("theirs")
    with pytest.raises(UserError, match="changed while"):
        session.run(action)
    assert (project / "f").read_text() == "theirs"


def test_a_folder_swapped_for_a_link_is_not_followed(session, project):
    action = session.plan("write", path="src/f", content="x")
    (project / "src").symlink_to(project.parent)
    with pytest.raises(UserError, match="another file"):
        session.run(action)
    assert not (project.parent / "f").exists()


def test_replacing_keeps_the_bom_and_line_ends(session, project):
    (project / "f").write_bytes(b"\xef\xbb\xbfa\r\nb\nc\r\n")
    session.call("read", path="f")
    assert session.call("write", path="f", content="a\nb\nc\nd\n").summary == "+1 −0"
    assert (project / "f").read_bytes() == b"\xef\xbb\xbfa\r\nb\nc\r\nd\r\n"


def test_unreadable_bytes_are_not_written_back_as_their_stand_in(session, project):
    (project / "f").write_bytes(b"gr\xfcn")
    session.call("read", path="f")
    with pytest.raises(UserError, match="aren't UTF-8"):
        session.plan("write", path="f", content="gr\ufffdn!")


def test_mode_and_owner_survive_but_the_time_moves(session, project):
    script = project / "f"
    script.write_text("a")
    if os.geteuid() == 0:
        os.chown(script, 1234, 5678)
    script.chmod(0o750)
    os.utime(script, (1, 1))
    before = script.stat()
    session.call("edit", path="f", old_text="a", new_text="b")
    after = script.stat()
    for field in ("st_mode", "st_uid", "st_gid"):
        assert getattr(after, field) == getattr(before, field)
    assert after.st_mtime > 1


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_links_survive(session, project, link):
    (project / "real").write_text("long")
    link(project / "real", project / "link")
    session.call("edit", path="link", old_text="long", new_text="b")
    assert (project / "real").read_text() == "b"
    assert (project / "link").samefile(project / "real")
    assert sorted(os.listdir(project)) == ["link", "real"]


def test_an_outside_target_is_shown_by_its_real_path(session, project):
    outside = project.parent / "outside"
    outside.write_text("a")
    (project / "link").symlink_to(outside)
    action = session.plan("edit", path="link", old_text="a", new_text="b")
    assert (action.subject, action.paths) == (str(outside), (outside,))


@contextmanager
def files_limited_to(size):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("names", [["f"], ["f", "hard link"]])
def test_a_save_that_fails_part_way_leaves_the_old_content(session, project, names):
    (project / "f").write_text("old")
    for name in names[1:]:
        os.link(project / "f", project / name)
    action = session.plan("edit", path="f", old_text="old", new_text="x" * 200_000)
    with pytest.raises(UserError, match="Can't save f"), files_limited_to(100_000):
        session.run(action)
    assert (project / "f").read_text() == "old"
    assert sorted(os.listdir(project)) == names
