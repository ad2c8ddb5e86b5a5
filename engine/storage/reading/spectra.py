"""Many files of spectra as one table: a row for each scan, named by its file, on one grid."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from engine.base import Floats, InputError, Progress, limits
from engine.base.phrases import count_of, listing
from engine.edits.settle import check_size
from engine.project.project import Source
from engine.storage.reading import quantities, spectrum_grid
from engine.storage.reading.instruments.scan import Scan
from engine.storage.reading.spectrum_files import ReadText, contents, files_in, scans_in
from engine.table.arrays import ArrayColumn
from engine.table.table import Column, Table

NAME, TITLE = "File", "Title"
MOST_FAULTS = 12
LEFT_OUT = "Left out"  # starts every note on a file that gave no row


@dataclass
class _Gathered:
    """What the files held. One that does not fit is left out, and does not stop the others."""

    found: list[tuple[Path, Scan]] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)  # a sentence for each that was left out
    other_texts: list[str] = field(default_factory=list)  # names
    most_averaged: int = 1  # neighbouring points, in any scan
    sha256: str = ""

    @property
    def scans(self) -> list[Scan]:
        return [scan for _, scan in self.found]

    def leave_out(self, fault_of: Callable[[Scan], str]) -> None:
        """Drops each scan that has a fault. Its text follows the file's name in a note."""
        judged = [(path, scan, fault_of(scan)) for path, scan in self.found]
        self.found = [(path, scan) for path, scan, fault in judged if not fault]
        self.faults += dict.fromkeys(f"{path.name} {fault}." for path, _, fault in judged if fault)
        if not self.found:
            raise InputError(self.faults[-1])

    def keep_commonest(self, said_by: Callable[[Scan], str]) -> None:
        """Keeps the scans that name the commonest unit or quantity, or that name none."""
        counts = Counter(filter(None, map(said_by, self.scans)))
        usual = max(counts, key=counts.__getitem__, default="")

        def fault_of(scan: Scan) -> str:
            own = said_by(scan)
            return "" if own in ("", usual) else f"is in {own}, but the others are in {usual}"

        self.leave_out(fault_of)


def as_table(
    paths: Sequence[Path], read_text: ReadText, progress: Progress, like: Table | None
) -> tuple[Table, Source]:
    """`paths` are files, or one folder. The grid is that of `like`, or else the commonest."""
    files = sorted(files_in(paths[0]) if paths[0].is_dir() else paths, key=_natural_order)
    gathered = _gather(files, read_text, progress)
    if not gathered.found:
        raise InputError(gathered.faults[0] if gathered.faults else _nothing_found(paths[0]))
    gathered.keep_commonest(lambda scan: scan.unit)
    gathered.keep_commonest(lambda scan: scan.quantity)
    axis, names = _grid(gathered.scans, like)
    if like or len(files) > 1:  # the blocks of a lone file are all kept, with blanks
        gathered.leave_out(lambda scan: spectrum_grid.shortfall(scan, axis))
    check_size(len(gathered.found), len(axis) + 2)
    curves = np.array([spectrum_grid.on_grid(scan, axis) for scan in gathered.scans])
    said = [scan.quantity for scan in gathered.scans]
    curves, on_scale = quantities.on_one_scale(curves, said, [p.name for p, _ in gathered.found])
    quantity = next(filter(None, said), "")
    curves, conversion = quantities.like_the_table(curves, axis, quantity, like)
    values = curves.T.copy()
    channels = (Column(name, "number", own) for name, own in zip(names, values, strict=True))
    table = Table((*_labels(gathered.found, like), *channels), np.arange(len(gathered.found)))
    name, origin = _origin(paths)
    notes = (*_notes(gathered, axis, names), *on_scale)
    if conversion:
        notes += (conversion,)
    elif like is None:
        table = quantities.as_spectrum(table, quantity)
    return table, Source(name, origin, gathered.sha256, notes=notes)


def left_out(source: Source) -> list[str]:
    """The notes on the files of spectra that gave no row."""
    return [note for note in source.notes if note.startswith(LEFT_OUT)]


def _natural_order(path: Path) -> str:
    """S2 comes before S10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), path.name.casefold())


def _gather(files: list[Path], read_text: ReadText, progress: Progress) -> _Gathered:
    gathered, digest = _Gathered(), hashlib.sha256()
    for done, path in enumerate(files):
        progress(done / len(files), "Reading spectra")
        try:
            digest.update(data := contents(path))
            scans = scans_in(path, data, read_text)
        except InputError as error:
            gathered.faults.append(str(error))
            continue
        for scan in scans:
            gathered.found.append((path, spectrum_grid.binned(scan)))
            averaged = spectrum_grid.points_per_channel(scan)
            gathered.most_averaged = max(gathered.most_averaged, averaged)
        if not scans:
            gathered.other_texts.append(path.name)
    gathered.sha256 = digest.hexdigest()
    return gathered


def _nothing_found(path: Path) -> str:
    where = f"“{path.name}” is a folder with no" if path.is_dir() else "There is no"
    return f"{where} spectrum in two-column text, JCAMP-DX, SPC or OPUS to read."


def _grid(scans: list[Scan], like: Table | None) -> tuple[Floats, list[str]]:
    """The positions, and their headers."""
    unit = next((scan.unit for scan in scans if scan.unit), "")
    axis = spectrum_grid.commonest_axis(scans)
    if like and (ours := _spectrum_along(axis, unit, like)):
        return ours.axis, [column.name for column in like.columns_of(ours)]
    digits = next(n for n in range(6, 18) if len({f"{at:.{n}g}" for at in axis}) == len(axis))
    return axis, [f"{at:.{digits}g} {unit}".rstrip() for at in axis]


def _spectrum_along(axis: Floats, unit: str, table: Table) -> ArrayColumn | None:
    """The table's first spectrum that overlaps the axis, and is in no other unit."""
    for ours in table.spectra:
        overlaps = ours.axis.min() < axis.max() and axis.min() < ours.axis.max()
        if overlaps and (ours.axis_unit == unit or not (ours.axis_unit and unit)):
            return ours
    return None


def _labels(found: list[tuple[Path, Scan]], like: Table | None) -> list[Column]:
    """The files' names, without the extension unless the table that they are to join writes it.

    Their titles follow, if they tell the scans apart in a way of their own.
    """
    texts = (column for column in (like.columns if like else ()) if not column.is_numeric)
    written = {text.casefold() for column in texts for text in column.values.tolist()}
    names = [path.name if path.name.casefold() in written else path.stem for path, _ in found]
    labels = [Column(NAME, "text", np.array(names, object))]
    titles = [scan.title for _, scan in found]
    is_own = any(scan.title not in ("", path.stem, path.name) for path, scan in found)
    if is_own and (len(set(titles) - {""}) > 1 or len(titles) == 1):
        labels.append(Column(TITLE, "text", np.array(titles, object)))
    return labels


def _origin(paths: Sequence[Path]) -> tuple[str, str]:
    """Its name and path. A choice of files cannot be read again, and so has no path."""
    if len(paths) == 1:
        return paths[0].resolve().name, str(paths[0].resolve())
    folder = paths[0].parent.resolve()
    return folder.name, str(folder) if set(paths) == set(files_in(paths[0].parent)) else ""


def _notes(gathered: _Gathered, axis: Floats, names: list[str]) -> tuple[str, ...]:
    found, faults = gathered.found, gathered.faults
    notes = [
        f"Read {len(found):,} {'spectra' if len(found) > 1 else 'spectrum'} of "
        f"{count_of(len(axis), 'point')}, {names[0]} to {names[-1]}."
    ]
    if gathered.most_averaged > 1:
        notes.append(
            f"Averaged up to {gathered.most_averaged} neighbouring points into each, since a "
            f"table holds at most {limits.MAX_COLUMNS:,} columns."
        )
    notes += [f"{LEFT_OUT}: {fault}" for fault in faults[:MOST_FAULTS]]
    if len(faults) > MOST_FAULTS:
        notes.append(f"{LEFT_OUT} {len(faults) - MOST_FAULTS:,} more for reasons like these.")
    curves = [(path, scan) for path, scan in found if not scan.is_peak_list]
    if len(curves) < len(found):
        notes.append("Each listed peak is at its whole mass, with zero where there is none.")
    if moved := [path.name for path, scan in curves if not spectrum_grid.is_on(scan, axis)]:
        notes.append(f"Interpolated to that grid: {listing(list(dict.fromkeys(moved)), 3)}.")
    if short := sum(bool(spectrum_grid.shortfall(scan, axis)) for _, scan in curves):
        notes.append(f"{short:,} of them did not cover all of it, and are blank there.")
    if gathered.other_texts:
        notes.append(
            f"{LEFT_OUT}, as not two columns of numbers: {listing(gathered.other_texts, 3)}."
        )
    return tuple(notes)
