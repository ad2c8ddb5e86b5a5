"""What a figure leaves out, or is limited to, is said beside it."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest

from engine.base import silent
from engine.explanation.effects_table import effects_table
from engine.planning.window import window_map
from engine.study.planning import Planning
from engine.validation import drift
from engine.wording.effects import about_table
from tests.support import smooth, study_of


def in_two_blocks():
    frame = pd.DataFrame([*product([-1, 0, 1], repeat=2)] * 2, columns=["a", "b"])
    noise = np.random.default_rng(0).normal(0, 0.2, 18)
    return frame.assign(Block=["p"] * 9 + ["q"] * 9, y=10 + 2 * frame.a + frame.b + noise)


def table_of(frame):
    study = study_of(frame, roles={"group": "Block"}, folds=2, scale="linear")
    return effects_table(study.profiler, study.validation)


@pytest.mark.parametrize(
    ("added", "said"),
    [
        ({"a": 1, "Block": ""}, "Rows 19 and 20 are left out of the tests"),
        ({"a": 1, "Block": ["r", "s"]}, "Rows 19 and 20 are left out of the tests"),
        ({"a": np.nan, "Block": "p"}, "Rows 19 and 20 are left out, for a blank setting"),
        ({"a": 1, "Block": "p"}, ""),
    ],
)
def test_the_effects_table_names_the_rows_that_add_no_freedom(added, said):
    frame = in_two_blocks()
    table = table_of(pd.concat([frame, pd.DataFrame({**added, "b": 1, "y": [13.1, 12.8]})]))
    # 18 runs, less six coefficients and one shift between the blocks.
    assert table.polynomial.freedom == (11 if said else 13)
    text = " ".join(about_table(table))
    assert said in text and ("left out" in text) == bool(said)


def test_why_says_what_the_neighbours_alone_give_if_the_rest_pulls_far():
    study, told = study_of(smooth(30, noise=0.02), folds=3, scale="linear"), 0
    for why in map(study.explain, range(30)):
        rows = np.concatenate([neighbour.rows for neighbour in why.neighbours])
        average = np.average(study.data.samples.y[rows], weights=why.influence[rows])
        if said := re.search(r"alone give (\S+);.* bring it to (\S+)\.", " ".join(why.notes)):
            assert list(map(float, said.groups())) == pytest.approx([average, why.value], abs=0.051)
            assert abs(average - why.value) > (why.high - why.low) / 10
            told += 1
    assert 0 < told < 30


def test_a_held_out_row_is_outside_the_other_rows():
    frame = smooth(24)
    frame.loc[5, "a"] = 3
    said = study_of(frame, folds=3).explain(5).applicability_text
    assert said.startswith("Outside the data: the other rows have a from")


def test_a_map_says_that_its_highest_is_inside_the_data():
    planning = Planning([study_of(smooth(24), folds=2)])
    profiler = planning.profiler
    found = window_map(planning.campaign, profiler, profiler.typical, (0, 1), silent).plane
    assert found.is_outside.any()
    assert found.extremes(profiler).startswith("Highest inside the data and ranges: ")


@pytest.mark.parametrize(("offset", "answer"), [(0, "Yes"), (2, "No:")])
def test_old_data_is_valid_if_it_predicts_newer_rows_that_moved(offset, answer):
    study = study_of(smooth(40, noise=0.4), folds=3)
    newer = smooth(160, 1, noise=0.02).query("abs(a) < 0.3")
    samples = study_of(newer.assign(y=newer.y + offset), folds=2).data.samples
    found = drift.against(study.data, study.validation, samples)
    assert found.has_moved and found.shifts[0].p < drift.SIGNIFICANT
    assert found.statement.startswith(answer) and found.is_worrying == bool(offset)
