import pytest
from PySide6.QtCore import QPoint, Qt

from gui.dialogs.manual import Manual


def click_link(qtbot, page, text):
    found = page.document().find(text)
    while not found.charFormat().anchorHref():
        found = page.document().find(text, found)
        assert not found.isNull(), text
    found.setPosition(found.selectionStart() + 1)
    page.setTextCursor(found)
    qtbot.mouseClick(page.viewport(), Qt.LeftButton, pos=page.cursorRect().center())


def top_line(page):
    return page.cursorForPosition(QPoint(30, 10)).block().text()


@pytest.mark.parametrize(
    ("start", "link", "heading"),
    [
        ("merging.md", "Join a file", "Join"),
        ("findings.md", "log scale", "Results that span decades"),
        ("findings.md", "σ and λ", "σ and λ"),
    ],
)
def test_a_link_leads_to_its_heading_and_back_returns(qtbot, start, link, heading):
    qtbot.addWidget(manual := Manual(None))
    manual.resize(880, 400)
    manual.turn_to(start)
    click_link(qtbot, manual.page, link)
    assert top_line(manual.page) == heading

    manual.page.backward()
    assert manual.page.source().fileName() == start
    assert top_line(manual.page) != heading
