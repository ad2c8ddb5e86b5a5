"""Of the settings that match a target curve, the best is the one that the runs bear out."""

import numpy as np
import pandas as pd
import pytest

from tests.release import HOURS, release


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("tried", [0.1, 0.9])
def test_the_best_match_lies_among_the_runs(run, tried):
    """Only the sum of two factors matters, and most runs share it out in one way."""
    random = np.random.default_rng(0)
    share = np.append(tried + random.uniform(-0.08, 0.08, 12), [1 - tried] * 2)
    total = np.append(np.linspace(0.1, 1, 12), [0.1, 1])
    readings = release(np.column_stack([total, np.full(14, 0.3)]), HOURS)
    readings += random.normal(0, 2, (14, 1))
    frame = pd.DataFrame(readings.round(1), columns=[f"Release {at:g} h" for at in HOURS])
    frame.insert(0, "Wax", (total * share).round(3))
    frame.insert(1, "Resin", (total * (1 - share)).round(3))
    frame.to_csv("runs.csv", index=False)
    run("fit runs.csv --target Release --folds 2 --save p.ridgelab")
    wanted = release([[0.55, 0.3]], [4])[0, 0]
    wax, resin = run(f'recipe p.ridgelab --goal "Release = {wanted:.0f} at 4"')["settings"].values()
    assert wax + resin == pytest.approx(0.55, abs=0.08)
    assert wax / (wax + resin) == pytest.approx(tried, abs=0.2)
