"""One spectrum as its file gives it, before it is put on a table's grid."""

from dataclasses import dataclass

from engine.base import Floats

DAMAGED = "it is damaged or cut short"


@dataclass(frozen=True, eq=False)
class Scan:
    axis: Floats
    values: Floats
    unit: str = ""  # of the axis
    quantity: str = ""  # absorbance, transmittance or reflectance, if the file says
    title: str = ""
    is_peak_list: bool = False  # there is nothing between its points
