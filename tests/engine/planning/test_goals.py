import pytest

from engine.base import InputError
from engine.dataset import Field
from engine.planning.goals import Goal, goals_text, read_goals
from engine.table.conversion import Conversion

YIELD, IMPURITY = Field("Yield", "%", id=0), Field("Impurity", "%", id=1)
FIELDS = (
    YIELD,
    IMPURITY,
    Field("Phase", levels=("mixed", "pure"), id=2),
    Field("max load", id=3),
    Field("Fines <10", id=4),
)


def read(*texts, value=None):
    return read_goals(texts, YIELD, {f.name: f for f in FIELDS}.get, value)


@pytest.mark.parametrize(
    ("text", "column", "goal"),
    [
        ("max", 0, Goal("max")),
        ("learn", 0, Goal("learn")),
        ("Minimize Impurity", 1, Goal("min")),
        ("Yield = 80", 0, Goal("value", 80)),
        ("Impurity<=0.5", 1, Goal(high=0.5)),
        ("Impurity ≤ 0.5 %", 1, Goal(high=0.5)),
        ("0.5 >= Impurity", 1, Goal(high=0.5)),
        ("-1 < Impurity < 2e-1", 1, Goal(low=-1, high=0.2)),
        ("Phase = pure", 2, Goal("max", wanted="pure")),
        ("Phase != mixed", 2, Goal("min", wanted="mixed")),
        ("max max load", 3, Goal("max")),
        ("max load >= 3", 3, Goal(low=3)),
        ("Fines <10 <= 4", 4, Goal(high=4)),
    ],
)
def test_a_goal_is_read_as_people_write_it(text, column, goal):
    assert read(text) == {column: goal}


def test_a_direction_and_limits_add_up():
    goals = read("max Yield", "Yield >= 60", "Impurity <= 0.5")
    assert goals == {0: Goal("max", low=60), 1: Goal(high=0.5)}
    assert goals_text([(YIELD, goals[0]), (IMPURITY, goals[1])]) == (
        "Maximise Yield, with Yield at least 60 % and Impurity at most 0.5 %"
    )
    assert read("value", value="7") == {0: Goal("value", 7)}


@pytest.mark.parametrize(
    ("texts", "said"),
    [
        (["max Yeld"], "names no result"),
        (["value"], "--value"),
        (["max Yield", "min Yield"], "two goals"),
        (["Yield >= 9", "Yield <= 3"], "must lie below"),
        (["Yield <= nan"], "finite"),
        (["Yield <= much"], "not a number"),
        (["Phase <= 1"], "classes"),
        (["Phase = glassy"], "mixed and pure"),
    ],
)
def test_a_goal_that_makes_no_sense_is_refused(texts, said):
    with pytest.raises(InputError, match=said):
        read(*texts)


def test_limits_follow_a_change_of_unit():
    fahrenheit = Goal("value", 20, low=0, high=100).converted(Conversion(1.8, 32))
    assert (fahrenheit.value, fahrenheit.low, fahrenheit.high) == pytest.approx((68, 32, 212))


@pytest.mark.parametrize(
    ("goal", "classes", "wanted"),
    [
        (Goal("max"), ("Fail", "Pass"), "Pass"),
        (Goal("min"), ("OK", "Scrap"), "Scrap"),
        (Goal("max", wanted="Fail"), ("Fail", "Pass"), "Fail"),
        (Goal("max"), ("Amorphous", "Passivated"), "Amorphous"),
    ],
)
def test_an_unnamed_class_is_the_one_that_a_lab_would_want(goal, classes, wanted):
    assert goal.wanted_among(classes) == wanted
