"""Bruker's OPUS files, whose extension counts the measurements of a sample: .0, .1 and so on."""

from pathlib import Path

import numpy as np

from engine.base import InputError
from engine.storage.reading.instruments.scan import DAMAGED, Scan

SIGNATURE = b"\n\n\xfe\xfe"
SUFFIXES = tuple(f".{count}" for count in range(10))  # to offer; any number is read
# A file also holds the single beams that its result came from. The sample's is the last resort.
_BLOCKS = ("a", "t", "r", "atr", "logr", "km", "ra", "e", "pas", "pw", "sm")
_QUANTITIES = {"a": "absorbance", "t": "transmittance", "r": "reflectance"}
_UNITS = {"WN": "cm⁻¹", "MI": "µm", "MIN": "min"}


def is_opus(path: Path) -> bool:
    if not (path.suffix[1:].isdecimal() and path.is_file()):
        return False
    with path.open("rb") as file:
        return file.read(len(SIGNATURE)) == SIGNATURE


def read(path: Path) -> list[Scan]:
    """The result as OPUS last saved it. Each spectrum of a series is a scan."""
    from brukeropus import read_opus

    try:
        file = read_opus(path)
        key = next(key for key in _BLOCKS if key in file.all_data_keys)
        block = getattr(file, key)
        unit, title = _UNITS.get(block.dxu, ""), str(file.snm or "")
        series = np.atleast_2d(block.y).astype(float)
    except Exception:  # it has no error of its own
        raise InputError(f"{DAMAGED}, or holds only an interferogram") from None
    return [Scan(block.x, values, unit, _QUANTITIES.get(key, ""), title) for values in series]
