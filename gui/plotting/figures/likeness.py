"""The pictures that show how a query's curve, structures or spectra differ from its neighbours'."""

from collections.abc import Callable
from functools import partial

from engine.explanation.differences import input_name
from engine.explanation.waterfall import Waterfall
from engine.numerics.inputs.spectrum import Spectrum
from gui.plotting.figures.contributions import contributions
from gui.plotting.figures.curves import among_runs
from gui.plotting.figures.structures import changed_molecules, moved_atoms
from gui.plotting.figures.waterfall import waterfall
from gui.plotting.plot import Plot


def pictures(
    steps: Waterfall, most_molecules: int = 4, most_steps: int = 8
) -> list[Callable[[Plot], None]]:
    why = steps.why
    found: list[Callable[[Plot], None]] = [
        partial(contributions, found=steps, step=step, spectrum=one, shares=step.contributions)
        for one in why.data.samples.structured
        for step in steps.steps
        if isinstance(one, Spectrum) and step.contributions
        if step.inputs == (input_name(why.data, one),)
    ]
    if steps.curves:
        found.insert(0, partial(among_runs, found=steps.curves))
    if changed_molecules(steps):
        found.append(partial(moved_atoms, found=steps, most_columns=most_molecules))
    elif any(step.pieces for step in steps.steps):
        room = most_steps + 1 - sum(bool(step.inputs) for step in steps.steps)
        found.append(partial(waterfall, found=steps.in_pieces(max(room, 2))))
    return found
