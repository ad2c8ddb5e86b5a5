"""Cautions and captions stand where the figure that needs them is shown."""

import numpy as np

from engine.base import silent
from engine.explanation.interactions import interaction_curves
from gui.arrangement import Area
from gui.plotting.figures.effects import interaction
from gui.report.topics import sections
from tests.gui.driver import pause
from tests.support import smooth, study_of


def test_each_suggestion_is_marked_as_why_judges_it(user):
    frame = smooth(120).query("a + b < 0.3")  # the best corner is untried
    user.open(frame.assign(y=frame.y + 4 * (frame.a + frame.b)))
    pane = user.pane("next")
    user.space.reveal(Area.WHY)
    pause(50)
    marks = []
    for line in range(pane.sheet.rowCount()):
        pane.sheet.selectRow(line)
        user.rest()
        standing = user.space.why.standing.text()
        marks.append(mark := pane.sheet.verticalHeaderItem(line).text())
        assert ("outside" in mark) == standing.startswith("Outside")
        assert ("edge" in mark) == standing.startswith("At the data's edge")
    assert pane.sheet.verticalHeader().isVisible() and not all(map(str.isdigit, marks))


def test_the_band_is_said_to_be_for_a_new_group(user):
    frame = smooth(32)
    user.open(frame.assign(y=frame.y + np.tile([-1, 1], 16), batch=list("pq") * 16))
    assert user.pane("fit").curve.caption == "The band is for a new batch."
    user.open(frame)
    assert not user.pane("fit").curve.caption


def test_a_weak_model_s_finding_says_that_its_errors_are_for_a_measured_group():
    frame = smooth(24, noise=20).assign(batch=list("pq") * 12)
    study = study_of(frame, roles={"group": "batch"}, folds=2)
    (finding,) = (one for one in study.findings if one.code == "no-skill")
    assert finding.message.endswith("Both are for a measured batch.")


def test_an_interaction_plot_names_the_level_that_it_leaves_out(plot):
    study = study_of(smooth(40).assign(ligand=(list("pqrstu") * 7)[:38] + ["v"] * 2), folds=2)
    columns = [study.data.column_named(name) for name in ("a", "ligand")]
    interaction(plot, study.data, interaction_curves(study.profiler, study.validation, columns))
    assert [key.label for key in plot.keys] == list("pqrstu")
    assert plot.caption.endswith("Left out: v.")


def test_the_report_names_the_best_setting_and_captions_the_simple_models():
    found = sections([study_of(smooth(16), folds=2)], {"compare", "next"}, silent)
    assert [one.title for one in found if one.plain] == ["The linear equation", "The small tree"]
    (runs,) = (one for one in found if one.title == "Next experiments")
    assert any(said.startswith("Best setting now: a ") for said in runs.paragraphs)
