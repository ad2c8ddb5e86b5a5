"""The example of a second campaign does what the manual says of it."""

from dataclasses import replace

import pytest

from engine.base import silent
from engine.edits.campaign import add_design, add_runs, described_campaign
from engine.examples import coupling
from engine.planning.advice import advise
from engine.planning.goals import Goal
from engine.study.planning import Planning
from engine.study.study_cache import StudyCache


def best_true_yield(project):
    cells = {column.name: column.values for column in project.table.columns}
    settings = [cells[name] for name in ("Temperature", "Time", "Water", "THF")]
    made, impurity = coupling.second_results(*settings, cells["Ligand"].tolist())
    return made[impurity <= coupling.IMPURITY_LIMIT].max()


@pytest.mark.slow
def test_ten_runs_beat_twenty_eight_that_borrow_nothing():
    def after(project, rounds):
        for _ in range(rounds):
            campaign = Planning(StudyCache().studies(project)).campaign
            advice = next(advise(campaign, 4, None, silent))
            project = add_runs(project, advice.suggestions.x, campaign.region.fields)
            project = coupling.simulate(project)
        return project

    helped = after(coupling.second_project(), 1)
    planned = described_campaign(coupling.FACTORS, coupling.RULES, coupling.RESULTS)
    limited = planned.showing(planned.modelled[1].id).with_response(
        goal=Goal("", high=coupling.IMPURITY_LIMIT)
    )
    planned = replace(limited, shown=planned.shown, source=helped.source)
    alone = after(coupling.simulate(add_design(planned)), 3)
    assert (len(helped.table), len(alone.table)) == (10, 28)
    assert best_true_yield(helped) > 1.05 * best_true_yield(alone)
