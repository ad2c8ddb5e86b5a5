"""A plain validation in the window, and the claim that it then offers."""

from tests.support import smooth


def test_the_test_needs_no_limit_and_a_later_claim_says_that_it_came_later(user):
    user.open(smooth(50))
    pane = user.pane("test")
    user.menu("A fifth", pane.aside.menu())
    user.rest()
    assert not pane.loss.isVisible()
    assert not pane.numbers["delta"].isVisible()
    for _ in range(2):
        user.click(pane.run)
        user.rest()
    assert pane.figures.text().startswith("On 10 test rows: RMSEP")
    assert (pane.offer.isVisible(), pane.claim.isVisible()) == (True, False)
    user.enter(pane.numbers["limit"], "5")
    user.rest()
    assert (pane.loss.isVisible(), pane.claim.isVisible()) == (True, False)
    user.click(pane.run)
    assert "at most 26%" in pane.claim.text()
    assert "not fixed in advance" in pane.claim.text()
    assert len(user.project.looks) == 3
