"""The campaign: its goals, the profiles through the recipe and the next runs."""

from collections.abc import Iterator, Sequence
from functools import partial

from engine.base import Floats, Progress, share
from engine.explanation.curves import fine_grid, predict_curves
from engine.explanation.plane import pair
from engine.planning.tradeoff import leading_pair
from engine.planning.window import layers, window_map
from engine.study import campaign_questions
from engine.study.planning import Planning, complete_planning
from engine.study.recipe import setpoint
from engine.study.study import Study
from engine.wording import advice as wording
from gui.plotting.figures import campaign as figures
from gui.plotting.figures import curves, profile
from gui.plotting.figures.plane import plane
from gui.report.section import Section
from gui.report.topics.data import row_text


def has_goal(study: Study) -> bool:
    return study.project.response.goal.is_set


def two_column_map(study: Study, progress: Progress) -> Iterator[Section]:
    """Over the two columns that matter most, through a typical row."""
    planning = Planning([study])
    profiler = planning.profiler
    found = window_map(planning.campaign, profiler, profiler.typical, pair(profiler), progress)
    figure = partial(plane, profiler=profiler, window=found, shown="prediction")
    yield Section("Two-column map", [found.plane.extremes(profiler)], [figure])


def next_runs(studies: Sequence[Study], progress: Progress) -> Iterator[Section]:
    planning = complete_planning(studies)
    count = planning.project.batch_size
    advice = campaign_questions.next_round(planning, count).answer(progress)
    campaign = advice.campaign
    said = [
        wording.goals_and_intervals(campaign, advice.suggestions.barred),
        *([wording.best_text(campaign, advice.best, says_held=False)] if advice.best else []),
        advice.outlook.statement,
    ]
    table = wording.suggestions_table(campaign, advice.suggestions)
    if planning.picks_from_rows(count):
        places = advice.suggestions.positions
        rows = zip(planning.blank_rows[places].tolist(), places >= 0, strict=True)
        names = (row_text(planning.project, row) if is_listed else "" for row, is_listed in rows)
        table = [[name, *line] for name, line in zip(("Row", *names), table, strict=True)]
    yield Section("Next experiments", said, table=table)


def goals_and_profiles(studies: Sequence[Study], progress: Progress) -> Iterator[Section]:
    planning = complete_planning(studies)
    campaign = planning.campaign
    aims = [aim for aim in campaign.aims if not aim.is_class]
    said = [f"{campaign.text}.", *(wording.record_text(campaign, aim) for aim in aims)]
    history = [partial(figures.best_so_far, campaign=campaign, objective=aim) for aim in aims]
    yield Section("Goals", said, history)
    if rivals := leading_pair(campaign):
        front = campaign_questions.front(planning, *(one.key for one in rivals))
        traded, found = front.answer(share(progress, 0, 0.7))
        figure = partial(figures.trade_off, campaign=traded, found=found)
        yield Section("Trade-off", [wording.trade_off_text(found)], [figure], is_minor=True)
    if campaign.limited and not campaign.region.obstacle:
        x = setpoint(planning, planning.project.recipe, share(progress, 0.7, 1))
        yield _operating_window(planning, x)


def _operating_window(planning: Planning, x: Floats) -> Section:
    """Each whole curve at the setting `x`, and then each result's profiles through it."""
    campaign, profiler, drawn = planning.campaign, planning.profiler, []
    for data in (draft.data for draft in planning.drafts if draft.data.samples.has_curves):
        own = [one for one in campaign.objectives if one.data.target.id == data.target.id]
        if (first := own[0]).is_of_point and first.validation:
            curve = predict_curves(data, first.validation, first.own(x[None]), fine_grid(data))
            drawn.append(partial(curves.with_goals, data=data, found=curve, goals=own, at=None))
    for layer in layers(campaign, profiler, x, profiler.settable, len(campaign.objectives)):
        style = profile.PanelStyle(profile.layer_heights(layer))
        drawn += [
            partial(
                profile.panel,
                field=planning.data.fields[cut.column],
                layer=layer,
                place=place,
                style=style,
            )
            for place, cut in enumerate(layer.slices)
        ]
    return Section(
        "Operating window",
        ["Each result along each factor, with the others at the recipe's setpoints."],
        drawn,
        is_minor=True,
    )
