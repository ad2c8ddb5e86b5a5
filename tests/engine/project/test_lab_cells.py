"""Bounds, failures and blank ingredients, from the cells to the verdict."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.edits.measurements import set_detection_limit, trust_rows
from engine.edits.naming import set_unit
from engine.edits.roles import set_role
from engine.edits.rows import delete_rows
from engine.findings.fit import skill_text
from engine.storage.project_file import load_project, save_project
from engine.study import arrays
from engine.study.study_cache import StudyCache
from engine.validation.skill import Skill
from tests.support import codes, project_of, smooth, study_of

X = ["a", "b", "c"]


def with_cells(frame, name, cells):
    return frame.assign(**{name: [*cells, *frame[name][len(cells) :].astype(str)]})


def test_each_kind_of_result_cell_has_its_own_part():
    frame = with_cells(smooth(16), "y", ["<4.2", "≥ 6.5", "n.d.", "failed", "pending", ""])
    study = study_of(frame, folds=3)
    samples = study.data.samples
    assert study.data.row_numbers[:4].tolist() == [1, 2, 3, 7]
    assert samples.side[:4].tolist() == [-1, 1, -1, 0]
    assert samples.y[:3].tolist() == [4.2, 6.5, 4.2]
    assert study.asked.tolist() == [4, 5]
    assert "censored" in codes(study)


def test_a_bound_in_words_takes_its_columns_limit_and_is_quoted_as_typed():
    frame = with_cells(smooth(16), "y", ["n.d.", "<5", "<5", "<7", "0.016"])
    data = arrays.dataset(project_of(frame.rename(columns={"y": "y (%)"})))
    assert data.samples.y[:4].tolist() == [5, 5, 5, 7] and data.samples.unstated is None
    assert [data.result_amount(row) for row in (0, 1)] == ["“n.d.”", "<5 %"]
    alone = study_of(with_cells(smooth(16), "y", ["n.d.", "4.1"]), folds=3)
    assert alone.data.samples.y[0] == alone.data.samples.y[1:].min()
    assert "unknown-limit" in codes(alone)


def test_a_held_out_bound_is_missed_only_on_its_wrong_side():
    frame = smooth(24)
    found = engine.validate(frame[X], frame.y.astype(str).mask(frame.y > 5.8, ">5.8"), folds=3)
    miss = np.where(
        frame.y > 5.8, np.maximum(5.8 - found.predictions, 0), frame.y - found.predictions
    )
    assert found.rmse == pytest.approx(np.sqrt(np.mean(miss**2)))


def test_a_column_of_bounds_alone_is_refused():
    with pytest.raises(engine.InputError, match="only a bound"):
        engine.fit(smooth(8)[X], [f"<{n}" for n in range(1, 9)])


def test_a_bound_in_a_feature_lies_past_its_limit_in_any_unit():
    frame = smooth(12).assign(a=lambda f: (2 + f.a).round(2), b=lambda f: (80 + 9 * f.b).round(1))
    frame = with_cells(with_cells(frame, "a", ["<0.5", ">4", "n.d."]), "b", ["≥90"])
    project = project_of(frame.rename(columns={"a": "a (g)", "b": "b (%)"}))
    project = set_detection_limit(set_role(project, [0, 1, 2], "feature"), 0, 0.2)
    data = arrays.dataset(project)
    assert data.samples.x[:3, 0].tolist() == [0.25, 5, 0.1]
    assert data.samples.x[0, 1] == 95
    assert data.fields[0].show(0.25) == "<0.5"
    converted = arrays.dataset(set_unit(project, 0, "mg", convert=True))
    assert converted.samples.x[:3, 0] == pytest.approx([250, 5000, 100])


def test_trust_and_limits_are_saved_and_follow_their_rows(tmp_path):
    frame = with_cells(smooth(20), "y", ["n.d.", "55"])
    project = set_detection_limit(project_of(frame, folds=2), 3, 6.5)
    study = StudyCache().study(project)
    assert study.data.row_numbers[study.model.is_doubted].tolist() == [2]
    assert study.errors.usual.error.value < 0.2 * study.errors.test.error.value
    assert "no-skill" not in codes(study)
    save_project(
        path := tmp_path / "p.ridgelab", trust_rows(project, frozenset([1])), study.tunings
    )
    again, tunings = load_project(path)
    assert again.table.columns[3].detection_limit == 6.5
    assert not StudyCache(tunings).study(again).model.is_doubted.any()
    assert not delete_rows(again, frozenset([1])).response.trusted


def recipes(rows, seed=0):
    random, parts = np.random.default_rng(seed), np.full((rows, 4), np.nan)
    for row in parts:
        row[[0, *random.choice([1, 2, 3], 2, replace=False)]] = 5 + random.multinomial(
            85, random.dirichlet([2, 2, 2])
        )
    frame = pd.DataFrame(parts, columns=list("pqrs"))
    return frame.assign(temp=random.uniform(20, 90, rows).round(1))


@pytest.mark.parametrize("rows", [12, 40])
def test_a_blank_ingredient_is_zero_only_where_the_others_make_the_whole(rows):
    frame = recipes(rows)
    frame.loc[0, ["p", "temp"]] = np.nan  # truly missing
    x = engine.fit(frame, np.arange(rows) % 7.0).data.samples.x
    assert np.isnan(x[0]).sum() == 3
    np.testing.assert_array_equal(x[1:], frame[1:].fillna(0))


@pytest.mark.parametrize("seed", range(5))
def test_blanks_among_unrelated_columns_stay_blank(seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.uniform(1, 9, (14, 3))).assign(steady=random.normal(1000, 1, 14))
    frame = frame.mask(random.random(frame.shape) < [0.2, 0.2, 0, 0])
    x = engine.fit(frame, random.random(14)).data.samples.x
    np.testing.assert_array_equal(np.isnan(x), frame.isna())


@pytest.mark.slow
def test_few_rows_give_the_error_a_range_that_holds_the_true_one():
    new, held = smooth(500, 99, 0.3), []
    for seed in range(8):
        study = study_of(smooth(8, seed, 0.3), folds=4)
        true = np.sqrt(np.mean((study.model.predict(new[X].to_numpy()) - new.y) ** 2))
        low, high = study.errors.likely
        held.append(low < true < high < 8 * low)
        assert "the true error may be" in study.verdict
    assert sum(held) >= 7


def test_the_wording_of_skill_changes_by_degrees():
    cases = [(23, -1), (21.5, 1), (18, 0.5), (18, 1.5), (18, 2.5), (11, 1.5), (11, 4)]
    assert [skill_text(Skill(error, 22, evidence)) for error, evidence in cases] == [
        "no better than guessing",
        "hardly better than guessing",
        "only 18% better than guessing, which could easily be luck",
        "only 18% better than guessing, which may be luck",
        "only 18% better than guessing",
        "50% better than guessing, which may be luck",
        "",
    ]
