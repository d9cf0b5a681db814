"""File contents, in a bare git repository of our own.

Git is handed bytes and never a path of the user's, so no filter, attribute or hook can apply.
"""

import hashlib
import math
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path

_PATIENCE = 60
_SETTINGS = ("-c", "core.compression=1", "-c", "fastimport.unpackLimit=20")
_OVERHEAD_BYTES = 200  # of a stored object, at most
_FILE_HEAD = re.compile(rb"^diff --git a/(\d+) b/(\d+)\n", re.MULTILINE)


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()


class Objects:
    def __init__(self, folder: Path, git: str) -> None:
        self._folder, self._git = folder, (git, *_SETTINGS)
        self._environment = {
            "GIT_DIR": str(folder),
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ATTR_NOSYSTEM": "1",
            "HOME": str(folder),
        }
        self._size_at_most = math.inf
        for name in ("", "objects", "objects/pack", "refs"):
            (folder / name).mkdir(0o700, exist_ok=True)
        (folder / "HEAD").touch(0o600)
        (folder / "HEAD").write_bytes(b"ref: refs/heads/main\n")

    def add_all(self, contents: Iterator[bytes]) -> None:
        """One process, or none if there is nothing to add."""
        if (first := next(contents, None)) is None:
            return
        with self._start("fast-import", "--quiet", "--depth=0") as git:
            assert git.stdin
            for content in chain([first], contents):
                git.stdin.write(b"blob\ndata %d\n%b\n" % (len(content), content))
                self._size_at_most += len(content) + _OVERHEAD_BYTES
            _finish(git, b"")

    def add(self, content: bytes) -> str:
        self._size_at_most += len(content) + _OVERHEAD_BYTES
        return self._run("hash-object", "-w", "--stdin", input=content).decode().strip()

    def read_all(self, blobs: Iterable[str]) -> Iterator[bytes]:
        with self._start("cat-file", "--batch") as git:
            assert git.stdin and git.stdout
            for blob in blobs:
                git.stdin.write(f"{blob}\n".encode())
                git.stdin.flush()
                if len(head := git.stdout.readline().split()) != 3:
                    raise OSError("a stored copy is missing")
                yield git.stdout.read(int(head[2]) + 1)[:-1]

    def merge(self, ours: str, base: str, theirs: str) -> str | None:
        """None if the changes overlap, or the content is binary."""
        with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
            files = [Path(scratch, name) for name in ("ours", "base", "theirs")]
            for file, content in zip(files, self.read_all([ours, base, theirs]), strict=True):
                file.write_bytes(content)
            try:
                merged = self._run("merge-file", "-p", *map(str, files))
            except ChildProcessError:
                return None
        return self.add(merged)

    def compare(
        self, old: Mapping[int, str], new: Mapping[int, str]
    ) -> dict[tuple[int, int], bytes]:
        """Patches between numbered blobs, by old and new number. Those differ for a rename."""
        trees = (
            "".join(f"100644 blob {blob}\t{number}\n" for number, blob in side.items()) + "\n"
            for side in (old, new)
        )
        names = self._run("mktree", "--batch", input="".join(trees).encode()).decode().split()
        pieces = _FILE_HEAD.split(self._run("diff-tree", "-p", "-M", *names))
        return {
            (int(pieces[n]), int(pieces[n + 1])): pieces[n + 2] for n in range(1, len(pieces), 3)
        }

    def is_over(self, size: float) -> bool:
        """Measuring takes longer with every turn, so it waits until the answer may be yes."""
        if self._size_at_most > size:
            folders = os.walk(self._folder / "objects")
            files = (f"{top}/{name}" for top, _, names in folders for name in names)
            self._size_at_most = sum(map(os.path.getsize, files))
        return self._size_at_most > size

    def keep_only(self, blobs: Iterable[str]) -> None:
        packs, wanted = self._folder / "objects" / "pack", "".join(f"{blob}\n" for blob in blobs)
        name = self._run("pack-objects", "-q", "--window=0", f"{packs}/pack", input=wanted.encode())
        for file in packs.iterdir():
            if file.stem != f"pack-{name.decode().strip()}":
                file.unlink()
        for loose in packs.parent.glob("??"):
            shutil.rmtree(loose)

    def _run(self, *arguments: str, input: bytes = b"") -> bytes:
        with self._start(*arguments) as git:
            return _finish(git, input)

    def _start(self, *arguments: str) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            (*self._git, *arguments),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=self._folder,
            env=self._environment,
            umask=0o077,
        )


def _finish(git: subprocess.Popen[bytes], input: bytes) -> bytes:
    try:
        output, complaint = git.communicate(input, _PATIENCE)
    except subprocess.TimeoutExpired as error:
        git.kill()
        raise TimeoutError(f"git took over {_PATIENCE} s") from error
    if git.returncode:
        raise ChildProcessError(f"git said: {complaint.decode(errors='replace').strip()}")
    return output
