import pandas as pd
import pytest

from engine.edits.cells import set_cells
from engine.storage.opening import read_for_model
from engine.table.cells.labels import unify
from tests.support import project_of


def repeated(**rows):
    return [label for label, count in rows.items() for _ in range(count)]


@pytest.mark.parametrize(
    "labels",
    [
        repeated(AA=12, Aa=12, aa=12),
        repeated(BB=30, Bb=2, bb=1),
        repeated(AABB=3, AaBb=9, aabb=1, AaBB=2),
        repeated(RR=8, Rr=9, rr=1, control=6),
        repeated(A=6, a=5, B=6, b=1),
        repeated(mPa=6, MPa=5, kPa=4),
        repeated(CO=9, Co=1),
    ],
)
def test_case_that_is_meant_is_kept(labels):
    assert unify(labels) == labels


@pytest.mark.parametrize(
    ("labels", "levels"),
    [
        (repeated(water=14, Water=1, ethanol=15), {"water", "ethanol"}),
        (repeated(Water=10, water=9, WATER=8), {"Water"}),
        (repeated(EtOH=10, ETOH=9, etoh=8, EtOh=1), {"EtOH"}),
        (repeated(A=12, a=2, B=12), {"A", "B"}),
        (repeated(A=120, a=6, B=120), {"A", "B"}),
        (repeated(PP=9, Pp=1, PE=9), {"PP", "PE"}),
        (repeated(Yes=9, yes=7, No=9, no=7), {"Yes", "No"}),
        (repeated(M=9, m=7, F=9, f=7), {"M", "F"}),
        ([*repeated(RR=8, Rr=9, control=6, Control=1), "Rr."], {"RR", "Rr", "control"}),
    ],
)
def test_case_that_is_a_habit_or_a_slip_is_one_level(labels, levels):
    assert set(unify(labels)) == levels


@pytest.mark.parametrize(
    ("levels", "typed", "read"),
    [
        (["AA", "Aa"], ["aa", "Aa", "AA"], ["aa", "Aa", "AA"]),
        (["A", "a"], ["A", "A", "a"], ["A", "A", "a"]),
        (["A", "B"], ["A", "A", "a"], ["A", "A", "A"]),
    ],
)
def test_typed_and_later_rows_follow_the_column(levels, typed, read, tmp_path):
    project = project_of(pd.DataFrame({"kind": levels * 6, "y": range(12)}))
    assert (
        set_cells(project, range(12, 15), {0: typed}).table.columns[0].values[12:].tolist() == read
    )
    pd.DataFrame({"kind": typed, "y": 1}).to_csv(path := tmp_path / "new.csv", index=False)
    assert read_for_model(path, project)[0].columns[0].values.tolist() == read
