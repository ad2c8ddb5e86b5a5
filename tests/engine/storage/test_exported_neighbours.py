"""The exported table names the neighbours that the window shows."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest

from engine.base import silent
from engine.study.results import with_predictions
from engine.validation import folds
from tests.support import smooth, study_of


def with_repeats_and_blanks():
    frame = smooth(30)
    return pd.concat([frame, frame[:6].assign(y=frame.y[:6] + 0.1), smooth(4, 1).assign(y=None)])


def factorial_with_centre_runs():
    runs = [*itertools.product([-1.0, 1.0], repeat=4), *[(0.0,) * 4] * 3]
    frame = pd.DataFrame(runs, columns=list("abcd"))
    noise = np.random.default_rng(0).normal(0, 0.3, len(frame))
    return frame.assign(y=(10 + 3 * frame.a + frame.b + 2 * frame.a**2 + noise).round(2))


def composite():
    star = [*(1.4 * np.eye(3)), *(-1.4 * np.eye(3))]
    runs = [*itertools.product([-1.0, 1.0], repeat=3), *star, *[(0.0,) * 3] * 4]
    frame = pd.DataFrame(np.array(runs), columns=list("abc"))
    noise = np.random.default_rng(0).normal(0, 0.3, len(frame))
    return frame.assign(y=(10 + 3 * frame.a - 2 * frame.b**2 - frame.c**2 + noise).round(2))


def test_centre_runs_are_exported_as_the_window_predicts_them_and_not_called_held_out():
    study = study_of(composite())
    exported = {column.name: column.values for column in with_predictions([study], silent)}
    assert list(exported["Prediction"]) == ["held out"] * 14 + ["centre run, trained on"] * 4
    shown = [study.explain(row).value for row in range(18)]
    np.testing.assert_allclose(exported["Predicted y"], shown)


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("make", [with_repeats_and_blanks, factorial_with_centre_runs, composite])
def test_every_row_s_neighbours_are_those_of_its_explanation(make):
    study = study_of(make().reset_index(drop=True))
    (column,) = (c for c in with_predictions([study], silent) if c.name == "Top neighbours")
    for row, text in enumerate(column.values):
        named = [list(map(int, own.split("+"))) for own in re.findall(r"row ([\d+]+)", text)]
        shown = [study.data.row_numbers[own.rows].tolist() for own in study.explain(row).neighbours]
        assert named == shown


def test_a_large_table_s_shares_are_those_of_its_explanations(monkeypatch):
    monkeypatch.setattr(folds, "NESTED_UP_TO", 30)
    frame = smooth(70)
    study = study_of(pd.concat([frame, frame[:6].assign(y=frame.y[:6] + 0.1)], ignore_index=True))
    assert study.validation.closed_form
    (column,) = (c for c in with_predictions([study], silent) if c.name == "Top neighbours")
    for row, text in enumerate(column.values):
        assert text == "; ".join(
            f"row {'+'.join(map(str, own.rows + 1))} ({own.influence:.0%})"
            for own in study.explain(row).neighbours
        )
