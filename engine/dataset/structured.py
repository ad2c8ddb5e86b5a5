"""The spectra and structures among some fields, as inputs of the model."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.base import Floats, InputError
from engine.dataset import Field
from engine.dataset.substances import structures_in
from engine.numerics.inputs.layout import Input
from engine.numerics.inputs.preprocessing import FEWEST_CHANNELS
from engine.numerics.inputs.spectrum import Spectrum, bridged
from engine.numerics.options import Options
from engine.table.arrays import ArrayColumn

BRIDGED_SHARE = 0.02  # of the channels: a longer gap is a blank, with its doubt


def spectra_in(fields: Sequence[Field]) -> list[Spectrum]:
    """Each has those of its array's channels that are among the fields, if they are enough."""
    columns: dict[ArrayColumn, list[int]] = {}
    for column, field in enumerate(fields):
        if field.spectrum is not None:
            columns.setdefault(field.spectrum, []).append(column)
    found = []
    for array, own in columns.items():
        if len(own) >= FEWEST_CHANNELS:
            points = np.array([array.point_of_id[fields[column].id] for column in own])
            order = np.argsort(points)
            axis = array.axis[points[order]]
            found.append(
                Spectrum(np.array(own)[order], "spectrum", axis, array.axis_unit, array.label)
            )
    return found


def structured_inputs(fields: Sequence[Field], options: Options) -> tuple[Input, ...]:
    regions, ordinates = options.spectrum_regions, (options.spectrum_values, options.spectrum_as)
    spectra = [
        replace(spectrum, steps=options.preprocessing, ordinates=ordinates).within(regions)
        for spectrum in spectra_in(fields)
    ]
    if regions and spectra and not any(spectrum.regions for spectrum in spectra):
        raise InputError(f"The range lies outside {spectra[0].title()}.")
    return (*spectra, *structures_in(fields))


def bridge_gaps(x: Floats, fields: Sequence[Field]) -> None:
    """Interpolate the odd blank channel in place, from its own row's neighbours."""
    if any(field.spectrum for field in fields) and np.isnan(x).any():
        for spectrum in spectra_in(fields):
            longest = max(BRIDGED_SHARE * len(spectrum.columns), 1)
            x[:, spectrum.columns] = bridged(x[:, spectrum.columns], longest)
