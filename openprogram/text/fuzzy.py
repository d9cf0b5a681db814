"""Finding names from a few typed letters, among very many."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, islice

_WORD_EDGES = "/:-_. "
_FEW = 2000  # matches, which are quicker to rank apart from the other names


def nearest(name: str, known: Iterable[str], likeness: float = 0.6) -> str:
    """What a mistyped name may have meant, or ""."""
    from difflib import get_close_matches

    return next(iter(get_close_matches(name, list(known), 1, likeness)), "")


class Finder:
    """Best first: from the start, from the start of a word, anywhere, then as scattered letters.

    Equally good names keep their order. Each kind is searched in C, and only as far as is needed.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self._names = [name.casefold().replace("\n", " ") for name in names]
        self._all = "\n" + "\n".join(self._names) + "\n"
        self._starts = list(accumulate((len(name) + 1 for name in self._names), initial=0))

    def find(self, query: str, limit: int | None = None) -> list[int]:
        """The positions of the names that match."""
        if not (query := query.casefold().strip()):
            return list(islice(range(len(self._names)), limit))
        whole: Iterable[int] = self._ranked(query)
        if len(few := list(islice(self._containing(query), _FEW))) < _FEW:
            whole = (few[at] for at in Finder([self._names[each] for each in few])._ranked(query))
        found: dict[int, None] = {}
        for position in chain(whole, self._scattered(query.replace(" ", ""))):
            found[position] = None
            if len(found) == limit:
                break
        return list(found)

    def _ranked(self, query: str) -> Iterator[int]:
        needles = (f"\n{query}\n", f"\n{query}", *(edge + query for edge in _WORD_EDGES), query)
        return chain.from_iterable(map(self._containing, needles))

    def _containing(self, needle: str) -> Iterator[int]:
        at = self._all.find(needle)
        while at >= 0:
            position = bisect_right(self._starts, at) - 1
            yield position
            at = self._all.find(needle, self._starts[position + 1])

    def _scattered(self, query: str) -> Iterator[int]:
        from rapidfuzz.distance import LCSseq
        from rapidfuzz.process import extract_iter

        matches = extract_iter(
            query, self._names, scorer=LCSseq.similarity, score_cutoff=len(query)
        )
        yield from (position for _, _, position in matches)
