"""SD files and molfiles (V2000 and V3000) as a row for each record."""

import re
from collections.abc import Sequence
from pathlib import Path

from engine.base import InputError, Progress
from engine.base.phrases import count_of, listing
from engine.chemistry import molecules
from engine.edits.settle import free_name
from engine.project.project import ReadChoices
from engine.storage.files import explained
from engine.storage.reading.delimited import encoding_of
from engine.storage.reading.grid import CellGrid, SheetRows

SUFFIXES = (".sdf", ".sd", ".mol")
JUDGED_BYTES = 200_000
_END_OF_STRUCTURE = re.compile(r"^M  END[^\n]*\n?", re.M)
_END_OF_RECORD = re.compile(r"^\$\$\$\$[^\n]*\n?", re.M)
_COUNTS = re.compile(r"^[ \d]{6}.*V[23]000", re.M)
_FIELD = re.compile(r"^>[^<\n]*<([^\n]*)>[^\n]*\n?((?:(?!>[^<\n]*<)[^\n]+\n?)*)", re.M)


def is_sd(data: bytes) -> bool:
    """By content, so that a packed file or a pasted molfile is known too."""
    start = data[:JUDGED_BYTES].replace(b"\0", b"").replace(b"\r", b"\n")
    return bool(re.search(rb"\nM  (?:END|V30 BEGIN CTAB)", start))


def are_sd_files(paths: Sequence[Path]) -> bool:
    return bool(paths) and all(path.suffix.casefold() in SUFFIXES for path in paths)


def joined(paths: Sequence[Path]) -> str:
    """Several files as the text of one. A record with no name takes that of its file."""
    records = []
    for path in paths:
        with explained("read", path):
            text = _text(path.read_bytes(), None)
        for record in _records(text):
            name, _, rest = record.partition("\n")
            records.append(f"{name.strip() or path.stem}\n{rest.rstrip()}\n\n$$$$\n")
    return "".join(records)


def open_sd(data: bytes, choices: ReadChoices, progress: Progress) -> CellGrid:
    """A record whose structure cannot be read keeps its row, with that cell blank."""
    records = _records(_text(data, choices.encoding))
    titles, structures, properties = [], [], []
    for done, record in enumerate(records):
        if done % 200 == 0:
            progress(0.2 * done / len(records), "Reading structures")
        end = _END_OF_STRUCTURE.search(record)
        titles.append(record.partition("\n")[0].strip())
        structures.append(molecules.from_molfile(record[: end.end()]) if end else "")
        fields = _FIELD.findall(record[end.end() :] if end else record)
        properties.append({name.strip(): " ".join(value.split()) for name, value in fields})
    names = list(dict.fromkeys(name for own in properties for name in own))
    columns = {name: [own.get(name, "") for own in properties] for name in names}
    is_taken = "smiles" in map(str.casefold, names)
    columns = {free_name("Structure", names) if is_taken else "SMILES": structures} | columns
    if any(titles) and titles not in columns.values():
        columns = {free_name("Name", names): titles} | columns
    rows = SheetRows([list(columns), *map(list, zip(*columns.values(), strict=True))])
    return CellGrid(rows, choices, notes=_about_unread(structures), is_one_table=True)


def _about_unread(structures: Sequence[str]) -> tuple[str, ...]:
    unread = [str(row) for row, smiles in enumerate(structures, 1) if not smiles]
    if not unread:
        return ()
    where = f"row {unread[0]}" if len(unread) == 1 else f"rows {listing(unread, 6)}"
    return (
        f"{count_of(len(unread), 'structure')} could not be read. The cell is blank in {where}.",
    )


def _text(data: bytes, encoding: str | None) -> str:
    encoding = encoding or encoding_of(data)
    try:
        return re.sub(r"\r\n?", "\n", data.decode(encoding, "replace"))
    except LookupError:
        raise InputError(f"The file is not {encoding} text. Choose another encoding.") from None


def _records(text: str) -> list[str]:
    return [_with_heading(record) for record in _END_OF_RECORD.split(text) if record.strip()]


def _with_heading(record: str) -> str:
    """With three lines above its counts. Editors add and drop blank lines there."""
    if not (counts := _COUNTS.search(record)):
        return record
    heading = record[: counts.start()].split("\n")[:-1]
    return "\n".join([*["", "", "", *heading][-3:], record[counts.start() :]])
