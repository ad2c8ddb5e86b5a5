"""A project's journal as JSON, and back. Large blocks of numbers go with the table's."""

from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np

from engine.base import Floats
from engine.project.journal import CellBlock, Journal

MOST_SPELLED = 200  # numbers of one block that are written out in the JSON


def encode_journal(journal: Journal, numbers: list[Floats]) -> bytes:
    """Appends to `numbers`, which the result points into."""
    stored = sum(map(len, numbers))

    def encode_block(block: CellBlock) -> Any:
        nonlocal stored
        if block.dtype == object or len(block) <= MOST_SPELLED:
            return block.tolist()  # msgspec writes NaN as null
        numbers.append(block)
        stored += len(block)
        return {"start": stored - len(block), "stop": stored}

    return msgspec.json.encode(journal, enc_hook=encode_block)


def decode_journal(text: bytes, numbers: Floats) -> Journal:
    """Raises a ValueError or one of msgspec's where the parts do not fit together."""
    journal: Journal = msgspec.json.decode(text, type=Journal, dec_hook=_block_reader(numbers))
    for index, entry in enumerate(journal):
        earlier = (*entry.explains, entry.undoes, entry.redoes)
        if not all(other is None or 0 <= other < index for other in earlier):
            raise ValueError("an entry about one that does not exist")
    return journal


def _block_reader(numbers: Floats) -> Callable[[type, Any], CellBlock]:
    def decode_block(_kind: type, stored: Any) -> CellBlock:
        if isinstance(stored, dict):
            return numbers[stored["start"] : stored["stop"]]
        cells = msgspec.convert(stored, list[float | str | None])
        if any(isinstance(cell, str) for cell in cells):
            return np.array(["" if cell is None else cell for cell in cells], object)
        return np.array(cells, float)

    return decode_block
