"""Galactic's SPC files."""

import struct

import numpy as np

from engine.base import Floats, InputError
from engine.storage.reading.instruments.scan import DAMAGED, Scan

SUFFIXES = (".spc",)
VERSION = b"K"
_HEADER, _SCAN = struct.Struct("<B2xbIddIBB"), struct.Struct("<xb14xI12x")
_HEADER_BYTES = 512
_SHORT_VALUES, _SEVERAL_SCANS, _OWN_AXES, _LISTED_AXIS = 1, 4, 64, 128  # bits of the flags
_FLOAT_EXPONENT = -128  # marks values that are floats, not scaled integers
_UNITS = {
    1: "cm⁻¹",
    2: "µm",
    3: "nm",
    4: "s",
    5: "min",
    6: "Hz",
    9: "m/z",
    10: "ppm",
    13: "cm⁻¹",
}
_QUANTITIES = {2: "absorbance", 128: "transmittance", 129: "reflectance"}


def read(data: bytes) -> list[Scan]:
    """A header, any shared axis, and each scan under a header of its own."""
    if data[1:2] != VERSION:
        raise InputError("it is no SPC file, or one from before 1996. Export it as text")
    at = _HEADER_BYTES

    def take(kind: str, count: int) -> Floats:
        nonlocal at
        values = np.frombuffer(data, kind, count, at)
        at += values.nbytes
        return values.astype(float)

    try:
        flags, exponent, points, first, last, scans, unit, quantity = _HEADER.unpack_from(data)
        has_own_axes, is_multiple = flags & _OWN_AXES, flags & _SEVERAL_SCANS
        bits = 16 if flags & _SHORT_VALUES else 32
        listed = take("<f4", points) if flags & _LISTED_AXIS and not has_own_axes else None
        found, named = [], (_UNITS.get(unit, ""), _QUANTITIES.get(quantity, ""))
        for _ in range(scans if is_multiple else 1):
            own_exponent, own_points = _SCAN.unpack_from(data, at)
            at += _SCAN.size
            power = own_exponent if is_multiple else exponent
            count = own_points if has_own_axes else points
            axis = take("<f4", count) if has_own_axes else listed
            if power == _FLOAT_EXPONENT:
                values = take("<f4", count)
            else:
                values = take(f"<i{bits // 8}", count) * 2.0 ** (power - bits)
            axis = np.linspace(first, last, count) if axis is None else axis
            found.append(Scan(axis, values, *named))
    except (ValueError, struct.error):
        raise InputError(DAMAGED) from None
    return found
