"""Instrument files that hold one spectrum, or a few: JCAMP-DX and SPC."""

import io
import struct
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.base import Floats, InputError

JCAMP, SPC = (".jdx", ".dx", ".jcamp", ".jcm"), (".spc",)
_JCAMP_UNITS = {
    **dict.fromkeys(("1/CM", "CM-1", "CM^-1"), "cm⁻¹"),
    "NANOMETERS": "nm",
    "NM": "nm",
    "MICROMETERS": "µm",
    "MINUTES": "min",
    "SECONDS": "s",
    "PPM": "ppm",
    "HZ": "Hz",
    "M/Z": "m/z",
}
SPC_VERSION = b"K"
_SPC_HEADER, _SPC_SCAN = struct.Struct("<B2xbIddIBB"), struct.Struct("<xb14xI12x")
_SPC_UNITS = {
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
_SPC_QUANTITIES = {2: "absorbance", 128: "transmittance", 129: "reflectance"}


@dataclass(frozen=True, eq=False)
class Curve:
    axis: Floats
    values: Floats
    unit: str = ""  # of the axis
    quantity: str = ""  # such as absorbance, if the file says


def read_jcamp(data: bytes) -> list[Curve]:
    import jcamp

    with redirect_stdout(io.StringIO()) as complaints:  # it prints what it finds wrong
        try:
            found = jcamp.read(io.BytesIO(data))
        except Exception:  # it has no error of its own
            raise InputError("it is damaged, or a kind of JCAMP-DX that is not known") from None
    blocks = [block for block in found.get("children", [found]) if len(block.get("y", ()))]
    is_cut = any(len({len(b["x"]), len(b["y"]), b.get("npoints", len(b["y"]))}) > 1 for b in blocks)
    if is_cut or "Y-Check" in complaints.getvalue():
        raise InputError("its points do not add up, so it is damaged or cut short")
    return list(map(_curve, blocks))


def read_spc(data: bytes) -> list[Curve]:
    """Galactic's format: a header, any shared axis, and each scan under a header of its own."""
    if data[1:2] != SPC_VERSION:
        raise InputError("it is no SPC file, or one from before 1996. Export it as text")
    at = 512

    def take(kind: str, count: int) -> Floats:
        nonlocal at
        values = np.frombuffer(data, kind, count, at)
        at += values.nbytes
        return values.astype(float)

    try:
        flags, exponent, points, first, last, scans, unit, quantity = _SPC_HEADER.unpack_from(data)
        has_own_axes, is_multiple, bits = flags & 64, flags & 4, 16 if flags & 1 else 32
        listed = take("<f4", points) if flags & 128 and not has_own_axes else None
        curves, named = [], (_SPC_UNITS.get(unit, ""), _SPC_QUANTITIES.get(quantity, ""))
        for _ in range(scans if is_multiple else 1):
            own_exponent, own_points = _SPC_SCAN.unpack_from(data, at)
            at += _SPC_SCAN.size
            power = own_exponent if is_multiple else exponent
            count = own_points if has_own_axes else points
            axis = take("<f4", count) if has_own_axes else listed
            if power == -128:
                values = take("<f4", count)
            else:
                values = take(f"<i{bits // 8}", count) * 2.0 ** (power - bits)
            axis = np.linspace(first, last, count) if axis is None else axis
            curves.append(Curve(axis, values, *named))
    except (ValueError, struct.error):
        raise InputError("it is damaged or cut short") from None
    return curves


def _curve(block: dict[str, Any]) -> Curve:
    unit = _JCAMP_UNITS.get(str(block.get("xunits", "")).upper().replace(" ", ""), "")
    said = str(block.get("yunits", "")).casefold()
    quantity = said if said in _SPC_QUANTITIES.values() else ""
    return Curve(np.array(block["x"], float), np.array(block["y"], float), unit, quantity)
