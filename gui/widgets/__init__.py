"""Small widgets and layouts."""

from gui.widgets.folding import Corner
from gui.widgets.inputs import Choice, NumberField, action, button, counter, user_decimal
from gui.widgets.layout import Card, Part, across, boxed, down, scrolling
from gui.widgets.sheet import Beside, Sheet
from gui.widgets.text import Lines, Name, Text, caption, tip, within

__all__ = [
    "Beside",
    "Card",
    "Choice",
    "Corner",
    "Lines",
    "Name",
    "NumberField",
    "Part",
    "Sheet",
    "Text",
    "across",
    "action",
    "boxed",
    "button",
    "caption",
    "counter",
    "down",
    "scrolling",
    "tip",
    "user_decimal",
    "within",
]
