"""Say which regions of a spectrum a result's model uses, and what its values are."""

import re
from collections.abc import Iterable

from engine.base import InputError
from engine.numerics.inputs.ordinates import likely_ordinate
from engine.numerics.inputs.preprocessing import FEWEST_CHANNELS, MOST_BINS
from engine.numerics.inputs.spectrum import Span, merged
from engine.project.project import Project
from engine.table.arrays import ArrayColumn
from engine.table.channels import sampled
from engine.table.table import Table


def _spectra(table: Table) -> tuple[ArrayColumn, ...]:
    if not table.spectra:
        raise InputError("The table has no spectrum.")
    return tuple(table.spectra)


def set_regions(project: Project, regions: Iterable[Span]) -> Project:
    """Those that overlap become one. With none, Auto chooses the range."""
    spectra, regions = _spectra(project.table), merged(regions)
    for low, high in regions:
        if all(((one.axis >= low) & (one.axis <= high)).sum() < FEWEST_CHANNELS for one in spectra):
            raise InputError(
                f"A range must hold at least {FEWEST_CHANNELS} channels of {spectra[0].title}, "
                f"and {low:.5g}–{high:.5g} does not."
            )
    return project.with_options(spectrum_regions=regions)


def regions_text(regions: Iterable[Span]) -> str:
    return "; ".join(f"{low:.7g}–{high:.7g}" for low, high in regions)


def regions_in(text: str) -> list[Span]:
    """As `regions_text` writes them. A comma is a decimal mark only where it can be one."""
    for marks in (".,", "."):
        number = rf"-?\d+(?:[{marks}]\d+)?(?:e[-+]?\d+)?"
        pair = re.compile(rf"({number})\s*(?:[-–—]|to)\s*({number})")
        if not pair.sub("", text).replace("and", "").strip(",; "):
            pairs = ([float(end.replace(",", ".")) for end in ends] for ends in pair.findall(text))
            return [(low, high) for low, high in pairs]
    raise InputError("Write each region as two numbers, such as 950-1200; 1400-1550.")


def likely_values(table: Table) -> str:
    """What the first spectrum seems to hold: a key of `ORDINATES`, or `OTHER`."""
    spectrum = _spectra(table)[0]
    columns = table.columns_of(spectrum)[:: len(spectrum) // MOST_BINS + 1]
    return likely_ordinate(sampled(columns), spectrum.quantity)


def set_ordinates(project: Project, values: str | None, modelled: str) -> Project:
    """`values` that were never stated are guessed now, so that no later row can change them."""
    values = values or project.options.spectrum_values or likely_values(project.table)
    return project.with_options(spectrum_values=values, spectrum_as=modelled)
