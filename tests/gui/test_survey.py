"""Spectra in the window before a result is picked."""

from tests.curves import mixtures, peak


def with_an_odd_one():
    frame = mixtures(30, scatter=0.0)
    frame.iloc[7, :-1] += 0.05 * peak(1080)
    return frame


def test_an_odd_spectrum_is_named_and_a_click_selects_its_row(user):
    user.open(with_an_odd_one().drop(columns="y"), target=None)
    survey = user.pane("overview").survey
    user.choose(survey.count, "3")
    assert "Beyond a limit: row 8" in survey.statement.text()
    user.click(
        survey.distances.viewport(), user.pixel(survey.distances, *survey.distances.points[7])
    )
    assert user.selection.row_ids == {7}
    user.document.decide("Exclude", excluded=frozenset({7}))
    user.rest()
    assert "row 8" not in survey.statement.text()
    assert len(survey.scores.points) == 29


def test_the_components_the_colours_and_the_pre_processing_are_chosen(user):
    user.open(mixtures(30), target=None)
    survey = user.pane("overview").survey
    user.choose(survey.across, "PC 2")
    user.choose(survey.up, "PC 3")
    assert survey.scores.across.shown.title.startswith("PC 2")
    assert survey.scores.up.shown.title.startswith("PC 3")
    user.choose(survey.colour, "y")
    assert survey.scores.bands.scale.title == "y"
    before = survey.scores.points.copy()
    user.choose(survey.steps, "SNV")
    user.rest()
    assert (survey.scores.points != before).all()
    assert not user.document.history.canUndo()
    user.open(mixtures(30)[["1000", "y"]], target=None)
    assert not user.pane("overview").survey.isVisible()


def test_the_components_can_be_reached_once_a_result_is_picked(user):
    user.open(mixtures(14))
    pane = user.pane("spectra")
    user.click(pane.as_survey)
    user.rest()
    assert pane.survey.scores.isVisible()
    assert not pane.effects.isVisible()
    assert pane.survey.scores.bands.scale.title == "y"
    user.click(pane.as_model)
    user.rest()
    assert pane.effects.isVisible()
    assert user.space.why.isVisible()
    assert not pane.survey.isVisible()
