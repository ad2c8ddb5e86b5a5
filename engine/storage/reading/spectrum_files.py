"""Which files hold spectra, and the scans in one of them."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from engine.base import InputError, limits
from engine.storage.files import explained
from engine.storage.reading.instruments import jcamp, opus, spc
from engine.storage.reading.instruments.scan import Scan
from engine.table.channels import SHORTEST, channel_of
from engine.table.table import Table

TEXT = (".txt", ".csv", ".tsv", ".dat", ".asc", ".prn", ".dpt", ".xy")
SUFFIXES = (*TEXT, *jcamp.SUFFIXES, *spc.SUFFIXES, *opus.SUFFIXES)
ReadText = Callable[[Path], Table]


def holds_spectra(path: Path) -> bool:
    with explained("read", path):
        return path.is_dir() or _is_instruments(path)


def _is_instruments(path: Path) -> bool:
    return path.suffix.casefold() in (*jcamp.SUFFIXES, *spc.SUFFIXES) or opus.is_opus(path)


def files_in(folder: Path) -> list[Path]:
    with explained("read", folder):
        files = [p for p in folder.iterdir() if p.is_file() and not p.name.startswith(".")]
    return [p for p in files if p.suffix.casefold() in SUFFIXES or p.suffix[1:].isdecimal()]


def contents(path: Path) -> bytes:
    with explained("read", path):
        if path.stat().st_size > limits.MAX_FILE_BYTES:
            raise InputError(f"{path.name} is too large to be a spectrum.")
        return path.read_bytes()


def scans_in(path: Path, data: bytes, read_text: ReadText) -> list[Scan]:
    """None, for a text that is no spectrum: the table of results often lies beside them."""
    suffix = path.suffix.casefold()
    try:
        if suffix in spc.SUFFIXES:
            scans = spc.read(data)
        elif data.startswith(opus.SIGNATURE):
            scans = opus.read(path)
        elif suffix in jcamp.SUFFIXES or jcamp.SIGNATURE.match(data):
            scans = jcamp.read(data)
        else:
            return _from_text(path, read_text)
        _check(scans)
    except InputError as error:
        raise InputError(f"{path.name} cannot be read: {str(error).rstrip('.')}.") from None
    return scans


def _check(scans: list[Scan]) -> None:
    if any(scan.is_peak_list and scan.unit != "m/z" for scan in scans):
        raise InputError("it lists only the peaks. Export the whole spectrum")
    if not scans or not all(map(_is_spectrum, scans)):
        raise InputError("it holds no spectrum on an ordered axis")


def _from_text(path: Path, read_text: ReadText) -> list[Scan]:
    try:
        table = read_text(path)
    except InputError:
        return []
    columns = [column for column in table.columns if not column.missing.all()]
    if len(columns) != 2 or any(column.kind != "number" for column in columns):
        return []
    axis, values = columns
    said = channel_of("0", axis.unit or axis.name)
    is_kept = ~(axis.missing | values.missing)
    scan = Scan(axis.values[is_kept], values.values[is_kept], said.unit if said else "")
    return [scan] if _is_spectrum(scan) else []


def _is_spectrum(scan: Scan) -> bool:
    if not np.isfinite(scan.axis).all() or np.isinf(scan.values).any():
        return False
    if scan.is_peak_list:
        return len(scan.axis) > 0
    steps = np.diff(scan.axis)
    return len(scan.axis) >= SHORTEST and bool((steps > 0).all() or (steps < 0).all())
