"""Times such as 1:30:00, as minutes."""

import re
from collections.abc import Sequence

_CLOCK = re.compile(r" *([0-9]{1,5}):([0-5][0-9])(?::([0-5][0-9](?:[.,][0-9]+)?))? *")
_TIME = re.compile(r"time|duration|zeit|dauer|durée", re.I)


def as_minutes(name: str, cells: Sequence[str]) -> tuple[list[str], str] | None:
    """The cells rewritten, and a note, if most are times. Elsewhere 1:10 is a ratio."""
    first = next((cell for cell in cells[:20] if ":" in cell), "")
    if not (first.count(":") == 2 or (first and _TIME.search(name))):
        return None
    found = [_CLOCK.fullmatch(cell) for cell in cells]
    if sum(map(bool, found)) <= sum(bool(cell.strip()) for cell in cells) / 2:
        return None
    written = [
        f"{60 * int(t[1]) + int(t[2]) + float((t[3] or '0').replace(',', '.')) / 60:.12e} min"
        if t
        else cell
        for t, cell in zip(found, cells, strict=True)
    ]
    doubt = (
        "" if first.count(":") == 2 else f" ({first.strip()} is ambiguous, and was read as h:mm)"
    )
    return written, f"{name}: times were converted to numbers{doubt}."
