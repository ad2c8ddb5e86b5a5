"""Asks what a word among the results means, one word at a time."""

from functools import partial

from PySide6.QtWidgets import QGridLayout, QWidget

from engine.base.phrases import shorten
from engine.edits.measurements import set_meaning
from engine.findings.cells import rows_text
from engine.table.cells.words import MEANINGS, UNTIL_ANSWERED, Meaning
from engine.table.worded import Word
from gui.state.document import Document
from gui.widgets import Choice, Text, across, button, down

ANSWERS: dict[Meaning, str] = {
    "failed": "The run failed",
    "lost": "No result",
    "pending": "Still to come",
    "below": "Below detection",
    "above": "Above range",
}
ACROSS = 3  # buttons in a line


class WordQuestion(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self._words = document, dict[tuple[int, str], Word]()
        self.word, self.state = Choice("Word"), Text(tone="muted")
        self.word.chosen.connect(self._show_word)
        self.answers = {
            meaning: button(
                label, partial(self._answer, meaning), f"It means that {MEANINGS[meaning]}."
            )
            for meaning, label in ANSWERS.items()
        }
        buttons = QGridLayout()
        buttons.setSpacing(3)
        for place, answer in enumerate(self.answers.values()):
            answer.setCheckable(True)
            buttons.addWidget(answer, *divmod(place, ACROSS))
        question = across(Text("What is meant by", wrap=False), self.word, grow=[self.word])
        self.setLayout(down(question, buttons, self.state))

    def put(self, words: list[Word]) -> None:
        """Moves on to a word that has no answer yet, if there is one."""
        self._words = {(word.column.id, word.key): word for word in words}
        self.word.offer(
            (f"“{shorten(word.text, 24)}” in {shorten(word.column.name, 24)}", key)
            for key, word in self._words.items()
        )
        self.setVisible(bool(words))
        unclear = [key for key, word in self._words.items() if word.meaning is None]
        if unclear and self.word.value not in unclear:
            self.word.pick(unclear[0])
        if words:
            self._show_word()

    def _show_word(self) -> None:
        word = self._words[self.word.value]
        for meaning, answer in self.answers.items():
            answer.setChecked(meaning == word.meaning)
        lead = "It means that" if word.meaning else "Until you say,"
        meaning_text = MEANINGS[word.meaning or UNTIL_ANSWERED]
        self.state.say(f"In {rows_text(word.rows)}. {lead} {meaning_text}.")

    def _answer(self, meaning: Meaning) -> None:
        word = self._words[self.word.value]
        index = self._document.project.table.index_of_id[word.column.id]
        change = partial(set_meaning, index=index, word=word.text, meaning=meaning)
        self._document.edit("Say what a word means", change)
        if self._words:
            self._show_word()  # a click on the answer already given would untick it
