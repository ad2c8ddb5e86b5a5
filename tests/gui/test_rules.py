"""Rules are mended, edited and accepted in the window, and deleting a column says what goes."""

import numpy as np
import pytest

from engine.edits.campaign import add_rule
from gui.dialogs import ask
from gui.dialogs.columns import confirm_deletion
from gui.dialogs.planning.builders import Typed
from gui.dialogs.planning.ticks import Ticks
from gui.dialogs.remedies import remedy
from tests.curves import mixtures
from tests.engine.test_unusable_rules import (
    HOT,
    METAL,
    TEMP,
    TIME,
    frame,
    respelled,
    with_factor,
    without_column,
)
from tests.gui.test_campaign import add_rule as build_rule
from tests.gui.test_campaign import tick

PAIRING = "Each Metal only with the Solvent that it was run with"


def paired():
    table = frame()
    table.insert(3, "Solvent", table.Metal.map({"Pd": "THF", "Ni": "DMF", "Fe": "THF"}))
    return table


def in_rules(user, fill):
    return user.in_dialog(lambda: user.menu("Factors and rules"), fill)


def retype(user, form, old, new):
    def fill(dialog):
        field = dialog.findChild(Typed).formula
        assert field.text() == old
        field.setText(new)

    return user.in_dialog(lambda: user.click(form.rules.buttons[old, "Edit…"]), fill)


def finding(user, code):
    return next((one for one in user.study.findings if one.code == code), None)


@pytest.mark.slow
def test_a_finding_leads_to_the_rule_whose_level_was_respelled(user):
    old = HOT.replace("Fe", '"Fe"')

    def mend(form):
        assert "No run is advised" in form.problem.text()
        assert "is one of Iron, Ni and Pd" in retype(user, form, old, old)
        assert not retype(user, form, old, old.replace("Fe", "Iron"))

    user.open(frame())
    user.document.edit("Respell", lambda project: respelled(add_rule(project, HOT)))
    found = finding(user, "unusable-rule")
    assert not user.in_dialog(lambda: remedy(user.window, user.document, found, found.fix), mend)
    assert [rule.text for rule in user.study.region.rules] == [old.replace("Fe", "Iron")]
    assert not finding(user, "unusable-rule")


@pytest.mark.slow
def test_a_list_of_levels_is_mended_in_its_own_row(user):
    def mend(form):
        editor = form.factor_rows["Metal"].editor
        assert editor.factor.levels == ("Pd",)
        user.in_dialog(lambda: user.click(editor), lambda d: tick(user, d.findChild(Ticks), 0))
        assert not form.rules.buttons

    user.open(frame())
    user.document.edit("Respell", lambda p: respelled(with_factor(p, METAL, levels=("Pd", "Fe"))))
    assert not in_rules(user, mend)
    assert user.project.domain.factors[0].levels == ("Iron", "Pd")
    assert not user.study.region.unusable_rule


@pytest.mark.slow
def test_an_unusable_list_is_removed_and_a_stranded_range_rewritten(user):
    def mend(form):
        user.click(form.rules.buttons['Metal in ("Pd", "Fe")', "Remove"])
        assert not retype(user, form, "2 <= Time <= 5", "Temp <= 70")

    def spoil(project):
        project = with_factor(with_factor(project, METAL, levels=("Pd", "Fe")), TIME, low=2, high=5)
        return without_column(respelled(project), TIME)

    user.open(frame())
    user.document.edit("Spoil", spoil)
    assert not in_rules(user, mend)
    assert user.project.domain.factors == ()
    assert user.study.region.rules_text == "Rule in force: “Temp <= 70”."


@pytest.mark.slow_after_first_case
@pytest.mark.parametrize("where", ["dialog", "finding"])
@pytest.mark.parametrize(("answer", "in_force"), [("Keep to it", 1), ("Not a rule", 0)])
def test_an_offered_rule_is_answered_once(user, where, answer, in_force):
    user.open(paired())
    assert user.study.region.rules == ()
    if where == "dialog":
        assert not in_rules(user, lambda form: user.click(form.rules.buttons[PAIRING, answer]))
    else:
        found = finding(user, "possible-rule")
        remedy(user.window, user.document, found, next(f for f in found.fixes if f.label == answer))
    assert len(user.study.region.rules) == in_force
    assert not finding(user, "possible-rule")


def test_a_table_of_spectra_can_be_given_a_rule(user):
    def fill(form):
        assert not build_rule(user, form, Typed, lambda one: one.formula.setText("Temp <= 70"))

    table = mixtures(12)
    table.insert(0, "Temp", np.resize([40.0, 60, 80], 12))
    user.open(table)
    assert not in_rules(user, fill)
    assert [rule.text for rule in user.study.region.rules] == ["Temp <= 70"]


@pytest.mark.parametrize("answer", ["Delete", "Cancel"])
def test_deleting_a_column_asks_only_if_something_needs_it(user, monkeypatch, answer):
    asked = []
    monkeypatch.setattr(ask, "choose", lambda _, question, __: asked.append(question) or answer)
    user.open(frame())
    project = add_rule(user.project, HOT)
    ids = [column.id for column in project.table.columns]
    assert confirm_deletion(user.window, project, [ids[TIME]])
    assert confirm_deletion(user.window, project, [ids[TEMP]]) == (answer == "Delete")
    (question,) = asked
    assert "Temp > 70" in question
