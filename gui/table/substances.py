"""What a column of molecules adds to its menu, and what a structure's cell says of itself."""

from functools import partial

from PySide6.QtWidgets import QMenu

from engine.chemistry import molecules
from engine.chemistry.routes import composition_text
from engine.edits.substances import mix_columns, set_mixture, set_taken_as
from engine.project import substances
from engine.table.table import Column
from gui.state.document import Document
from gui.widgets import action


def add_molecule_actions(menu: QMenu, document: Document, indices: list[int]) -> None:
    project = document.project
    held = substances.molecule_columns(project.table)
    own = [index for index in indices if project.table.columns[index] in held]
    if not own:
        return
    column = project.table.columns[own[0]]
    is_drawn = not substances.is_as_parent(column)
    text = "Model the parents" if is_drawn else "Model them as drawn"
    change = partial(set_taken_as, indices=own, taken_as="parent" if is_drawn else "drawn")
    item = action(menu, "Counter-ions and tautomers count", partial(document.edit, text, change))
    item.setCheckable(True)
    item.setChecked(is_drawn)
    if len(held) > 1:
        is_part = column in substances.mixture_columns(project)[0]
        text = "Keep the parts apart" if is_part else "Mix the parts"
        change = (
            partial(set_mixture, parts={}) if is_part else partial(mix_columns, indices=indices)
        )
        item = action(
            menu, "Parts of a mixture, in any order", partial(document.edit, text, change)
        )
        item.setCheckable(True)
        item.setChecked(is_part)


def about_structure(column: Column, text: str) -> str:
    """For a cell that can be read: the text, and what the model takes it for."""
    if column.form == "formula":
        return f"{text} is read as {composition_text(text)}."
    if substances.is_as_parent(column) and molecules.parent(text) != molecules.identity(text):
        return f"{text} is modelled as its parent, {molecules.parent(text)}"
    return text
