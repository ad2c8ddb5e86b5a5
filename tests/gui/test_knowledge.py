import pytest

from gui.dialogs.knowledge import sections_for
from gui.dialogs.knowledge.direction import DirectionPage
from gui.dialogs.knowledge.estimate import EstimatePage
from gui.dialogs.knowledge.noise import NoisePage
from tests.support import codes, project_of, smooth, two_classes


@pytest.mark.slow
def test_a_false_statement_is_made_warned_of_and_withdrawn(user):
    user.open(smooth(14).assign(y=lambda frame: frame.y + 2 * frame.a)[["a", "y"]])

    def say(form):
        user.choose(next(iter(form.turn_to(DirectionPage).choices.values())), "Only falls")

    user.in_dialog(lambda: user.click(user.window.menus.knowledge), say)
    assert "direction-contradicted" in codes(user.study)
    assert "only falls with a" in user.space.verdict.warning.text()
    user.click(user.space.verdict.fix)
    assert not user.project.response.falls


def test_one_column_cannot_be_both_the_estimate_and_the_noise(user):
    user.open(smooth(12))

    def say(form):
        for kind in (NoisePage, EstimatePage):
            user.choose(form.turn_to(kind).column, "c")

    before = user.project
    assert "two roles" in user.in_dialog(lambda: user.menu("Tell it what"), say)
    assert user.project is before


def test_a_formula_does_not_quietly_override_the_column_just_chosen(user):
    user.open(smooth(12))

    def say(form):
        section = form.turn_to(EstimatePage)
        user.choose(section.column, "c")
        section.formula.setText("2 * a")

    assert "either" in user.in_dialog(lambda: user.menu("Tell it what"), say)
    assert user.project.response.baseline is None


def test_there_is_nothing_to_say_of_classes():
    assert sections_for(project_of(two_classes())) == []
