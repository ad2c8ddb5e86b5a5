"""The first page: the recipe that the user chose, to be signed."""

from collections.abc import Iterator, Sequence
from functools import partial

from engine.base import Progress
from engine.study.confirmation import judgements
from engine.study.planning import complete_planning
from engine.study.recipe import lack, with_map
from engine.study.study import Study
from engine.wording import recipe as wording
from gui.plotting.figures.recipe import recipe_map
from gui.report.section import Section

UNCONFIRMED = "The recipe has not been confirmed by repeat runs."


def first_page(studies: Sequence[Study], progress: Progress) -> Iterator[Section]:
    planning = complete_planning(studies)
    if lack(planning, planning.project.recipe):
        return
    found, window = with_map(planning, planning.project.recipe).answer(progress)
    section = partial(Section, is_front=True, is_minor=True)
    said = [f"{found.campaign.text}. {wording.choice_text(found)}"]
    if found.ranges:
        said.append(wording.chance_statement(found))
    said.append(" ".join(wording.warnings_of(found)))
    yield section("Recipe", said, table=wording.factor_table(found), is_minor=False)
    yield section("", table=wording.result_table(found))
    judged = judgements(planning.project, found.setpoints)
    if not any(one.is_of_recipe for one in judged):
        yield section("", [UNCONFIRMED])
    for one in judged:
        yield section("", [one.statement], table=one.table if one.is_of_recipe else ())
    figures = []
    if window:
        figures.append(partial(recipe_map, profiler=planning.profiler, found=found, window=window))
    yield section("", [" ".join(wording.grounds_of(found))], figures)
