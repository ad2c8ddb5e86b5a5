"""The pictures that show how a query's structures or spectra differ from its neighbours'."""

from collections.abc import Callable
from functools import partial

from engine.explanation.differences import input_name
from engine.explanation.waterfall import Waterfall
from engine.numerics.inputs.spectrum import Spectrum
from gui.plotting.canvas import Canvas
from gui.plotting.figures.contributions import contributions
from gui.plotting.figures.structures import molecule_inputs, neighbour_structures


def pictures(steps: Waterfall, most_molecules: int = 4) -> list[Callable[[Canvas], None]]:
    why, first = steps.why, steps.neighbour
    found: list[Callable[[Canvas], None]] = [
        partial(contributions, found=steps, step=step, spectrum=one, shares=step.contributions)
        for one in why.data.samples.structured
        for step in steps.steps
        if isinstance(one, Spectrum) and step.contributions
        if step.inputs == (input_name(why.data, one),)
    ]
    if molecule_inputs(why):
        found.append(
            partial(neighbour_structures, why=why, first=first, most_columns=most_molecules)
        )
    return found
