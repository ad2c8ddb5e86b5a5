"""The .ridgelab file: a ZIP archive of JSON and one NumPy array. docs/formats.md describes it."""

import io
import tokenize
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, get_type_hints

import msgspec
import numpy as np

import engine
from engine import limits
from engine.base import InputError
from engine.numerics.options import Options, Tuning
from engine.project import formula
from engine.project.edits.settle import check_size
from engine.project.project import Project
from engine.project.table import Column, Kind, Reason, Role, Table
from engine.storage.files import explained, replacing

SUFFIX = ".ridgelab"
FORMAT = 1
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, msgspec.MsgspecError, tokenize.TokenError, OSError, EOFError),
    *(KeyError, ValueError, TypeError, RuntimeError, MemoryError, OverflowError, SyntaxError),
)


@dataclass(frozen=True)
class _Version:
    format: int
    written_by: str = ""


@dataclass(frozen=True)
class _StoredColumn:
    name: str
    kind: Kind
    unit: str
    role: Role
    reason: Reason
    other: str
    formula: str
    labels: list[str] | None  # of a category or text column
    odd: list[str] | None


@dataclass(frozen=True)
class _Stored:
    format: int
    written_by: str
    row_ids: list[int]
    columns: list[_StoredColumn]
    decisions: dict[str, Any]
    tunings: list[Tuning]


def save_project(path: Path, project: Project, tunings: Sequence[Tuning] = ()) -> None:
    table = project.table
    columns = [
        _StoredColumn(
            *(c.name, c.kind, c.unit, c.role, c.reason, c.other, c.formula),
            labels=None if c.is_numeric else c.values.tolist(),
            odd=None if c.odd is None else c.odd.tolist(),
        )
        for c in table.columns
    ]
    decisions = {f.name: getattr(project, f.name) for f in fields(project) if f.name != "table"}
    writer = f"ridgelab {engine.__version__}"
    stored = _Stored(FORMAT, writer, table.row_ids.tolist(), columns, decisions, list(tunings))
    numbers = [column.values for column in table.columns if column.is_numeric]
    with (
        replacing(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, True, 1) as archive,
    ):
        archive.writestr("project.json", msgspec.json.encode(stored, enc_hook=lambda n: n.item()))
        with archive.open(zipfile.ZipInfo("numbers.npy"), "w", force_zip64=True) as part:
            header = {"descr": "<f8", "fortran_order": False, "shape": (len(numbers), len(table))}
            np.lib.format.write_array_header_1_0(part, header)
            for values in numbers:
                part.write(values.astype("<f8").tobytes())


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def load_project(path: Path) -> tuple[Project, tuple[Tuning, ...]]:
    with explained("read", path), path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return _unpack(archive, path.name)
        except _Refusal as refusal:
            raise InputError(str(refusal)) from None
        except _DAMAGE:
            raise InputError(
                f"{path.name} is damaged, or is not a ridgelab project. It was left untouched."
            ) from None


class _Refusal(Exception):
    pass


def _unpack(archive: zipfile.ZipFile, name: str) -> tuple[Project, tuple[Tuning, ...]]:
    if sum(part.file_size for part in archive.infolist()) > 2 * limits.MAX_FILE_BYTES:
        raise ValueError("larger than any project")
    text = archive.read("project.json")
    version = msgspec.json.decode(text, type=_Version)
    if version.format > FORMAT:
        raise _Refusal(
            f"{name} was saved by a newer ridgelab (file format {version.format}; this one reads "
            f"up to {FORMAT}). Update ridgelab to open it."
        )
    stored = msgspec.json.decode(text, type=_Stored)
    table = _table(stored, np.load(io.BytesIO(archive.read("numbers.npy")), allow_pickle=False))
    kinds = get_type_hints(Project)
    decisions = {key: msgspec.convert(value, kinds[key]) for key, value in stored.decisions.items()}
    project, present = Project(table, **decisions), set(stored.row_ids)
    is_order = not project.order or sorted(project.order) == sorted(present)
    if version.format < 1 or not is_order or not project.excluded | project.sealed <= present:
        raise ValueError("rows that do not exist")
    for tuned in (one for tuning in stored.tunings for one in (tuning.model, *tuning.folds)):
        Options(sigma=tuned.sigma, lam=tuned.lam)  # refuses impossible values
        if any(abs(value) > 15 for theta in tuned.parameters.values() for value in theta[:-2]):
            raise ValueError("parameters that no search gives")
    return project, tuple(stored.tunings)


def _table(stored: _Stored, numbers: Any) -> Table:
    rows, numeric = len(stored.row_ids), [c for c in stored.columns if c.kind in ("number", "date")]
    check_size(rows, len(stored.columns))
    if numbers.shape != (len(numeric), rows) or numbers.dtype != "<f8":
        raise ValueError("numbers that do not fit the columns")
    values = dict(zip((column.name for column in numeric), numbers, strict=True))
    columns = tuple(
        Column(
            c.name,
            c.kind,
            values[c.name] if c.name in values else np.array(c.labels or [], object),
            c.unit,
            c.role,
            c.reason,
            c.other,
            None if c.odd is None else np.array(c.odd, object),
            c.formula,
        )
        for c in stored.columns
    )
    lengths = {len(part) for c in columns for part in (c.values, c.odd) if part is not None}
    names = {column.name for column in columns}
    if lengths != {rows} or len(names) < len(columns) or len(set(stored.row_ids)) < rows:
        raise ValueError("columns that do not fit the rows")
    table = Table(columns, np.array(stored.row_ids, np.int64))
    formula.recompute(table)  # refuses a formula that would fail at the first edit
    return table
