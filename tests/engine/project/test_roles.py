"""Other results are told from inputs by evidence, where it is there and only there."""

import numpy as np
import pandas as pd
import pytest

from engine.edits.cells import set_cells
from engine.edits.roles import set_role
from engine.examples import EXAMPLES
from engine.storage.project_file import load_project, save_project
from tests.support import project_of

SET = ["A", "B", "C"]


def even(random, rows=50):
    return pd.DataFrame(random.uniform(1, 2, (rows, 3)).round(3), columns=SET)


def planned(random, rows=30):
    return pd.DataFrame({name: random.permutation(np.resize([1, 1.5, 2], rows)) for name in SET})


def reading(random, of, scatter=0.1):
    return (of + random.normal(0, scatter, len(of))).round(3)


def spectra(random, rows=40):
    amounts, axis = random.normal(10, 1, (rows, 2)).round(2), np.arange(900, 1200, 10)
    bands = np.exp(-(((axis - np.array([[950], [1100]])) / 40) ** 2))
    channels = amounts @ bands + random.normal(0, 0.02, (rows, len(axis)))
    return pd.DataFrame(channels.round(4), columns=[f"{nm} nm" for nm in axis]), amounts.T


def product(random):
    x = even(random)
    u, v, w = (
        reading(random, x.A, 0.3),
        reading(random, x.B, 0.3),
        random.normal(5, 0.5, 50).round(2),
    )
    frame = x.assign(u=u, v=v, w=w, y=(u * v * w / 100).round(4))
    frame.loc[7, "y"] *= 10
    return frame


def sum_of_parts(random):
    x = planned(random)
    u, v = reading(random, x.A), reading(random, 2 * x.B)
    return x.assign(u=u, v=v, y=100 - u - v)


def turnover(random):
    x = even(random, 80).assign(load=random.uniform(0.5, 2.5, 80).round(3))
    y = reading(random, x.A**4 * x.B)
    return x.assign(y=y, u=(y / x.load).round(3))


def product_of_even_readings(random):
    x = even(random, 80)
    u, v, w = reading(random, x.A), reading(random, x.B), random.uniform(1, 2, 80).round(3)
    return x.assign(u=u, v=v, w=w, y=(u * v * w).round(4))


def after_the_target(random):
    x = even(random)
    return x.assign(y=reading(random, x.A), u=reading(random, x.B * x.C))


def before_the_target(random):
    x = planned(random)
    return x.assign(u=reading(random, x.B - x.C), y=reading(random, x.A))


def blank_with_the_target(random):
    x = pd.DataFrame(random.normal(size=(40, 3)).round(3), columns=SET)
    frame = x.assign(u=random.normal(size=40).round(3), y=reading(random, x.A))
    frame.loc[35:, ["u", "y"]] = np.nan
    return frame


def censored(random):
    x = even(random)
    u = reading(random, x.A**3 * x.B, 0.5)
    return x.assign(u=np.where(u < 2.5, "<2.5", u.astype(str)), y=reading(random, x.A))


def beside_a_spectrum(random):
    channels, (u, y) = spectra(random)
    return channels.assign(u=u, y=y)


def across_a_spectrum(random):
    channels, (u, y) = spectra(random)
    return pd.concat([pd.DataFrame({"u": u}), channels.assign(y=y)], axis=1)


def exact_law(random):
    x = even(random)
    return x.assign(y=(x.B / x.C).round(4))


def law_of_planned_factors(random):
    x = planned(random).assign(u=np.arange(30) % 4 * 5, v=np.arange(30) % 5)
    return x.assign(y=reading(random, x.u + x.v))


def correlated_inputs(random):
    x = pd.DataFrame(random.normal(size=(60, 5)) + random.normal(size=(60, 1))).round(3)
    return x.add_prefix("x").assign(y=x.sum(axis=1))


def target_first(random):
    return correlated_inputs(random).iloc[:, ::-1]


def covariate(random):
    x = planned(random).assign(u=random.normal(50, 9, 30).round(1))
    return x.assign(y=reading(random, x.A + x.u / 20))


def derived_input(random):
    x = planned(random, 27).assign(A=lambda f: f.A + np.arange(27) % 4 / 7)
    return x.assign(u=x.A * x.B / x.C, y=reading(random, x.A))


def censored_input(random):
    x = even(random)
    return x.assign(C=np.where(x.C < 1.1, "<1.1", x.C.astype(str)), y=reading(random, x.C))


def mixture(random):
    x = pd.DataFrame(random.dirichlet(np.ones(4), 40).round(3)).add_prefix("part ")
    return x.assign(y=reading(random, x["part 3"]))


def named_like_a_result(random):
    x = even(random).rename(columns={"C": "Product size"})
    return x.assign(y=reading(random, x.A))


def factors_beside_a_spectrum(random):
    channels, (_, y) = spectra(random)
    return channels.assign(Temp=random.normal(25, 2, 40).round(2), Cell=[1, 2] * 20, y=y)


def taken(project):
    return {column.name for column in project.columns_as("result")}


def agreeing(table, expected):
    tables = (table(np.random.default_rng(seed)) for seed in range(10))
    return sum(taken(project_of(frame)) == set(expected) for frame in tables)


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize(
    ("table", "results"),
    [
        (product, "uvw"),
        (sum_of_parts, "uv"),
        (turnover, "u"),
        (product_of_even_readings, "uvw"),
        (after_the_target, "u"),
        (before_the_target, "u"),
        (blank_with_the_target, "u"),
        (censored, "u"),
        (beside_a_spectrum, "u"),
        (across_a_spectrum, "u"),
    ],
)
def test_other_results_are_found_with_no_help_from_their_names(table, results):
    assert agreeing(table, results) >= 9


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize(
    "table",
    [
        exact_law,
        law_of_planned_factors,
        correlated_inputs,
        target_first,
        covariate,
        derived_input,
        censored_input,
        mixture,
        named_like_a_result,
        factors_beside_a_spectrum,
    ],
)
def test_real_inputs_stay(table):
    assert agreeing(table, "") == 10


@pytest.mark.parametrize("name", ["animals", "fish", "synthesis", "diabetes", "maintenance"])
def test_the_examples_keep_their_inputs(name):
    assert not taken(EXAMPLES[name].project())


def test_rows_that_are_half_typed_change_no_role():
    project = project_of(correlated_inputs(np.random.default_rng(0)))
    for column in range(4):
        project = set_cells(project, range(60, 65), {column: ["0.5"] * 5})
    assert not taken(project)


def test_a_guess_and_its_correction_survive_edits_and_saving(tmp_path):
    project = project_of(product(np.random.default_rng(0)))
    project = set_role(project, [3], "feature")
    project = set_cells(project, range(25), {6: ["1"] * 25})
    save_project(path := tmp_path / "p.ridgelab", project)
    assert taken(load_project(path)[0]) == {"v", "w"}


def test_a_column_that_counts_repeats_is_no_feature():
    frame = pd.concat(
        [even(np.random.default_rng(0), 8).assign(Rep=n, Repeats=n**2) for n in (1, 2, 3)]
    )
    project = project_of(frame.assign(y=frame.A + np.arange(24) % 5 / 9))
    assert [column.name for column in project.features] == [*SET, "Repeats"]


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("Viscosity index", range(60, 200, 7), "feature"),
        ("Melt_Index", range(200, 60, -7), "feature"),
        ("Frame index", range(101, 121), "label"),
        ("Sample index", range(60, 200, 7), "label"),
        ("Run order", [*range(2, 21, 2), *range(1, 21, 2)], "label"),
        ("index", range(60, 200, 7), "label"),
    ],
)
def test_an_index_is_a_row_number_only_if_it_counts_rows(name, values, role):
    frame = even(np.random.default_rng(0), 20).rename(columns={"C": "y"}).assign(**{name: values})
    assert project_of(frame).table.columns[-1].role == role
