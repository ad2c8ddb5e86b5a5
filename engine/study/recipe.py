"""What the pane, the report and the command ask about the recipe."""

from collections.abc import Hashable, Iterator

import numpy as np

from engine.base import Floats, InputError, Progress, share
from engine.explanation.plane import pair, partners
from engine.planning.forecast import forecast
from engine.planning.recipe.proposal import Proposal, setpoints_at, setting_of
from engine.planning.recipe.ranges import operating_ranges
from engine.planning.recipe.setpoint import best_with_room, most_robust
from engine.planning.recipe.values import Recipe
from engine.planning.window import WindowMap, window_map
from engine.project.forms import has_spectrum
from engine.project.runs import blank_conditions
from engine.study import campaign_questions
from engine.study.planning import Planning
from engine.study.store import Question

Pair = tuple[int | None, int | None]  # column ids; None leaves one to the ranking
Mapped = tuple[Proposal, WindowMap | None]


def lack(planning: Planning, recipe: Recipe) -> str:
    """Why there is no recipe to be had, if there is none."""
    if has_spectrum(planning.project):
        return "A spectrum is measured, not set, so there is no recipe for it."
    if recipe.choice != "own" and not (planning.campaign.aims or planning.campaign.limited):
        return "The goal is only to learn, so no setting is the best. Set a goal."
    return ""


def setpoint(planning: Planning, recipe: Recipe, progress: Progress) -> Floats:
    planning.campaign.check_rules()
    if why_not := lack(planning, recipe):
        raise InputError(why_not)
    if recipe.choice == "own":
        return setting_of(planning.campaign, recipe.setpoints)
    x = _searched(planning, recipe).answer(progress)
    if planning.campaign.guessed_baseline:  # take the one that these setpoints get once fixed
        return setting_of(planning.campaign, setpoints_at(planning.campaign, x))
    return x


def moved(planning: Planning, x: Floats, values: dict[int, float]) -> Floats:
    """With these factors set by hand. A mixture's other parts make room."""
    if not values:
        return x
    return np.array(planning.profiler.vary(x, list(values), np.array([list(values.values())]))[0])


def proposal(planning: Planning, recipe: Recipe) -> Question[Proposal]:
    def work(progress: Progress) -> Iterator[Proposal]:
        x = setpoint(planning, recipe, share(progress, 0, 0.6))
        campaign = planning.campaign.for_recipe
        campaign.prepare(share(progress, 0.6, 1))
        place_of = {field.id: place for place, field in enumerate(campaign.region.fields)}
        unknown = (column.id for column in blank_conditions(planning.project))
        varying = tuple(place_of[own] for own in unknown if own in place_of)
        typed = {place_of[s.column]: (s.low, s.high) for s in recipe.spans if s.column in place_of}
        ranges = None
        if campaign.limited:
            step = share(progress, 0.6, 1)
            ranges = operating_ranges(
                campaign.without_tolerances, x, recipe.chance, typed, varying, step
            )
        found = forecast(campaign, x[None])
        yield Proposal(campaign, recipe.choice, found, ranges, recipe.chance, varying)

    return campaign_questions.about_campaign(planning, "recipe", work, *_asked(recipe))


def with_map(planning: Planning, recipe: Recipe, columns: Pair = (None, None)) -> Question[Mapped]:
    """The map goes through the setpoints.

    There is none with fewer than two factors to set, or with a baseline that it would hold still.
    """

    def work(progress: Progress) -> Iterator[Mapped]:
        found = proposal(planning, recipe).answer(share(progress, 0, 0.7))
        profiler = planning.profiler
        has_pair = profiler.settable and partners(profiler, profiler.settable[0])
        if found.campaign.guessed_baseline or not has_pair:
            yield found, None
            return
        place_of = {planning.data.fields[column].id: column for column in profiler.settable}
        across, up = (None if own is None else place_of.get(own) for own in columns)
        drawn = pair(profiler, across, up)
        step = share(progress, 0.7, 1)
        yield found, window_map(found.campaign.without_tolerances, profiler, found.x, drawn, step)

    return campaign_questions.about_campaign(
        planning, "recipe's map", work, *_asked(recipe), columns
    )


def _asked(recipe: Recipe) -> tuple[Hashable, ...]:
    return recipe.choice, recipe.setpoints, recipe.spans, recipe.chance


def _searched(planning: Planning, recipe: Recipe) -> Question[Floats]:
    def work(progress: Progress) -> Iterator[Floats]:
        campaign, best = campaign_questions.best(planning).answer(share(progress, 0, 0.3))
        assert best is not None
        campaign = campaign.for_recipe
        if campaign.region.obstacle or not campaign.limited:
            yield best.x
            return
        search = best_with_room if campaign.aims and recipe.choice == "best" else most_robust
        yield search(campaign, best.x[None], recipe.chance, share(progress, 0.3, 1))

    return campaign_questions.about_campaign(
        planning, "setpoint", work, recipe.choice, recipe.chance
    )
