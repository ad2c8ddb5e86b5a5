"""From a request to a plan: a design in its blocks, with centre points and repeats."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import get_args

import numpy as np

from engine.base import Floats, InputError, Ints, Progress, silent
from engine.base.phrases import listing
from engine.domain.region import Region
from engine.planning.designs import blocking, classical, extras, space_filling
from engine.planning.designs.aims import aim_of
from engine.planning.designs.coding import centre_points, has_middle, varying
from engine.planning.designs.optimal import DesignProblem, optimal
from engine.planning.designs.polynomial import DesignModel
from engine.planning.designs.power import finds_main_effects
from engine.planning.designs.request import MOST_RUNS, Kind, Plan, Request

OPTIMAL_NAMES = {"optimal": "I-optimal design", "main-effects": "Optimal design for main effects"}
SPARE_RUNS, SPARE_BLOCKS = 5, 3  # beyond one for each term, to measure the noise by
SIZES_TRIED = 4
Design = tuple[Floats, Ints | None, str]  # runs, their blocks, and a name


def make_plan(
    region: Region, request: Request, earlier: Floats | None = None, progress: Progress = silent
) -> Plan:
    """Space-filling and optimal designs add to what the `earlier` runs show."""
    earlier = np.empty((0, len(region.fields))) if earlier is None else earlier
    request, random = sized(region, request, earlier), np.random.default_rng(request.seed)
    centres = centre_points(region, request.centres or 0)
    if request.kind in classical.FAMILIES:
        x, blocks, name = _classical(region, request, random)
    elif request.kind in OPTIMAL_NAMES:
        known = np.vstack([earlier[region.obeys(earlier)], centres])
        x, blocks, name = _optimal(region, request, known, random, progress)
    else:
        x, blocks, name = _space_filling(region, request, earlier, random, progress)
    repeats = space_filling.spread_among(region, x, request.repeats, random)
    if blocks is None or not request.block_size:
        return Plan(
            region, request, random.permutation(np.vstack([x, centres, repeats])), None, name
        )
    x, blocks = extras.with_centres(x, blocks, centres, request.block_size, request.hard)
    if len(centres):
        blocks = blocking.dealt_again(region, x, blocks, len(centres), request.hard, random)
    if _block_count(request) == 1 and not blocks.any():
        x, blocks = np.vstack([x, repeats]), np.zeros(len(x) + len(repeats), np.int64)
    else:
        x, blocks = extras.with_repeats(x, blocks, repeats, request.block_size, request.hard)
    blocks = random.permutation(blocks.max() + 1)[blocks]
    order = np.lexsort([random.random(len(x)), blocks])
    return Plan(region, request, x[order], blocks[order], name)


def sized(region: Region, request: Request, earlier: Floats | None = None) -> Request:
    """With the numbers of runs and centre points filled in. Refuses what cannot be planned."""
    _check(region, request)
    runs, centres = request.runs, request.centres or 0
    if request.kind in classical.FAMILIES:
        runs, centres = _classical_size(region, request)
    elif runs is None:
        runs = usual_size(region, request, earlier)
    if (
        runs < 1
        or min(request.repeats, centres) < 0
        or runs + request.repeats + centres > MOST_RUNS
    ):
        raise InputError(f"A design has from 1 to {MOST_RUNS:,} runs.")
    return replace(request, runs=runs, centres=centres)


def _check(region: Region, request: Request) -> None:
    if request.kind not in get_args(Kind):
        raise InputError(f"The kinds of design are {listing(get_args(Kind), 9)}.")
    if region.obstacle:
        raise InputError(region.obstacle)
    if request.block_size is not None and request.block_size < 2:
        raise InputError("A day or batch needs at least 2 runs, to compare them within it.")
    if not varying(region) and (request.kind != "space-filling" or request.block_size):
        raise InputError("Every factor is fixed. Give one a range, or several levels.")
    if not request.hard:
        return
    names = listing([region.fields[column].name for column in request.hard])
    if not request.block_size:
        raise InputError(
            f"Give the number of runs per day or batch, which share a value of {names}."
        )
    if not set(varying(region)).difference(request.hard):
        raise InputError(
            "If every factor is hard to change, the runs of a day or batch are all the same. "
            "Leave one easy to change, or plan without days or batches."
        )


def _classical_size(region: Region, request: Request) -> tuple[int, int]:
    """A few runs more than a design has become centre points, as textbooks count them."""
    family = classical.family_of(region, request.kind)
    if request.runs is None:
        runs = usual_size(region, request)
        centres = family.usual_centres if request.centres is None else request.centres
    else:
        runs = family.size_within(request.runs, any(map(has_middle, region.axes.values())))
        centres = request.runs - runs + (request.centres or 0)
    if centres < family.least_centres:
        raise InputError(f"{family.title} cannot show curvature without a centre point. Add one.")
    return runs, centres


def usual_size(region: Region, request: Request, earlier: Floats | None = None) -> int:
    """The recommended number of runs.

    A screen is for tests, so it grows until they are likely to find an effect of twice the noise.
    If a few larger sizes do not bring that, it stays as small as it can be.
    """
    least = _least_size(region, request, earlier)
    adds_to_earlier = request.kind in OPTIMAL_NAMES and earlier is not None and len(earlier) > 0
    if aim_of(request.kind) != "screen" or adds_to_earlier:
        return least
    with suppress(InputError):  # making the plan will say what is wrong
        for runs in _sizes_from(region, request, least)[:SIZES_TRIED]:
            if finds_main_effects(make_plan(region, replace(request, runs=runs))):
                return runs
    return least


def _sizes_from(region: Region, request: Request, least: int) -> list[int]:
    if request.kind in classical.FAMILIES:
        sizes = classical.family_of(region, request.kind).sizes
        return sorted(size for size in sizes if size >= least)
    unit = request.block_size or 4  # two-level factors balance in fours
    step = unit * math.ceil(max(least / 4, 4) / unit)
    return list(range(unit * math.ceil(least / unit), MOST_RUNS, step))


def _least_size(region: Region, request: Request, earlier: Floats | None) -> int:
    """Enough for the design's model. Where any number will do, it fills whole blocks."""
    if request.kind in classical.FAMILIES:
        return classical.family_of(region, request.kind).usual_size
    size, least_blocks = request.block_size, 1
    if request.kind == "space-filling":
        runs, least_blocks = space_filling.recommended_size(region), 4 + len(request.hard)
    else:
        model = DesignModel(region, request.kind == "optimal")
        known = model.pool[:0] if earlier is None else earlier[region.obeys(earlier)]
        runs = len(model) + SPARE_RUNS - model.rank(known)
        least_blocks = _least_blocks(model, request, known)
        if size:  # each block after the first costs a run
            runs += math.ceil((runs - size) / (size - 1))
    if not size or (runs < size and not request.hard):
        return runs
    return size * max(math.ceil(runs / size), least_blocks if request.hard else 1)


def _least_blocks(model: DesignModel, request: Request, earlier: Floats) -> int:
    """One for each term of the hard factors, and spare ones, less those that earlier runs fill."""
    if not request.hard or not request.block_size:
        return 1
    terms = model.terms_in(request.hard)
    unknown = terms - model.rank_in(request.hard, earlier)
    filled = math.ceil(len(earlier) / request.block_size)
    return max(terms + SPARE_BLOCKS - filled, unknown + 1, 2)


def _block_count(request: Request) -> int:
    """How many blocks the design is dealt into, with room for centre points and repeats.

    With hard factors those would seldom fit there, so they get blocks of their own.
    """
    assert request.runs and request.block_size
    further = 0 if request.hard else request.repeats + (request.centres or 0)
    return min(math.ceil((request.runs + further) / request.block_size), request.runs)


def _classical(region: Region, request: Request, random: np.random.Generator) -> Design:
    assert request.runs
    family = classical.family_of(region, request.kind)
    x, name = classical.settings_of(region, family, request.runs)
    if not (size := request.block_size):
        return x, None, name
    if request.hard:
        return x, blocking.split_plots(region, x, request.hard, size, random), name
    return x, blocking.blocked(region, x, _block_count(request), size, random), name


def _optimal(
    region: Region, request: Request, known: Floats, random: np.random.Generator, progress: Progress
) -> Design:
    assert request.runs
    count = _block_count(request) if request.block_size else request.runs
    blocks, name = blocking.even_blocks(request.runs, count), OPTIMAL_NAMES[request.kind]
    model = DesignModel(region, request.kind == "optimal")
    x = optimal(DesignProblem(model, blocks, request.hard, known), random, progress)
    if not request.block_size:
        return x, None, name
    return x, blocking.with_repeats_apart(region, x, blocks, request.hard), name


def _space_filling(
    region: Region,
    request: Request,
    earlier: Floats,
    random: np.random.Generator,
    progress: Progress,
) -> Design:
    assert request.runs
    x = space_filling.fill_space(region, request.runs, earlier, random, progress)
    blocks = None
    if request.block_size:
        blocks = blocking.blocked(region, x, _block_count(request), request.block_size, random)
        if request.hard:
            x = space_filling.with_hard_factors(region, x, blocks, request.hard, random, progress)
    return x, blocks, "Space-filling design"
