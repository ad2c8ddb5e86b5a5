"""The Why panel: one prediction, its few real neighbours, and the steps from one of them."""

from collections.abc import Iterator

from PySide6.QtCore import QModelIndex, QSignalBlocker
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from engine.base import Progress
from engine.edits.cells import add_rows
from engine.explanation.waterfall import MOST_STEPS, Waterfall, waterfall
from engine.numerics.inputs.spectrum import Spectrum
from engine.study.arrays import cell_texts
from engine.wording.neighbour_table import NeighbourTable
from engine.wording.tabulation import settings_text
from gui.controls.neighbours import NeighbourSheet
from gui.plotting.figures import waterfall as figure
from gui.plotting.figures.likeness import pictures
from gui.plotting.figures.structures import molecule_inputs
from gui.plotting.plot import Plot
from gui.state.selection import Focus
from gui.state.session import Session
from gui.theme import theme
from gui.widgets import Card, Corner, Lines, Text, across, boxed, button, down, tip

TONES = ("good", "warn", "bad")  # inside the data, at its edge, outside
INVITATION = (
    "Click a row, a dot or a spot on a curve to see the measurements behind its prediction."
)
INTERVAL = "Nine in ten new measurements fall in the range in brackets."
NARROWEST_STEPS, NARROWEST_PICTURE = 270, 375  # pixels
USUAL_LINES, LINES_WITH_PICTURE, MOST_SENTENCE_LINES = 18, 20, 6
WORDS_SHARE = 0.56  # of the width, for the neighbours and the sentence
LINES_LENT = 2  # by the last neighbours to the sentence that explains a picture
LINES_BESIDE_STEPS = 11  # the headings, the axis, both ends and the scatter
MARGIN, SENTENCE_GAP, NO_LIMIT = 4, 3, 2**24 - 1  # pixels
LOW_LINES = 2  # under the heading, for the invitation
FEWEST_LINES, LINES_FOR_STEPS = 7, 12  # between the two, only the neighbours are shown


class WhyPanel(Card):
    """Folded, it is one line with the prediction, and works out nothing more."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._selection = session, session.selection
        self.is_open = True
        self.waterfall: Waterfall | None = None
        self._picked_id = -1  # of the row that the user chose to start from
        self._has_picture = False  # of two spectra, curves or molecules, in place of the steps
        self._head, self._body = self._make_head(), self._make_body()
        self.hold(layout := down(self._head, self._body, grow=[self._body]))
        layout.setSpacing(0)
        layout.setContentsMargins(10, MARGIN, 10, MARGIN)
        self.setStyleSheet("QPushButton { padding: 2px 9px }")
        self._stepper = session.worker()
        self._stepper.produced.connect(self._take)
        self._stepper.failed.connect(lambda: self._take((None, "", 0)))
        self.sheet.selectionModel().selectionChanged.connect(self._pick)
        self.sheet.clicked.connect(self._pick)  # the line on show may be clicked to find its row
        self.sheet.activated.connect(self._go_to)
        self._selection.focused.connect(self._show)
        self._selection.changed.connect(self._unpick)
        session.changed.connect(self._grey_out_if_stale)
        theme().changed.connect(self._redraw)
        self.set_open(False, is_low=True)

    def _make_head(self) -> QWidget:
        self.headline = Text(size=1.12, bold=True, wrap=False)
        self.headline.setContentsMargins(0, 0, 10, 0)
        self.standing = Lines(1)
        self.subject = Lines(1, "muted")  # what the detail says, while that is folded away
        self.subject.setMinimumWidth(0)
        self.add = button(
            "Add as a row", self._add, "Put these settings in the table, with the target blank"
        )
        self.every_share = button(
            "All shares", self._show_shares, "List every row's exact share, and tint them all"
        )
        self.every_share.setCheckable(True)
        self.as_steps = button(
            "Steps", self._redraw, "Show what each difference adds, in place of its picture"
        )
        self.as_steps.setCheckable(True)
        self.as_steps.hide()
        self._tools, self.corner = boxed(across(self.as_steps, self.every_share)), Corner()
        buttons = (self.add, self._tools, self.corner)
        line = across(self.headline, self.standing, self.subject, *buttons, grow=[self.subject])
        line.setStretchFactor(self.standing, 100)  # it may be a warning, so it is served first
        head = boxed(line)
        head.setFixedHeight(self.corner.sizeHint().height())
        return head

    def _make_body(self) -> QWidget:
        self.detail = Lines(1, "muted")
        self.sheet, self.sentence = NeighbourSheet(), Lines(1)
        self.steps = Plot("Steps from a neighbour to the prediction")
        (words := down(self.sheet, self.sentence, grow=[self.sheet])).setSpacing(SENTENCE_GAP)
        words.addStretch(0)
        self._words = boxed(words)
        for part in (self._words, self.steps):
            part.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._both = across(self._words, self.steps)
        (layout := down(self.detail, self._both, grow=[self._both])).setSpacing(0)
        return boxed(layout)

    @property
    def wanted_height(self) -> int:
        """A picture needs the sentence to go with it."""
        lines = LINES_WITH_PICTURE if self._has_picture else USUAL_LINES
        return lines * self.fontMetrics().height() + MARGIN

    def set_open(self, is_open: bool, is_low: bool) -> None:
        """Open but low, it has room only to say what to select."""
        line, folded = self.fontMetrics().height(), self._head.height() + 2 * MARGIN + 2
        if not is_open:
            self.setFixedHeight(folded)
        elif is_low:
            self.setFixedHeight(folded + LOW_LINES * line)
        else:
            self.setMaximumHeight(NO_LIMIT)
            self.setMinimumHeight(FEWEST_LINES * line)
        if is_open != self.is_open:
            self.is_open = is_open
            self._body.setVisible(is_open)
            self._tools.setVisible(is_open)
            self._show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        lines = self.height() / self.fontMetrics().height()
        self.detail.grow_to_fit(2)
        self.steps.setVisible(lines > LINES_FOR_STEPS)
        self._share_room()
        self._step()

    def _grey_out_if_stale(self) -> None:
        for part in (self.headline, self.standing, self.add, self._tools, self._body):
            part.setEnabled(self._session.is_current)

    def _show(self) -> None:
        focus = self._selection.focus
        self.add.setVisible(focus is not None and focus.row_id is None)
        self.every_share.setVisible(focus is not None)
        self.subject.say(_subject(focus) if focus and not self.is_open else "")
        if focus is None:
            self._invite()
            return
        self.headline.say(f"Why {focus.why.headline}?")
        self.headline.setToolTip(tip(INTERVAL if focus.why.chances is None else ""))
        if self.is_open:
            self._show_neighbours(focus)
        self._step()

    def _invite(self) -> None:
        self._stepper.cancel()
        self.headline.say("Why?")
        invitation = self._selection.hint or INVITATION
        self._say_standing("" if self.is_open else invitation, "muted")
        self.detail.say(invitation)
        self.sheet.show_table(None)
        self._draw(None)

    def _show_neighbours(self, focus: Focus) -> None:
        why = focus.why
        has_spectrum = any(isinstance(one, Spectrum) for one in why.data.samples.structured)
        self._has_picture = bool(
            has_spectrum or why.data.samples.has_curves or molecule_inputs(why)
        )
        said = [_subject(focus), *why.notes]
        self.detail.say(" ".join(said[::-1] if focus.row_id is None else said))
        if focus.row_id is not None:  # while a spot is dragged, nothing may move
            self.detail.grow_to_fit(2)
        self.sheet.show_table(table := NeighbourTable(why, focus.has_every_share))
        kept = why.neighbour_with(why.data.position_of_id.get(self._picked_id, -1))
        with QSignalBlocker(self.sheet.selectionModel()):
            line = table.line_of(kept) or table.line_of(why.neighbours[0]) or 1
            self.sheet.selectRow(line)
        self._share_room()

    def _share_room(self) -> None:
        """The neighbours take the width that they need, and leave the rest to the plot."""
        width = self._head.width() - self._both.spacing()
        narrowest = NARROWEST_PICTURE if self._has_picture else NARROWEST_STEPS
        wanted = max(self.sheet.needed_width, round(WORDS_SHARE * width))
        left = max(min(wanted, width - narrowest), width // 2, 1)
        self._both.setStretch(0, left)
        self._both.setStretch(1, max(width - left, 1))
        self._fit_sentence(left)

    def _fit_sentence(self, width: int) -> None:
        """Beside the steps it only repeats them, so there it is shown whole or not at all."""
        rows = self.sheet.needed_height(width)
        self.sheet.setMaximumHeight(rows)
        below = self._body.height() - self.detail.height() - rows - SENTENCE_GAP
        spare = below // self.fontMetrics().height()
        if self._has_picture:
            spare += LINES_LENT
        needed = min(self.sentence.lines_needed(width), MOST_SENTENCE_LINES)
        self.sentence.setVisible(spare >= needed or (self._has_picture and spare > 0))
        self.sentence.hold(max(min(needed, spare), 1))

    def _show_shares(self) -> None:
        self._selection.show_every_share(self.every_share.isChecked())

    def _pick(self) -> None:
        if (focus := self._selection.focus) and (neighbour := self.sheet.picked):
            self._picked_id = int(focus.data.row_ids[neighbour.rows[0]])
            self._selection.revealed.emit(self._picked_id)
            self._step()

    def _unpick(self) -> None:
        """A drag keeps the neighbour that was picked; another row starts from its nearest."""
        if self._selection.spot is None:
            self._picked_id = -1

    def _step(self) -> None:
        """The steps and the standing come later than the list: they may need a model solved."""
        if (focus := self._selection.focus) is None:
            return
        why, most = focus.why, self._most_steps()
        neighbour = self.sheet.picked if self.is_open else None

        def work(_progress: Progress) -> Iterator[tuple[Waterfall | None, str, int]]:
            found = waterfall(why, neighbour, most) if neighbour else None
            if found:
                _ = found.curves  # so that they are worked out here, and not as they are drawn
            yield found, why.applicability_text, why.status

        self._stepper.follow(work)

    def _redraw(self) -> None:
        self._draw(self.waterfall)

    def _most_steps(self) -> int:
        """As many as can be named in the panel's height."""
        lines = 1 + (self.height() - self.detail.height()) // self.fontMetrics().height()
        return min(max(lines - LINES_BESIDE_STEPS, 2), MOST_STEPS)

    def _take(self, result: tuple[Waterfall | None, str, int]) -> None:
        found, standing, status = result
        self._say_standing(standing, TONES[status])
        self._draw(found)

    def _say_standing(self, text: str, tone: str) -> None:
        self.standing.say(text, tone)
        self.standing.setMaximumWidth(self.fontMetrics().horizontalAdvance(text) + 12)

    def _draw(self, found: Waterfall | None) -> None:
        self.waterfall = found
        if found:
            self._plot(found)
        else:
            self.steps.clear()
        said = found.sentence() if found else ""
        self.steps.setAccessibleDescription(said)
        self.sentence.say(said)
        self._share_room()

    def _plot(self, found: Waterfall) -> None:
        drawings = pictures(found, 2, self._most_steps())
        # A single input makes a single step, and its picture says more.
        has_choice = bool(drawings) and len(found.why.data.samples.inputs) > 1
        self.as_steps.setVisible(has_choice)
        if drawings and not (has_choice and self.as_steps.isChecked()):
            drawings[0](self.steps)
        else:
            figure.waterfall(self.steps, found)

    def _go_to(self, index: QModelIndex) -> None:
        table = self.sheet.lines.table
        if table and (neighbour := table.neighbour(index.row())):
            self._selection.select([int(table.why.data.row_ids[neighbour.rows[0]])])

    def _add(self) -> None:
        document, focus = self._session.document, self._selection.focus
        if focus and document.edit(
            "Add a row",
            lambda project: add_rows(project, cell_texts(focus.why.x[None], focus.data.fields)),
        ):
            self._selection.select([int(document.project.table.row_ids[-1])])


def _subject(focus: Focus) -> str:
    why, data = focus.why, focus.data
    if why.row is not None:
        measured = data.result_amount(why.row)
        if why.model.is_doubted[why.row]:
            measured += ", which looks like an accident"
        return f"R{data.name_row(why.row)[1:]} measured {measured}, and was held out for this."
    if focus.row_id is None:
        return f"At {settings_text(data, why.x, most=4)}."
    if (position := data.position_of_id.get(focus.row_id)) is not None:
        if why.validation.is_anchor[position]:
            return f"Row {focus.row_number} is a centre run, which is never held out."
        measured = data.result_amount(position)
        return f"A new run like row {focus.row_number}, which measured {measured}."
    return f"Row {focus.row_number}, which the model has not learned from."
