"""RMSEP, bias, slope and SEP on new rows, and the record of looks."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from engine import cli
from engine.edits.rows import seal_rows
from engine.study import looks
from engine.study.study_cache import StudyCache
from engine.validation.agreement import agreement_of
from engine.validation.claim import Claim
from tests.support import project_of, smooth, two_classes


@pytest.fixture
def ask(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def ask(command, **tables):
        for name, frame in tables.items():
            frame.to_csv(f"{name}.csv", index=False)
        assert cli.main([*command.split(), "--json"], write_report=None) == 0
        return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)

    return ask


def validated(ask, old, new, flags=""):
    ask(f"fit old.csv --target y --folds 3 --save p.ridgelab {flags}", old=old)
    predictions = ask("predict p.ridgelab new.csv", new=new)["predictions"]
    return ask("test p.ridgelab new.csv"), np.array([one["value"] for one in predictions])


def by_scipy(measured, predicted):
    errors, line = predicted - measured, stats.linregress(predicted, measured)
    return {
        "bias": errors.mean(),
        "bias_margin": np.ptp(stats.ttest_1samp(errors, 0).confidence_interval()) / 2,
        "slope": line.slope,
        "slope_margin": line.stderr * stats.t.ppf(0.975, len(errors) - 2),
        "sep": stats.tstd(errors),
    }


def assert_agrees(found, measured, predicted):
    expected = by_scipy(np.asarray(measured, float), predicted)
    assert {key: found[key] for key in expected} == pytest.approx(expected)


def test_the_figures_are_those_of_an_independent_computation(ask):
    new = smooth(25, 1).assign(y=lambda frame: 1.3 * frame.y - 3)
    found, predicted = validated(ask, smooth(30), new)
    assert_agrees(found, new.y, predicted)
    assert found["rmse"] == pytest.approx(np.sqrt(np.mean((predicted - new.y) ** 2)))
    for said in ("predictions run high", "understate", "larger than the stated"):
        assert said in found["judgement"]
    assert (found["bound"], found["looks"], found["log10"]) == (None, 1, None)
    assert [finding["code"] for finding in found["findings"]] == ["test-mismatch"]


def test_rows_like_the_training_rows_raise_no_alarm(ask):
    found, _ = validated(ask, smooth(50, noise=0.3), smooth(40, 1, noise=0.3))
    assert "more than chance" not in found["judgement"].replace("no more than chance", "")
    assert not found["findings"]


def test_a_log_scale_is_judged_by_ratios(ask):
    old, new = (smooth(30, seed).assign(y=lambda frame: 10**frame.y) for seed in (0, 1))
    new["y"] *= 2
    found, predicted = validated(ask, old, new, "--scale log")
    assert_agrees(found, new.y, predicted)
    assert_agrees(found["log10"], np.log10(new.y), np.log10(predicted))
    assert "bias ÷" in found["statement"]


@pytest.mark.parametrize(("bounds", "is_judged"), [(2, True), (10, False)])
def test_bounds_stay_out_of_the_line(ask, bounds, is_judged):
    new = smooth(25, 1).sort_values("y", ignore_index=True)
    cells = [f"<{new.y[bounds]}"] * bounds + new.y[bounds:].tolist()
    found, predicted = validated(ask, smooth(30), new.assign(y=cells))
    assert_agrees(found, new.y[bounds:], predicted[bounds:])
    assert ("The bias" in found["judgement"]) == is_judged


def test_one_row_gives_an_error_and_nothing_that_needs_more(ask):
    found, _ = validated(ask, smooth(20), smooth(1, 1))
    assert (found["sep"], found["slope"], found["bias_margin"]) == (None, None, None)
    assert abs(found["bias"]) == pytest.approx(found["rmse"])


def test_the_shift_of_one_new_day_is_not_called_a_bias(ask):
    def days(count, seed):
        frame = smooth(6 * count, seed)
        day = np.arange(len(frame)) // 6
        return frame.assign(day=[f"D{seed}-{n}" for n in day], y=frame.y + (-1.0) ** day)

    new = pd.concat([days(1, 1), days(1, 2).assign(day="D1-0")])
    found, _ = validated(ask, days(6, 0), new, "--group day")
    assert (found["rows"], found["bias_margin"]) == (1, None)


def test_classes_get_an_accuracy_and_their_claim(ask):
    found, predicted = validated(ask, two_classes(40), new := two_classes(30, 1))
    assert found["accuracy"] == pytest.approx(np.mean(predicted == new.y))
    assert (found["bias"], found["fixed_in_advance"]) == (None, True)
    assert found["bound"] > 1 - found["accuracy"]


@pytest.mark.parametrize("per_group", [1, 6])
def test_chance_alone_is_called_more_than_chance_one_time_in_twenty(per_group):
    random, alarms = np.random.default_rng(0), []
    group = np.repeat(np.arange(10), per_group)
    for _ in range(600):
        predicted, noise = random.normal(size=(2, 10))[:, group]
        predicted = predicted + 0.3 * random.normal(size=len(group))
        measured = predicted + noise + 0.3 * random.normal(size=len(group))
        found = agreement_of(measured, predicted, group)
        alarms.append([found.bias.differs_from(0), found.slope.differs_from(1)])
    assert np.mean(alarms, axis=0) == pytest.approx([0.05, 0.05], abs=0.025)


def test_a_claim_after_a_look_is_not_passed_off_as_fixed_in_advance(ask):
    validated(ask, smooth(30), smooth(20, 1))
    ask("fit p.ridgelab --ignore c --save p.ridgelab")
    late = ask("test p.ridgelab turned.csv --limit 1", turned=smooth(20, 1)[::-1])
    assert (late["fixed_in_advance"], late["looks"]) == (False, 2)
    assert "not fixed in advance" in late["statement"]
    fresh = ask("test p.ridgelab fresh.csv --limit 1", fresh=smooth(20, 2))
    assert fresh["fixed_in_advance"]
    assert ask("test p.ridgelab fresh.csv --limit 1")["statement"] == fresh["statement"]
    for changed in ("--limit 2", "--limit 1 --cap 3"):
        assert not ask(f"test p.ridgelab fresh.csv {changed}")["fixed_in_advance"]


def test_a_report_shows_the_last_look_again_but_no_claim_that_was_not_run():
    study = StudyCache().study(seal_rows(project_of(smooth(30), folds=3), frozenset(range(8))))
    plain = looks.run_sealed(study, Claim())
    project = looks.with_look(study.project, study, plain).with_response(claim=Claim(limit=1.0))
    again = looks.last_test_again(replace(study, project=project))
    assert (again.paragraphs, again.claimed) == (plain.paragraphs, None)
    assert looks.last_test_again(replace(study, project=replace(project, sealed={0, 1}))) is None
