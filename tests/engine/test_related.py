"""Related campaigns and results, from the project to what the user is told."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.base import InputError
from engine.cli import main
from engine.edits import columns, naming, rows
from engine.edits.campaign import described_campaign, set_hard
from engine.edits.first_batch import add_first_batch
from engine.edits.goals import set_goals
from engine.edits.related import add_related, match_related, remove_related, with_related_of
from engine.edits.roles import set_role
from engine.edits.settle import with_table
from engine.edits.substances import set_mixture
from engine.explanation.waterfall import waterfall
from engine.planning.goals import Goal
from engine.project.history.commit import commit
from engine.project.project import Source
from engine.storage.project_file import load_project, save_project
from engine.study.few_results import plans_from_related
from engine.study.first_batch import first_advice
from engine.study.related import borrowing_dataset
from engine.study.store import Store
from engine.study.study_cache import StudyCache
from engine.wording.neighbour_table import NeighbourTable
from tests.support import project_of

FACTORS = ["Heat (°C)=20..100:1", "Time (h)=0..4:0.1"]


def surface(heat, time):
    """Highest at 80 °C and 1 h."""
    return np.exp(-(((heat - 80) / 30) ** 2) - ((time - 1) / 1.5) ** 2)


def campaign(count, seed, level=10.0, scale=70.0):
    random = np.random.default_rng(seed)
    heat, time = random.uniform(20, 100, count).round(), random.uniform(0, 4, count).round(2)
    made = level + scale * (surface(heat, time) + random.normal(0, 0.01, count))
    return pd.DataFrame({"Heat (°C)": heat, "Time (h)": time, "Yield (%)": made.round(2)})


def with_earlier(project, earlier, name="old.csv"):
    if isinstance(earlier, pd.DataFrame):
        earlier = project_of(earlier, None)
    earlier = replace(earlier, source=Source(name))
    return add_related(project, earlier, match_related(project, earlier))


def lent(project):
    return borrowing_dataset(project).samples.related[0].samples


def with_cell(project, name, row, value):
    column = project.table.columns[project.table.index(name)]
    values = column.values.copy()
    values[row] = value
    return with_table(project, project.table.with_columns(replace(column, values=values)))


@pytest.fixture(scope="module")
def old():
    return campaign(40, 1, level=2, scale=9)


@pytest.fixture(scope="module")
def new():
    return project_of(campaign(8, 2), "Yield")


@pytest.fixture(scope="module")
def study(new, old):
    return StudyCache().study(with_earlier(new, old))


def test_other_units_order_and_names_give_the_same_rows(new, old):
    foreign = pd.DataFrame(
        {
            "Product (g)": old["Yield (%)"],
            "time (min)": old["Time (h)"] * 60,
            "Heat (K)": old["Heat (°C)"] + 273.15,
            "Operator": ["Ann", "Bo"] * 20,
        }
    )
    project = with_earlier(new, foreign)
    np.testing.assert_allclose(np.column_stack([lent(project).x, lent(project).y]), old)
    said = " ".join(project.related[0].notes)
    assert "“Product” as Yield" in said and "is in g" in said and "Operator" in said


def test_a_result_is_not_guessed_among_several_columns(new, old):
    unclear = old.rename(columns={"Yield (%)": "Gain"}).assign(Purity=np.sin(np.arange(40)))
    with pytest.raises(InputError, match="no results for Yield"):
        with_earlier(new, unclear)


def test_a_campaign_needs_a_factor_and_enough_rows(new, old):
    with pytest.raises(InputError, match="none of this project's factors"):
        with_earlier(new, old[["Yield (%)"]])
    with pytest.raises(InputError, match="only 2 rows"):
        with_earlier(new, old[:2])


def test_rows_that_the_other_project_withholds_stay_out(new, old):
    other = rows.exclude_rows(project_of(old, "Yield"), frozenset({0}))
    project = with_earlier(new, rows.seal_rows(other, frozenset({2, 3})))
    assert project.related[0].row_numbers == (2, *range(5, 41))
    np.testing.assert_array_equal(lent(project).y, old["Yield (%)"].drop([0, 2, 3]))


def test_runs_of_our_own_in_a_master_sheet_are_not_lent(new, old):
    sealed = rows.seal_rows(new, frozenset({7}))
    project = with_earlier(sealed, pd.concat([old, campaign(8, 2)]))
    np.testing.assert_array_equal(lent(project).y, old["Yield (%)"])
    assert "8 rows of your own" in project.related[0].notes[-1]
    only_ours = StudyCache().study(with_earlier(new, campaign(8, 2)))
    assert only_ours.borrowing == "Nothing is borrowed from old.csv for this result."


def test_the_same_design_run_twice_is_lent_whole_though_some_results_agree():
    first, second = campaign(12, 2), campaign(12, 2, level=5, scale=40)
    first.loc[:7, "Yield (%)"] = second.loc[:7, "Yield (%)"] = 0
    assert len(lent(with_earlier(project_of(first, "Yield"), second))) == 12


def test_it_follows_renames_units_kinds_and_deleted_columns(new, old):
    project = naming.rename_column(with_earlier(new, old), 0, "Warmth")
    project = naming.set_unit(project, 1, "min", convert=True)
    np.testing.assert_allclose(lent(project).x, old.iloc[:, :2] * [1, 60])
    as_labels = columns.set_kind(project, 0, "category")
    labels = as_labels.related[0].table_like(as_labels.table).columns[0].values
    assert list(labels) == [f"{heat:.0f}" for heat in old["Heat (°C)"]]
    np.testing.assert_allclose(
        lent(columns.delete_columns(project, [0])).x[:, 0] / 60, old.iloc[:, 1]
    )


def test_it_is_saved_whole_and_goes_on_record(new, old, tmp_path):
    project = commit(new, with_earlier(new, old.drop(columns="Time (h)")), "Add")
    (change,) = project.journal[-1].changes
    assert (change.name, change.new) == ("related campaign", "old.csv: 40 rows")
    project = project.with_response(borrows=False)
    save_project(tmp_path / "p.ridgelab", project)
    loaded, _ = load_project(tmp_path / "p.ridgelab")
    assert loaded.related == project.related and not loaded.response.borrows
    assert np.isnan(lent(loaded).x[:, 1]).all()
    assert remove_related(loaded, "old.csv").model_inputs[1:] != loaded.model_inputs[1:]


def test_it_outlasts_a_new_plan(old):
    first = with_earlier(described_campaign(FACTORS, [], ["Yield (%)"]), old)
    second = described_campaign(["Salt=0..1", *FACTORS[::-1]], [], ["Yield (%)"])
    table = with_related_of(first, second).related[0].table_like(second.table)
    np.testing.assert_array_equal(table.columns[2].values, old["Heat (°C)"])


@pytest.mark.slow
def test_the_verdict_is_of_the_new_rows_and_says_what_was_borrowed(study, new):
    assert len(study.validation.predictions) == 8
    alone = StudyCache().study(new)
    assert study.errors_in_unit.test.error.value < 0.5 * alone.errors_in_unit.test.error.value
    assert "old.csv (40 rows) is very like this campaign" in study.full_verdict
    assert "more runs" in study.borrowing


@pytest.mark.slow
def test_a_level_that_only_the_earlier_campaign_tried_is_predicted_from_it():
    def runs(count, seed, metals):
        frame = campaign(count, seed, scale=30).assign(Metal=np.resize(metals, count))
        frame["Yield (%)"] += frame.Metal.map({"Cu": 0, "Ni": 20, "Pd": 45, "Fe": 5})
        return frame

    own = runs(12, 3, ["Ni", "Cu"])
    asked = pd.DataFrame({"Heat (°C)": 80, "Time (h)": 1.0, "Metal": ["Pd", "Fe"]})
    project = project_of(pd.concat([own, asked]), "Yield")
    project = with_earlier(project, runs(48, 4, ["Fe", "Cu", "Pd", "Ni"]))
    np.testing.assert_allclose(StudyCache().study(project).answers.value, [85, 45], atol=8)


@pytest.mark.parametrize("every_share", [False, True])
def test_borrowed_rows_are_marked_and_the_shares_add_up(study, old, every_share):
    _, _, *lines = NeighbourTable(study.explain(0), every_share).rows()
    borrowed = [line for line in lines if line[0].startswith("†")]
    assert lines.index(borrowed[0]) == 1  # just under the nearest run
    assert borrowed
    for name, value, *_ in borrowed:
        assert "old.csv" in name
        assert float(value) == old["Yield (%)"][int(name.split()[1]) - 1]
    shares = [float(line[2].rstrip("%").replace("−", "-")) for line in lines]
    assert sum(shares[:-1] if every_share else shares) == pytest.approx(100, abs=1)


@pytest.mark.slow
def test_a_typed_result_does_not_fit_the_earlier_campaign_again(new, old):
    cache, project = StudyCache(), with_earlier(new, old)
    before = cache.study(project).model.target.loans[0].lender
    after = cache.study(with_cell(project, "Yield", 0, 30.0)).model.target.loans[0].lender
    assert after is before


def planned(old, rules=()):
    return with_earlier(described_campaign(FACTORS, rules, ["Yield (%)"]), old)


@pytest.fixture(scope="module")
def store():
    return Store()


def test_the_first_batch_starts_at_the_earlier_best_and_spreads(old, store):
    project = planned(old)
    assert plans_from_related(project)
    x = first_advice(store, project, 5).answer().batch.x
    assert surface(*x[0]) > 0.95 and surface(*x[:4].T).min() > 0.55
    assert surface(*x[4]) < 0.35  # the contrast
    assert np.ptp(x[:4, 0]) > 10 and np.ptp(x[:4, 1]) > 0.8
    lowest = set_goals(project, {project.shown: Goal("min")})
    assert surface(*first_advice(store, lowest, 4).answer().batch.x.T).max() < 0.15


@settings(max_examples=6, deadline=None, derandomize=True)
@given(limit=st.integers(40, 110), count=st.integers(1, 8))
def test_first_batches_keep_to_the_rules_and_repeat_nothing(old, store, limit, count):
    project = planned(old, [f"Heat + 10 * Time <= {limit}"])
    for _ in range(2):
        project = add_first_batch(project, first_advice(store, project, count).answer().batch)
    heat, time = (project.table.columns[project.table.index(n)].values for n in ("Heat", "Time"))
    assert (heat + 10 * time <= limit + 1e-9).all() and (heat % 1 == 0).all()
    assert len(set(zip(heat, time, strict=True))) == 2 * count


def test_levels_are_matched_to_those_of_a_plan_with_no_rows_yet(old):
    earlier = old.assign(Solvent=["WATER", "Ethanol"] * 20)
    earlier["Yield (%)"] += 5 * (earlier.Solvent == "WATER")
    plan = described_campaign([*FACTORS, "Solvent=ethanol,water"], [], ["Yield (%)"])
    advice = first_advice(Store(), with_earlier(plan, earlier), 1).answer()
    assert advice.table[1][2] == "water"


def test_a_hard_factor_has_one_value_in_the_first_batch(old, store):
    project = planned(old)
    project = set_hard(project, [project.features[0].id])
    x = first_advice(store, project, 4).answer().batch.x
    assert len(set(x[:, 0])) == 1 and len(set(x[:, 1])) == 4


def test_it_plans_until_the_results_make_a_model(old):
    own = campaign(4, 5)
    assert plans_from_related(with_earlier(project_of(own[:2], "Yield"), old))
    assert plans_from_related(
        with_earlier(project_of(own.assign(**{"Yield (%)": 0}), "Yield"), old)
    )
    assert not plans_from_related(with_earlier(project_of(own, "Yield"), old))


def test_the_first_batch_may_be_picked_from_blank_rows(old, store):
    listed = campaign(30, 6)
    best = surface(listed["Heat (°C)"], listed["Time (h)"]).to_numpy()
    project = with_earlier(project_of(listed.assign(**{"Yield (%)": None}), "Yield"), old)
    assert best[first_advice(store, project, 3).answer().rows[0]] > 0.9 * best.max()


@pytest.mark.slow
def test_from_a_first_batch_to_a_verdict_by_command(old, tmp_path, capsys, monkeypatch):
    def run(*arguments):
        assert main([*arguments, "--json"], print) == 0
        return json.loads(capsys.readouterr().out)

    monkeypatch.chdir(tmp_path)
    old.rename(columns={"Heat (°C)": "Oven (°C)"}).to_csv("old.csv", index=False)
    factors = [word for factor in FACTORS for word in ("--factor", factor)]
    related = ["--related", "old.csv", "--match", "Oven=Heat"]
    found = run("design", *factors, "--result", "Yield", *related, "--save", "p.ridgelab")
    assert surface(*found["runs"][0]["settings"].values()) > 0.95
    (tmp_path / "old.csv").rename("kept.csv")
    (more,) = run("suggest", "p.ridgelab")["suggestions"]
    assert set(more) == {"settings", "row", "reason"}
    assert run("fit", "p.ridgelab")["rmse"] is None
    campaign(8, 2).to_csv("new.csv", index=False)
    related[1] = "kept.csv"
    found = run("fit", "new.csv", "--target", "Yield", *related, "--save", "q.ridgelab")
    assert found["rows"] == 8 and found["related"][0]["correlation"] > 0.9
    borrowed = run("explain", "q.ridgelab", "--row", "1")["borrowed"]
    assert sum(row["influence"] for row in borrowed) == pytest.approx(0, abs=1e-6)
    assert run("fit", "q.ridgelab", "--drop-related", "kept.csv")["related"] == []


def hardness_and_life():
    """Both results share a scatter that the settings do not explain."""
    frame = campaign(50, 7).rename(columns={"Yield (%)": "Hardness"})
    frame["Hardness"] += np.random.default_rng(0).normal(0, 5, 50).round(1)
    life = (200 + 10 * frame.Hardness + np.random.default_rng(1).normal(0, 3, 50)).round()
    return frame, life


@pytest.fixture(scope="module")
def slow_and_quick():
    frame, life = hardness_and_life()
    project = project_of(frame.assign(Life=life[:12]), "Life")
    return set_role(project, [2], "result"), life.to_numpy()


@pytest.mark.slow
def test_a_row_with_its_quick_result_is_predicted_from_it(slow_and_quick):
    project, life = slow_and_quick
    study = StudyCache().study(project)
    assert "Hardness (50 rows)" in study.borrowing
    blind = study.model.predict(study.asked_x)
    assert np.std(study.answers.value - life[12:]) < 0.5 * np.std(blind - life[12:])
    why = study.explain(12)
    assert why.headline == study.answers.text(0, study.data.target)
    *_, last = (steps := waterfall(why, why.neighbours[0])).steps
    assert "its Hardness of" in last.text and "its Hardness of" in why.notes[0]
    np.testing.assert_allclose(steps.levels[-2:], [blind[0], study.answers.value[0]])


@pytest.mark.slow
def test_levels_that_only_the_quick_result_tried_are_told_apart():
    frame = campaign(48, 4, scale=30).assign(Metal=["Ni", "Cu"] * 6 + ["Fe", "Pd", "Ni", "Cu"] * 9)
    frame["Yield (%)"] += frame.Metal.map({"Cu": 0, "Ni": 20, "Pd": 45, "Fe": 5})
    asked = pd.DataFrame({"Heat (°C)": 80, "Time (h)": 1.0, "Metal": ["Pd", "Fe"]})
    frame["Life"] = 2 * frame["Yield (%)"][:12] + np.arange(12) % 3
    study = StudyCache().study(
        set_role(project_of(pd.concat([frame, asked]), "Life"), [2], "result")
    )
    np.testing.assert_allclose(study.answers.value[-2:], [170, 90], atol=16)


def test_a_failed_run_keeps_its_level_among_those_that_only_the_quick_result_tried():
    frame = campaign(48, 4).assign(Metal=["Ni", "Cu"] * 6 + ["Pd", "Fe", "Ni", "Cu"] * 9)
    frame["Life"] = [*range(12), "failed", *[""] * 35]
    data = borrowing_dataset(set_role(project_of(frame, "Life"), [2], "result"))
    (failed,) = data.samples.failed
    assert data.features[-1].label(failed[-1]) == "Pd"


def blends(count):
    """Pairs of molecules with a result, and the same listed the other way round."""
    random = np.random.default_rng(0)
    sizes = np.array([random.choice(np.arange(2, 9), 2, replace=False) for _ in range(count)])
    share = random.integers(1, 8, count) / 8
    first, second = (["C" * size + "O" for size in column] for column in sizes.T)
    y = (share * sizes[:, 0] + (1 - share) * sizes[:, 1] + random.normal(0, 0.1, count)).round(3)
    names = ["SMILES 1", "Fraction 1", "SMILES 2", "Fraction 2", "y"]
    orders = ([first, share, second, 1 - share, y], [second, 1 - share, first, share, y])
    return [pd.DataFrame(dict(zip(names, order, strict=True))) for order in orders]


def as_mixtures(frame):
    return set_mixture(project_of(frame), {"SMILES 1": "Fraction 1", "SMILES 2": "Fraction 2"})


def test_our_own_mixtures_are_not_lent_back_in_another_order():
    ours, swapped = blends(24)
    (source,) = borrowing_dataset(with_earlier(as_mixtures(ours[:10]), swapped)).samples.related
    assert source.rows.tolist() == list(range(10, 24))


def test_a_held_out_mixture_takes_its_quick_result_in_any_order():
    ours, swapped = blends(24)
    frame = pd.concat([ours[:10], swapped.rename(columns={"y": "quick"})], ignore_index=True)
    samples = borrowing_dataset(set_role(as_mixtures(frame), [5], "result")).samples
    kept = samples.take(np.arange(3, 10)).related[0]
    assert not {0, 1, 2} & set(kept.rows) and set(range(3, 10)) <= set(kept.rows)


@pytest.mark.slow
def test_a_change_to_the_quick_result_is_noticed(slow_and_quick):
    project, cache = slow_and_quick[0], StudyCache()
    before, after = cache.study(project), cache.study(with_cell(project, "Hardness", 30, 55.5))
    assert before.key != after.key and before.searched != after.searched


def test_a_result_borrows_no_withheld_row_and_nothing_if_told_not_to(slow_and_quick):
    project = rows.exclude_rows(slow_and_quick[0], frozenset({20}))
    (lender,) = borrowing_dataset(replace(project, sealed=frozenset({0, 30}))).lenders
    assert set(range(1, 51)) - set(lender.row_numbers) == {1, 21, 31}
    assert not borrowing_dataset(project.with_response(borrows=False)).lenders
    assert not borrowing_dataset(project.showing(lender.result.id)).lenders


def test_a_held_out_day_takes_its_quick_results_with_it():
    frame = campaign(48, 8).assign(Day=np.arange(48) % 6)
    project = project_of(frame.assign(Life=3 * frame["Yield (%)"][:18] + np.arange(18)), "Life")
    project = set_role(set_role(project, [2], "result"), [3], "group")
    samples = borrowing_dataset(project).samples
    kept = samples.take(np.arange(18) % 6 != 2).related[0]
    assert set(frame.Day[kept.rows]) == {0, 1, 3, 4, 5}
