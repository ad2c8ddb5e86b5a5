"""Say which regions of a spectrum a result's model uses, and what its values are."""

from collections.abc import Iterable

from engine.base import InputError
from engine.numerics.inputs.ordinates import likely_ordinate
from engine.numerics.inputs.preprocessing import FEWEST_CHANNELS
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


def likely_values(table: Table) -> str:
    """What the first spectrum seems to hold: a key of `ORDINATES`, or nothing."""
    spectrum = _spectra(table)[0]
    columns = table.columns_of(spectrum)[:: len(spectrum) // 2000 + 1]
    return likely_ordinate(sampled(columns))


def set_ordinates(project: Project, values: str | None, modelled: str) -> Project:
    """`values` that were never stated are guessed now, so that no later row can change them."""
    values = values or project.options.spectrum_values or likely_values(project.table)
    return project.with_options(spectrum_values=values, spectrum_as=modelled)
