"""Parts that add up to a total are found through mistyped rows, and not where there are none."""

import itertools

import numpy as np
import pandas as pd
import pytest

from engine.dataset.totals import find_totals
from engine.study.study_cache import StudyCache
from tests.domains import seen
from tests.support import project_of


def blend(random, rows, count, total=100):
    return random.multinomial(total, random.dirichlet([2] * count, rows)).astype(float)


def found(x):
    return [(total.parts.tolist(), total.value) for total in find_totals(x)]


SLIPS = {
    "the same excess": lambda random, cell: cell + 9,
    "a slipped decimal": lambda random, cell: 10 * cell + 20,
    "anything": lambda random, cell: cell + random.uniform(2, 60),
    "a forgotten part": lambda random, cell: 0.0,
}


@pytest.mark.parametrize("slip", SLIPS)
@pytest.mark.parametrize(
    ("rows", "count", "wrong"), [(16, 3, 2), (40, 3, 5), (40, 5, 8), (900, 4, 90)]
)
def test_mistyped_rows_do_not_move_the_total(slip, rows, count, wrong):
    for seed in range(10):
        random = np.random.default_rng(seed)
        parts = blend(random, rows, count)
        for row in random.choice(rows, wrong, replace=False):
            column = random.integers(count) if seed % 2 else 0
            parts[row, column] = SLIPS[slip](random, parts[row, column])
        others = [random.uniform(20, 80, rows), random.normal(1000, 1, rows)]
        assert found(np.column_stack([parts, *others])) == [(list(range(count)), 100)], seed


def test_two_mixtures_are_told_apart_and_a_rare_part_is_counted():
    random = np.random.default_rng(0)
    first, second = blend(random, 50, 3), blend(random, 50, 2)
    rare = np.where(np.arange(50) < 6, 5.0, 0.0)
    first[:6] = blend(random, 6, 3, total=95)
    first[10:13, 0] += 9
    assert found(np.column_stack([first, rare, second])) == [([0, 1, 2, 3], 100), ([4, 5], 100)]


def test_rounded_parts_and_odd_totals_keep_their_total():
    shares = np.random.default_rng(0).dirichlet([2] * 4, 30)
    assert found((100 * shares).round()) == [([0, 1, 2, 3], 100)]
    assert found(86.5 * shares) == [([0, 1, 2, 3], 86.5)]


def test_unknown_cells_do_not_hide_a_total():
    parts = blend(np.random.default_rng(0), 40, 3)
    parts[:16, 1] = np.nan
    assert found(parts) == [([0, 1, 2], 100)]


def test_no_total_is_found_where_there_is_none():
    for seed, rows in itertools.product(range(20), [6, 12, 40]):
        random = np.random.default_rng([seed, rows])
        one_at_a_time = np.tile([50.0, 30, 20], (rows, 1))
        one_at_a_time[np.arange(3), np.arange(3)] *= 1.5
        two_batch_sizes = blend(random, rows, 3) * np.resize([1, 2], rows)[:, None]
        tables = {
            "levels": random.choice([0, 1, 2], (rows, 4)).astype(float),
            "unlisted balance": blend(random, rows, 4)[:, :3],
            "one large and steady": random.normal([1000, 3], 1, (rows, 2)).clip(0),
            "one at a time": one_at_a_time,
            "two batch sizes": two_batch_sizes,
        }
        assert not [name for name, x in tables.items() if found(x)], (seed, rows)


@pytest.mark.slow
def test_runs_total_100_and_a_finding_names_the_rows_that_do_not():
    random = np.random.default_rng(3)
    parts = blend(random, 40, 3)
    y = parts @ [0.2, 0.9, 0.6] + random.normal(0, 1, 40)
    frame = pd.DataFrame(parts, columns=["Resin (%)", "Filler (%)", "Solvent (%)"])
    assert "broken-rule" not in [
        f.code for f in StudyCache().study(project_of(frame.assign(y=y))).findings
    ]
    wrong = [1, 4, 7, 12, 19, 22, 30, 33, 38]
    frame.iloc[wrong, 0] += 9
    region = seen(dict(frame.items()))
    assert np.allclose(region.sample(50, random).sum(axis=1), 100)
    study = StudyCache().study(project_of(frame.assign(y=y)))
    (finding,) = [f for f in study.findings if f.code == "broken-rule"]
    assert finding.row_ids == tuple(study.project.table.row_ids[wrong])
    assert all(f"row {row + 1} totals 109" in finding.message for row in wrong)
