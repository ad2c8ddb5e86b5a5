"""Random goals, edits and clicks in the planning panes. RIDGELAB_LONG=1 walks much further."""

import os
import random

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from engine.edits.goals import set_goals, set_tolerances
from engine.planning.goals import Goal
from gui.plotting.plot import Plot
from gui.widgets import Choice
from tests.campaigns import blend
from tests.gui.driver import pause

WALKS, STEPS = (12, 120) if os.environ.get("RIDGELAB_LONG") else (1, 40)
TOPICS = ("next", "progress", "what-if", "plane")
NUMBER_GOALS = (
    *(Goal(kind) for kind in ("", "max", "min", "learn")),
    Goal("value", 30),
    Goal("max", high=40),
    Goal(low=5, high=35),
    Goal(high=-1),
)
CLASS_GOALS = (Goal(), Goal("max", wanted="clear"), Goal("min", wanted="clear"), Goal("learn"))


def untidy():
    frame, random = blend(24), np.random.default_rng(1)
    frame.insert(4, "Base", random.choice(["KOH", "NaH", "TEA"], 24))
    frame.insert(5, "Dose", random.choice([0.01, 0.1, 1, 10, 100], 24))
    frame["Cost"] = np.exp(frame.B / 18 + random.normal(0, 0.1, 24)).round(1).astype(str)
    frame["Look"] = np.where(frame.Temp > 50, "cloudy", "clear")
    frame.loc[[2, 5, 7], "Cost"] = ["failed", "<1", ""]
    frame.loc[9, "Temp"] = np.nan
    return frame


def actions(user, dice):
    def column(name):
        return next(c.id for c in user.project.table.columns if c.name == name)

    def wish():
        goals = {column(name): dice.choice(NUMBER_GOALS) for name in ("Yield", "Cost")}
        goals[column("Look")] = dice.choice(CLASS_GOALS)
        user.document.put("Goals", set_goals(user.project, goals))

    def stray():
        widths = {column(dice.choice(["A", "Temp", "Dose"])): dice.choice([None, 2, 500])}
        user.document.put("Tolerances", set_tolerances(user.project, widths))

    def visible(kind):
        return [part for part in user.space.panes.current.findChildren(kind) if part.isVisible()]

    def choose():
        for choice in dice.sample(found := visible(Choice), min(len(found), 1)):
            if choice.count() and "…" not in (
                text := choice.itemText(dice.randrange(choice.count()))
            ):
                user.choose(choice, text)

    def point():
        if plots := visible(Plot):
            area = dice.choice(plots).viewport()
            spots = (
                QPoint(dice.randrange(area.width()), dice.randrange(area.height())) for _ in "ab"
            )
            user.drag(area, *list(spots)[: dice.choice([1, 2])])

    def press():
        pane = user.space.panes.current
        if hasattr(pane, "spec"):
            dice.choice([pane.spec.best, pane.spec.robust]).trigger()
        elif hasattr(pane, "front"):
            dice.choice([pane.front.add, pane.front.next]).click()
        elif hasattr(pane, "why"):
            dice.choice([pane.add, pane.why]).click()

    def edit():
        index = user.cells.index(dice.randrange(len(user.project.table)), dice.choice([6, 7]))
        user.cells.setData(index, dice.choice(["failed", "", ">50", "12", "900"]))

    def look():
        user.space.panes.show_pane(dice.choice(TOPICS))

    def aim():
        user.choose(user.window.menus.target, dice.choice(["Yield", "Cost", "Look"]))

    return [wish, wish, stray, choose, point, point, press, edit, look, look, look, aim]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(WALKS))
def test_any_walk_ends_on_suggestions_that_can_be_made(user, seed):
    dice = random.Random(seed)
    user.open(untidy(), "Yield", folds=2)
    steps = actions(user, dice)
    steps[0]()
    for _ in range(STEPS):
        dice.choice(steps)()
        user.rest() if dice.random() < 0.6 else pause(dice.choice([0, 30]))
    user.document.decide("Ranges", candidates="ranges")
    advice = user.pane("next").result
    assert advice.campaign.region.allows(advice.suggestions.x).all()
    np.testing.assert_allclose(advice.suggestions.x[:, :3].sum(axis=1), 100)
