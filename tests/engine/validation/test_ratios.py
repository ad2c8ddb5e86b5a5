"""A result on a log scale is judged by its ratio. Scripts still get errors in its unit too."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.base import silent
from engine.cli.summary import summary_of
from engine.dataset import Field
from engine.explanation.digits import Digits
from engine.validation.comparison import compare
from engine.validation.curve import learning_curves
from tests.support import codes, study_of


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(3)
    x = random.normal(size=(60, 2)).round(2)
    y = 10 ** (3 + x @ [1.2, 0.5] + random.normal(0, 0.3, 60))
    return pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": y.round(3)})


@pytest.fixture(scope="module")
def study(frame):
    return study_of(frame, folds=4)


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


@pytest.mark.slow
def test_the_verdict_gives_the_typical_factor(frame, study):
    factor = 10 ** rms(np.log10(frame.y / study.validation.predictions))
    assert study.validation.fold_error == pytest.approx(factor)
    assert factor == pytest.approx(10**0.3, rel=0.2)
    assert f"within a factor of about {factor:.1f}" in study.verdict
    assert not {"no-skill", "weak-skill"} & codes(study)
    assert study.errors.noise.value == pytest.approx(0.3, rel=0.25)


def test_the_guess_is_the_geometric_mean_of_the_training_rows(frame, study):
    fold = study.validation.folds[0]
    guess = study.validation.null_predictions[fold.test]
    assert guess == pytest.approx(np.exp(np.log(frame.y[fold.train]).mean()))


def test_scripts_get_the_rmse_in_the_unit(frame, study):
    content = summary_of(study).json
    assert content["rmse"] == pytest.approx(rms(frame.y - study.validation.predictions))
    assert content["null_rmse"] == pytest.approx(frame.y.std(), rel=0.1)
    found = engine.validate(frame[["a", "b"]], frame.y, scale="auto", folds=4)
    assert (found.rmse, found.fold_error) == pytest.approx((content["rmse"], content["fold_error"]))
    assert engine.validate(frame[["a", "b"]], frame.y, folds=2).fold_error is None


def test_rivals_learn_the_logarithm_too(study):
    for found in compare(study.data, study.validation, silent):
        if (line := found.contenders[-1]).name == "Linear regression":
            break
    assert line.error.value == pytest.approx(0.3, rel=0.25)
    assert line.in_unit.error.value > 1000
    assert found.equation.startswith("log₁₀(y) = ")


@pytest.mark.slow
def test_the_learning_curve_is_in_ratios_and_in_the_unit(study):
    *_, curve = learning_curves(study.data, study.project.options, study.model.is_doubted, silent)
    assert curve.rmse[-1] == pytest.approx(0.3, rel=0.3)
    assert curve.in_unit.rmse[-1] > 1000


def test_the_low_end_of_a_wide_interval_is_not_rounded_to_zero():
    text = Digits(is_log=True).text(Field("IC50", "nM"), 2340, 213, 27_400)
    assert text.startswith("2300 nM (210 to 27")
