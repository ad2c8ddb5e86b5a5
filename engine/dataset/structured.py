"""The spectra and structures among some fields, as inputs of the model."""

from collections.abc import Sequence

import numpy as np

from engine.base import Floats, InputError
from engine.dataset import Field
from engine.numerics.inputs.layout import Input
from engine.numerics.inputs.preprocessing import FEWEST_CHANNELS
from engine.numerics.inputs.spectrum import Spectrum, bridged
from engine.numerics.inputs.structures import Structures
from engine.numerics.options import Options
from engine.table.channels import Channel, runs

BRIDGED_SHARE = 0.02  # of the channels: a longer gap is a blank, with its doubt


def spectra_in(channels: Sequence[Channel | None]) -> list[Spectrum]:
    found = []
    for run in runs(channels) if any(channels) else ():
        own = [channel for channel in channels[run.start : run.stop] if channel]
        if len(run) >= FEWEST_CHANNELS:
            axis, name = np.array([channel.position for channel in own]), own[0].spectrum
            name = name if len(name) > 1 and name != "Column" else "Spectrum"
            found.append(Spectrum(np.array(run), "spectrum", axis, own[0].unit, name))
    return found


def structured_inputs(fields: Sequence[Field], options: Options) -> tuple[Input, ...]:
    steps, span = options.preprocessing, options.spectrum_range
    spectra = [
        spectrum.set_by_hand(steps, span)
        for spectrum in spectra_in([field.channel for field in fields])
    ]
    if span and spectra and not any(spectrum.span for spectrum in spectra):
        raise InputError(f"The range lies outside {spectra[0].title()}.")
    structures = [
        Structures(np.array([column]), field.notation, field.levels)
        for column, field in enumerate(fields)
        if field.notation
    ]
    return (*spectra, *structures)


def bridge_gaps(x: Floats, fields: Sequence[Field]) -> None:
    """Interpolate the odd blank channel in place, from its own row's neighbours."""
    if any(field.channel for field in fields) and np.isnan(x).any():
        for spectrum in spectra_in([field.channel for field in fields]):
            longest = max(BRIDGED_SHARE * len(spectrum.columns), 1)
            x[:, spectrum.columns] = bridged(x[:, spectrum.columns], longest)
