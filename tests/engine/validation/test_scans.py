"""Scans of one sample are held out together, and nothing else is taken for them."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.api import frames
from engine.edits.remedies import apply_fix
from engine.edits.rows import seal_rows
from engine.numerics.options import Options
from engine.study.looks import run_sealed
from engine.study.study_cache import StudyCache
from engine.validation.claim import Claim
from engine.validation.scans import scan_groups
from tests.support import codes, project_of, study_of


def scans(counts, seed=0, columns=12, scatter=0.01):
    """Readings that tell y only roughly, but tell the samples apart well."""
    random, sample = np.random.default_rng(seed), np.repeat(np.arange(len(counts)), counts)
    y = random.uniform(8, 16, len(counts)).round(2)
    readings = y[:, None] / 4 + random.normal(size=(len(counts), columns))
    x = readings[sample] + random.normal(0, scatter, (len(sample), columns))
    return pd.DataFrame(x.round(4)).add_prefix("r").assign(y=y[sample]), sample


def groups_of(frame):
    return scan_groups(
        frames.dataset(frame.drop(columns="y"), frame.y, None, None, Options(scans=False))[
            0
        ].samples
    )


def keeps_together(groups, sample):
    return len(set(zip(groups, sample, strict=True))) == len(set(sample)) < 1.2 * len(set(groups))


@pytest.mark.parametrize(
    "counts", [[3] * 20, [2] * 8, [12] * 7, [1, 2, 4, 1, 3] * 6, [1, 1, 2] * 12]
)
@pytest.mark.parametrize(("columns", "scatter"), [(3, 0.02), (12, 0.01), (12, 0.5), (300, 0.7)])
def test_scans_are_found_in_any_order(counts, columns, scatter):
    for seed in range(3):
        frame, sample = scans(counts, seed, columns, scatter)
        shuffled = frame.sample(frac=1, random_state=seed)
        assert keeps_together(groups_of(shuffled), sample[shuffled.index])


def test_scans_are_found_beside_classes_but_classes_are_not_samples():
    frame, sample = scans([3] * 20)
    assert keeps_together(groups_of(frame.assign(y=np.where(frame.y > 12, "a", "b"))), sample)
    blobs, label = scans([20] * 6, scatter=0.1)
    assert groups_of(blobs.assign(y=label.astype(str))) is None


@pytest.mark.parametrize("rows", [15, 60, 400])
@pytest.mark.parametrize("columns", [2, 4, 30])
def test_results_that_are_equal_for_other_reasons_are_not_scans(rows, columns):
    for seed in range(5):
        x = pd.DataFrame(np.random.default_rng(seed).random((rows, columns)))
        y = 30 * x[0] + 10 * x[1]
        for tied in (y.round(), (y / 3).round(), y.clip(12, 28).round(1), (y > 20).astype(str)):
            assert groups_of(x.assign(y=tied)) is None
        repeated = pd.concat([x.assign(y=y)] * 3)
        assert groups_of(repeated) is None


def test_the_stated_error_is_that_of_new_samples():
    (frame, _), (new, _) = scans([3] * 24), scans([1] * 300, 1)
    x = frame.drop(columns="y")
    together, split = (engine.validate(x, frame.y, folds=5, scans=on) for on in (True, False))
    true = np.sqrt(np.mean((together.model.predict(new) - new.y) ** 2))
    assert 0.65 < together.rmse / true < 1.5
    assert split.rmse < 0.4 * true
    assert "repeated-scans" in {finding.code for finding in together.findings()}


def test_a_scan_s_result_cannot_sway_its_own_prediction():
    frame, _ = scans([3] * 12)
    x, changed = frame.drop(columns="y"), frame.y.mask(frame.index == 7, 90.0)
    before, after = (engine.validate(x, y, folds=3).predictions[7] for y in (frame.y, changed))
    assert after == pytest.approx(before, abs=1e-9)


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("named", ["", "Lot", "Sample no"])
def test_it_is_said_and_reversed_in_one_step(named):
    frame, sample = scans([3] * 12, columns=4)
    if named:
        frame.insert(0, named, sample + 101 if "no" in named else [f"L{n}" for n in sample])
    study = study_of(frame, folds=3)
    assert [field.name for field in study.data.features] == ["r0", "r1", "r2", "r3"]
    assert f"on a {'lot' if named == 'Lot' else 'sample'} it has not seen" in study.verdict
    assert not codes(study) & {"confounded", "test-mismatch"}
    finding = next(finding for finding in study.findings if finding.code == "repeated-scans")
    assert "36 rows look like scans of 12 samples" in finding.message
    assert StudyCache().study(apply_fix(study.project, finding)).data.samples.tied is None


def test_the_final_test_takes_whole_samples_and_counts_each_once():
    sealed = seal_rows(project_of(scans([3] * 12, columns=4)[0], folds=2), frozenset([0, 4]))
    assert sealed.sealed == set(range(6))
    assert run_sealed(StudyCache().study(sealed), Claim(limit=1.0)).claimed.rows == 2


def test_a_class_too_rare_to_test_is_named():
    frame = scans([1] * 30, columns=3)[0]
    common = np.where(frame.y > 12, "clear", "hazy")
    study = study_of(frame.assign(y=np.where(frame.index < 2, "cracked", common)), folds=3)
    (finding,) = (finding for finding in study.findings if finding.code == "rare-class")
    assert ("“cracked” (2 cases) is too rare" in finding.message, finding.row_ids) == (True, (0, 1))
    assert "rare-class" not in codes(study_of(frame.assign(y=common), folds=3))


def test_scans_are_not_taken_for_a_lack_of_noise():
    frame, _ = scans([3] * 24, columns=4)
    every, one_each = (engine.fit(rows.drop(columns="y"), rows.y) for rows in (frame, frame[::3]))
    assert every.lam == pytest.approx(one_each.lam, rel=0.3)
