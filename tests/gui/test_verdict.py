"""What the window says about a model, beside its error."""

from pathlib import Path

import numpy as np
import pytest

from engine.study.study_cache import StudyCache
from tests.support import project_of, smooth

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.slow
def test_until_the_set_up_is_confirmed_the_verdict_gives_the_error_without_a_doubtful_input(user):
    random = np.random.default_rng(0)
    frame = smooth(30)[["a", "b"]].round(0).assign(purity=random.normal(80, 5, 30).round(3))
    frame["y"] = (frame.a + frame.purity / 2 + random.normal(0, 0.2, 30)).round(2)
    frame.insert(3, "c", np.resize([1.0, 2.0, 5.0], 30))
    user.open(frame)
    without = StudyCache().study(project_of(frame.drop(columns="purity"), folds=3))
    error = without.data.target.size(without.validation.error.value)
    assert f"purity, which may be a result of the run too: without it, it is ±{error}." in (
        user.study.verdict
    )
    user.click(user.space.set_up.confirm)
    assert "purity" not in user.study.verdict


@pytest.mark.slow
def test_it_says_once_that_an_earlier_project_is_tuned_anew(user):
    user.window.files.open(FIXTURES / "version-2.ridgelab")
    user.rest()
    assert user.space.notice.isVisible()
    assert "tuned anew" in user.space.notice.text.text()
    user.paths.append(path := user.folder / "again.ridgelab")
    user.window.files.save_as()
    user.window.files.open(path)
    user.rest()
    assert not user.space.notice.isVisible()
