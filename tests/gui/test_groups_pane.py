import numpy as np

from engine.base import silent
from gui.plotting.plot import Plot
from gui.report.topics import USUAL, offered, sections
from tests.support import smooth, study_of

SHIFTS = np.array([-1.5, 0.5, 1.5, -0.5])


def in_batches():
    frame = smooth(32)
    return frame.assign(y=frame.y + np.tile(SHIFTS, 8), batch=list("pqrs") * 8)


def test_the_pane_and_the_report_show_each_batch_s_shift(user):
    user.open(in_batches())
    user.space.panes.refer(next(f for f in user.study.findings if f.code == "group-scatter"))
    pane = user.space.panes.current
    assert pane.against.currentText() == "Each batch"
    assert pane.isVisible() and pane.residuals.across.shown.levels == tuple("pqrs")
    deviations = pane.residuals.points[:, 1].reshape(8, 4).mean(axis=0)
    np.testing.assert_allclose(deviations - deviations.mean(), SHIFTS, atol=0.2)
    found = sections([user.study], USUAL, silent)
    groups = found[[section.title for section in found].index("Errors") + 1]
    assert groups.title == "Groups" and groups.paragraphs == [pane.statement.text()]
    (figure,) = groups.figures
    figure(plot := Plot("In the report"))
    np.testing.assert_allclose(plot.points, pane.residuals.points)


def test_the_report_offers_no_groups_without_shifts_to_show():
    plain = study_of(smooth(16), folds=2)
    for study in (plain, study_of(in_batches(), model="textbook")):
        assert "groups" not in [topic.key for topic in offered([study])]
