"""Many single-spectrum files as one table: a row for each, named by its file, on one grid."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from engine.base import Floats, InputError, Progress, limits
from engine.base.phrases import count_of, listing
from engine.edits.settle import check_size
from engine.project.forms import spectra_of
from engine.project.project import Source
from engine.storage.files import explained
from engine.storage.reading.spectrum_files import JCAMP, SPC, Curve, read_jcamp, read_spc
from engine.table.channels import SHORTEST, channel_of
from engine.table.table import Column, Table

TEXT = (".txt", ".csv", ".tsv", ".dat", ".asc", ".prn", ".dpt", ".xy")
SUFFIXES = (*TEXT, *JCAMP, *SPC)
NAME = "File"
WIDEST_GAP = 3.0  # in a file's usual steps; nothing is made up across a wider one
ReadText = Callable[[Path], Table]


def holds_spectra(path: Path) -> bool:
    with explained("read", path):
        return path.is_dir() or path.suffix.casefold() in (*JCAMP, *SPC)


def files_in(folder: Path) -> list[Path]:
    with explained("read", folder):
        listed = [path for path in folder.iterdir() if path.suffix.casefold() in SUFFIXES]
        return [path for path in listed if path.is_file() and not path.name.startswith(".")]


def as_table(
    paths: Sequence[Path], read_text: ReadText, progress: Progress, like: Table | None
) -> tuple[Table, Source]:
    """`paths` are files, or one folder. The grid is that of `like`, or else the commonest."""
    folder = paths[0] if paths[0].is_dir() else paths[0].parent
    files = sorted(files_in(folder) if paths[0].is_dir() else paths, key=_natural_order)
    found, skipped, digest = list[tuple[Path, Curve]](), list[str](), hashlib.sha256()
    for done, path in enumerate(files):
        progress(done / len(files), "Reading spectra")
        digest.update(data := _contents(path))
        curves = _curves(path, data, read_text)
        found += [(path, curve) for curve in curves]
        skipped += [path.name] * (not curves)
    if not found:
        where = f"“{folder.name}” is a folder with no" if paths[0].is_dir() else "There is no"
        raise InputError(f"{where} spectrum in two-column text, JCAMP-DX or SPC to read.")
    _check_alike(found)
    axis, names = _grid([curve for _, curve in found], like)
    check_size(len(found), len(axis) + 1)
    rows = [_on_grid(path, curve, axis) for path, curve in found]
    moved = [path.name for path, curve in found if not _is_on(curve.axis, axis)]
    notes = [
        f"Read {len(found):,} {'spectra' if found[1:] else 'spectrum'} of "
        f"{count_of(len(axis), 'point')}, {names[0]} to {names[-1]}.",
        *[f"Interpolated to that grid: {listing(moved, 3)}."] * bool(moved),
        *[f"Left out, as not two columns of numbers: {listing(skipped, 3)}."] * bool(skipped),
    ]
    channels = (Column(n, "number", v) for n, v in zip(names, np.array(rows).T.copy(), strict=True))
    labels = Column(NAME, "text", np.array(_row_names([p for p, _ in found], like), object))
    # A choice of files cannot be read again, but a whole folder or a single file can.
    is_whole = paths[0].is_dir() or (len(paths) > 1 and set(paths) == set(files_in(folder)))
    origin = folder.resolve() if is_whole else paths[0].resolve() if len(paths) == 1 else None
    name = (origin or folder.resolve()).name
    source = Source(name, str(origin or ""), digest.hexdigest(), notes=tuple(notes))
    return Table((labels, *channels), np.arange(len(found))), source


def _natural_order(path: Path) -> str:
    """S2 comes before S10."""
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), path.name.casefold())


def _contents(path: Path) -> bytes:
    with explained("read", path):
        if path.stat().st_size > limits.MAX_FILE_BYTES:
            raise InputError(f"{path.name} is too large to be a spectrum.")
        return path.read_bytes()


def _curves(path: Path, data: bytes, read_text: ReadText) -> list[Curve]:
    """None, for a text that is no spectrum: the table of results often lies beside them."""
    suffix = path.suffix.casefold()
    if suffix not in (*SPC, *JCAMP) and not data.lstrip().startswith(b"##TITLE"):
        return _from_text(path, read_text)
    try:
        curves = read_spc(data) if suffix in SPC else read_jcamp(data)
        if not curves or not all(map(_is_curve, curves)):
            raise InputError("it holds no spectrum on an ordered axis")
    except InputError as error:
        raise InputError(f"{path.name} cannot be read: {error}.") from None
    return curves


def _from_text(path: Path, read_text: ReadText) -> list[Curve]:
    try:
        columns = read_text(path).columns
    except InputError:
        return []
    if len(columns) != 2 or any(column.kind != "number" for column in columns):
        return []
    axis, values = columns
    said = channel_of("0", axis.unit or axis.name)
    is_kept = ~(axis.missing | values.missing)
    curve = Curve(axis.values[is_kept], values.values[is_kept], said.unit if said else "")
    return [curve] if _is_curve(curve) else []


def _is_curve(curve: Curve) -> bool:
    steps = np.diff(curve.axis)
    is_ordered = bool((steps > 0).all() or (steps < 0).all())
    return len(curve.axis) >= SHORTEST and is_ordered and bool(np.isfinite(curve.axis).all())


def _check_alike(found: list[tuple[Path, Curve]]) -> None:
    for said in (
        {curve.unit: path.name for path, curve in found if curve.unit},
        {curve.quantity: path.name for path, curve in found if curve.quantity},
    ):
        if len(said) > 1:
            (one, first), (other, second), *_ = said.items()
            raise InputError(f"{first} is in {one}, but {second} is in {other}. Export them alike.")


def _grid(curves: list[Curve], like: Table | None) -> tuple[Floats, list[str]]:
    """The positions, and their headers."""
    unit = next((curve.unit for curve in curves if curve.unit), "")
    kind = Counter(_extent(curve.axis) for curve in curves).most_common(1)[0][0]
    axis = next(curve.axis for curve in curves if _extent(curve.axis) == kind)
    for ours in spectra_of(like) if like else ():
        overlaps = ours.axis.min() < axis.max() and axis.min() < ours.axis.max()
        if like and overlaps and (ours.unit == unit or not (ours.unit and unit)):
            return ours.axis, [like.columns[place].name for place in ours.columns]
    digits = next(n for n in range(6, 18) if len({f"{at:.{n}g}" for at in axis}) == len(axis))
    return axis, [f"{at:.{digits}g} {unit}".rstrip() for at in axis]


def _extent(axis: Floats) -> tuple[int, str]:
    return len(axis), f"{axis.min():.5g} {axis.max():.5g}"


def _is_on(own: Floats, axis: Floats) -> bool:
    return len(own) == len(axis) and np.allclose(np.sort(own), np.sort(axis), 1e-5, 0)


def _on_grid(path: Path, curve: Curve, axis: Floats) -> Floats:
    """Linearly. An end may fall short by half a step, as rounding leaves it."""
    order = np.argsort(curve.axis)
    own, values = curve.axis[order], curve.values[order]
    if _is_on(own, axis):
        return values if axis[0] < axis[-1] else values[::-1]
    steps = np.diff(own)
    if own[0] - steps[0] / 2 > axis.min() or own[-1] + steps[-1] / 2 < axis.max():
        raise InputError(
            f"{path.name} runs from {own[0]:g} to {own[-1]:g}, short of the {axis.min():g} to "
            f"{axis.max():g} that the others cover. Leave it out, or scan it again."
        )
    for at in np.flatnonzero(steps > WIDEST_GAP * np.quantile(steps, 0.9)):
        if ((axis > own[at]) & (axis < own[at + 1])).any():
            raise InputError(f"{path.name} has nothing between {own[at]:g} and {own[at + 1]:g}.")
    return np.asarray(np.interp(axis, own, values))


def _row_names(paths: list[Path], like: Table | None) -> list[str]:
    """Without the extension, unless the table that they are to join writes it."""
    texts = (column for column in (like.columns if like else ()) if not column.is_numeric)
    written = {text.casefold() for column in texts for text in column.values.tolist()}
    return [path.name if path.name.casefold() in written else path.stem for path in paths]
