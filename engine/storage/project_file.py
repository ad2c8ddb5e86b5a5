"""The .ridgelab file: a ZIP archive of JSON and one NumPy array. docs/formats.md describes it."""

import io
import re
import tokenize
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
import numpy as np

from engine.base import Floats, InputError, limits
from engine.edits.rereading import with_remarks_read
from engine.numerics.options import Options, Tuning
from engine.project.exchange import Exchange
from engine.project.frozen import Frozen
from engine.project.history.commit import upgraded
from engine.project.journal import Journal
from engine.project.locks import why_unusable
from engine.project.project import Project
from engine.project.sealing import without_earlier_quotes
from engine.project.versions import about_rdkit
from engine.storage.files import digest_of, explained, replacing
from engine.storage.journal_file import decode_journal, encode_journal
from engine.storage.packing import pack, unpack
from engine.storage.schema import format_1, format_2, format_3

SUFFIX = ".ridgelab"
FORMAT = 3
LARGEST_LOG = 40  # of a tuned parameter
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, msgspec.MsgspecError, tokenize.TokenError, OSError, EOFError),
    *(LookupError, ValueError, TypeError, RuntimeError, MemoryError, OverflowError, SyntaxError),
)
_UNKNOWN_KEY = re.compile(r"unknown field `(.{1,60}?)`")


@dataclass(frozen=True)
class _Version:
    format: int
    written_by: str = ""


class _CannotOpen(Exception):
    """Its text completes a sentence that starts with the file's name."""


def is_project(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def save_project(path: Path, project: Project, tunings: Sequence[Tuning] = ()) -> None:
    stored, numbers = pack(project)
    journal = encode_journal(project.journal, numbers)
    with (
        replacing(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, True, 1) as archive,
    ):
        _write_packed(archive, "", stored, numbers)
        archive.writestr("journal.json", journal)
        archive.writestr("cache.json", _encoded(tunings))
        for frozen in project.frozen:
            folder = f"frozen/{frozen.column}/"
            _write_packed(archive, folder, *pack(frozen.basis))
            archive.writestr(f"{folder}model.json", msgspec.json.encode(_frozen_record(frozen)))


def _frozen_record(frozen: Frozen) -> format_3.Frozen:
    """By way of JSON, since a search leaves NumPy's numbers in its tuning."""
    kept = {name: getattr(frozen, name) for name in format_3.Frozen.__struct_fields__}
    return msgspec.json.decode(_encoded(kept), type=format_3.Frozen)


def _write_packed(
    archive: zipfile.ZipFile, folder: str, stored: format_3.File, numbers: Sequence[Floats]
) -> None:
    archive.writestr(f"{folder}project.json", msgspec.json.encode(stored))
    with archive.open(zipfile.ZipInfo(f"{folder}numbers.npy"), "w", force_zip64=True) as part:
        header = {"descr": "<f8", "fortran_order": False, "shape": (sum(map(len, numbers)),)}
        np.lib.format.write_array_header_1_0(part, header)
        for values in numbers:
            part.write(values.astype("<f8").tobytes())


def _encoded(value: object) -> bytes:
    return msgspec.json.encode(value, enc_hook=lambda number: number.tolist())


def load_project(path: Path) -> tuple[Project, tuple[Tuning, ...]]:
    with explained("read", path), path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return _read(archive, path)
        except _CannotOpen as refusal:
            raise InputError(f"{path.name} {refusal}") from None
        except _DAMAGE:
            raise InputError(
                f"{path.name} is damaged, or is not a ridgelab project. It was left untouched."
            ) from None


def upgrade_note(path: Path) -> str:
    """What to tell the user on opening a project of an earlier format. Saving ends that."""
    with suppress(*_DAMAGE), zipfile.ZipFile(path) as archive:
        if msgspec.json.decode(archive.read("project.json"), type=_Version).format < FORMAT:
            return (
                f"{path.name} is from an earlier ridgelab. Its data and settings are unchanged, "
                "but its model is tuned anew, so predictions and errors may differ a little."
            )
    return ""


def rdkit_note(path: Path) -> str:
    """A warning if the project's molecules were described by another RDKit; else empty."""
    with suppress(*_DAMAGE), zipfile.ZipFile(path) as archive:
        saved = msgspec.json.decode(archive.read("project.json"), type=_Version)
        return about_rdkit(path.name, saved.written_by)
    return ""


def _read(archive: zipfile.ZipFile, path: Path) -> tuple[Project, tuple[Tuning, ...]]:
    if sum(part.file_size for part in archive.infolist()) > 2 * limits.MAX_FILE_BYTES:
        raise ValueError("larger than any project")
    text = archive.read("project.json")
    if (version := msgspec.json.decode(text, type=_Version).format) > FORMAT:
        raise _CannotOpen(
            f"was saved by a newer ridgelab (file format {version}; this one reads up to "
            f"{FORMAT}). Update ridgelab to open it."
        )
    try:
        stored = _upgraded(text, version)
    except msgspec.ValidationError as error:
        if unknown := _UNKNOWN_KEY.search(str(error)):
            raise _CannotOpen(
                f"holds a setting, “{unknown[1]}”, that this ridgelab does not know and would "
                "lose. Update ridgelab, or take that setting out."
            ) from None
        raise
    numbers = _numbers(archive, "")
    project = unpack(stored, numbers)
    if version < FORMAT:
        # The same at each opening, since a run sheet may be printed with no save.
        project = replace(project, exchange=Exchange(identity=digest_of(path)[:10]))
        return upgraded(without_earlier_quotes(with_remarks_read(project))), ()
    journal, frozen = _journal(archive, numbers), tuple(_frozen_models(archive, project))
    return replace(project, journal=journal, frozen=frozen), tuple(_sound_tunings(archive))


def _numbers(archive: zipfile.ZipFile, folder: str) -> Floats:
    numbers: Floats = np.load(io.BytesIO(archive.read(f"{folder}numbers.npy")), allow_pickle=False)
    if numbers.dtype != "<f8":
        raise ValueError("not numbers")
    return numbers.ravel()


def _frozen_models(archive: zipfile.ZipFile, project: Project) -> Iterator[Frozen]:
    parts = (name.split("/") for name in archive.namelist() if name.startswith("frozen/"))
    for column in dict.fromkeys(int(part[1]) for part in parts if part[1]):
        folder = f"frozen/{column}/"
        stored = msgspec.json.decode(archive.read(f"{folder}project.json"), type=format_3.File)
        basis = unpack(stored, _numbers(archive, folder))
        model = msgspec.json.decode(archive.read(f"{folder}model.json"), type=format_3.Frozen)
        tunings = msgspec.convert(model.tunings, tuple[Tuning, ...], from_attributes=True)
        frozen = Frozen(model.column, model.when, model.version, basis, tunings, model.checks)
        if not (basis.shown == model.column == column and tunings) or why_unusable(frozen, project):
            raise ValueError("a frozen model that does not fit the table")
        yield frozen


def _journal(archive: zipfile.ZipFile, numbers: Floats) -> Journal:
    if "journal.json" not in archive.namelist():
        return ()
    try:
        return decode_journal(archive.read("journal.json"), numbers)
    except _DAMAGE:
        raise _CannotOpen(
            "has a history that cannot be read. Its table and settings are whole, and it was left "
            "untouched. To open it without its history, make a copy, open that as a ZIP archive "
            "and delete journal.json."
        ) from None


def _upgraded(text: bytes, version: int) -> format_3.File:
    if version == 1:
        return format_3.upgrade(format_1.upgrade(msgspec.json.decode(text, type=format_1.File)))
    if version == 2:
        return format_3.upgrade(msgspec.json.decode(text, type=format_2.File))
    return msgspec.json.decode(text, type=format_3.File)


def _sound_tunings(archive: zipfile.ZipFile) -> Iterator[Tuning]:
    """A tuning only saves time, so one that is damaged is left out and searched for anew."""
    with suppress(*_DAMAGE):
        for entry in msgspec.json.decode(archive.read("cache.json"), type=list[msgspec.Raw]):
            with suppress(*_DAMAGE):
                tuning = msgspec.json.decode(entry, type=Tuning)
                for tuned in (tuning.model, *tuning.folds):
                    Options(sigma=tuned.sigma, lam=tuned.lam)  # refuses impossible values
                    vectors = (v for values in tuned.parameters.values() for v in values.values())
                    if not all(abs(value) < LARGEST_LOG for vector in vectors for value in vector):
                        raise ValueError("parameters that no search gives")
                yield tuning
