"""Stand-ins for git's index, in which the hidden files count as unchanged.

Otherwise git takes what covers a hidden file for an edit, and `git diff` prints all that it held.
"""

import hashlib
import os
import subprocess
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from openprogram.api import git_folder, repository_root, write_private

# In a sparse checkout, git would look at a skipped file that is there all the same.
HEEDS_STAND_INS = {
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "sparse.expectFilesOutsideOfPatterns",
    "GIT_CONFIG_VALUE_0": "true",
}
_PATIENCE_SECONDS = 10
# It runs in the sandbox, as a repository's config may name programs for git to run.
_PRINT_STAND_IN = """
set -e
tracked() { git --literal-pathspecs ls-files -z -- "$@"; }
cd "$1"; index=$2; shift 2
[ "$(tracked "$@" | wc -c)" -gt 0 ] || exit 0
export GIT_INDEX_FILE="$(mktemp)"
trap 'rm -f "$GIT_INDEX_FILE"' EXIT
cp -p "$index" "$GIT_INDEX_FILE"
tracked "$@" | git update-index --no-split-index --skip-worktree -z --stdin
cat "$GIT_INDEX_FILE"
"""


def stand_ins(
    hidden: Iterable[Path], kept_in: Path, launcher: Sequence[str], environment: Mapping[str, str]
) -> Iterator[tuple[Path, Path]]:
    """Each index that lists a hidden file, with its stand-in. Blocks."""
    by_repository = defaultdict(list)
    for path in sorted(hidden):
        if root := repository_root(path.parent):
            by_repository[root].append(path)
    for root, paths in by_repository.items():
        with suppress(OSError, ValueError, subprocess.SubprocessError):
            index = (git_folder(root) / "index").resolve()
            stand_in = kept_in / hashlib.sha256(repr(paths).encode()).hexdigest()[:16]
            written = index.stat().st_mtime_ns
            if not stand_in.exists() or stand_in.stat().st_mtime_ns != written:
                printed = subprocess.check_output(
                    (*launcher, "/bin/sh", "-c", _PRINT_STAND_IN, "sh", root, index, *paths),
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    timeout=_PATIENCE_SECONDS,
                    start_new_session=True,
                )
                write_private(stand_in, printed)
                os.utime(stand_in, ns=(written, written))  # git, too, goes by an index's time
            if stand_in.stat().st_size:
                yield index, stand_in
