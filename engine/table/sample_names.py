"""Samples' names as people write them: in any case, padded or not, as a file, or as one scan."""

import re
from collections import Counter
from collections.abc import Sequence

from engine.table.alignment import ABSENT, label_key

MOST_SCANS = 12  # of one sample; more names with one stem are a series of samples
# Only those of instruments' files: tank.top and tank.mid are two samples.
_EXTENSION = re.compile(
    r"\.(?:txt|[ct]sv|dat|asc|prn|dpt|xy|j?dx|jcamp|jcm|sp[acg]?|xlsx?|raw|cdf|mol|sdf)$", re.I
)
_SCAN = re.compile(
    r"""(?: [\s_.-]* (?:rep(?:licate)?|scan) [\s_-]? \d{1,2}  # S7 rep2
          | \s* \(\d{1,2}\)                                   # S7 (2)
          | (?<=\d) [\s_.-]+ [rs]? \d{1,2}                    # S7_2, S7-r2, and OPUS's S7.0
          | (?<=\d) [\s_-]? [a-f]                             # S7b
          | (?<=[^\W\d]{2}) [_.] \d                           # diesel_2
        )$""",
    re.I | re.X,
)


def name_key(name: str) -> str:
    """Equal for G-007, g7 and G-007.TXT."""
    return label_key(_EXTENSION.sub("", name.strip()))


def sample_key(name: str) -> str:
    """The `name_key` of the sample, if the name may be that of one of its scans."""
    return label_key(_SCAN.sub("", _EXTENSION.sub("", name.strip())))


def same_names(ours: Sequence[str], theirs: Sequence[str]) -> list[int]:
    """Per name of ours: the place of the first of theirs that is the same, or ABSENT.

    A name that is on both sides letter for letter means that one, and no other spelling.
    """
    exact = {name: place for place, name in reversed(list(enumerate(theirs))) if name}
    written = set(ours)
    loose: dict[str, int] = {}
    for place, name in enumerate(theirs):
        if name and name not in written:
            loose.setdefault(name_key(name), place)
    return [exact.get(name, loose.get(name_key(name), ABSENT)) if name else ABSENT for name in ours]


def scans_of(ours: Sequence[str], theirs: Sequence[str]) -> list[int]:
    """Per name of ours: the place of the first of theirs that it may be a scan of, or ABSENT."""
    samples = {name_key(name): place for place, name in reversed(list(enumerate(theirs))) if name}
    keys = [sample_key(name) for name in ours]
    scans = Counter(keys)
    return [
        samples.get(key, ABSENT) if key != name_key(name) and scans[key] <= MOST_SCANS else ABSENT
        for name, key in zip(ours, keys, strict=True)
    ]
