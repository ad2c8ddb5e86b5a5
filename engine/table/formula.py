"""The formula language. A formula sees one row at a time, and knows its columns by id."""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import simpleeval

from engine.base import Floats, InputError
from engine.table.conversion import SAME, Conversion

FUNCTIONS: dict[str, Callable[..., Any]] = {
    name: lambda value, function=function: function(np.asarray(value, float))
    for name, function in {
        "log": np.log,
        "ln": np.log,
        "log10": np.log10,
        "exp": np.exp,
        "sqrt": np.sqrt,
        "abs": np.abs,
        "sin": np.sin,
        "cos": np.cos,
        "tan": np.tan,
    }.items()
} | {"min": lambda a, b: np.minimum(a, b), "max": lambda a, b: np.maximum(a, b)}
_OPERATORS = {
    node: lambda *values, ufunc=ufunc: ufunc(*(np.asarray(value, float) for value in values))
    for node, ufunc in {
        ast.Add: np.add,
        ast.Sub: np.subtract,
        ast.Mult: np.multiply,
        ast.Div: np.divide,
        ast.Pow: np.power,
        ast.USub: np.negative,
        ast.UAdd: np.positive,
    }.items()
}
_NODES = (ast.Expr, ast.Constant, ast.Name, ast.UnaryOp, ast.BinOp, ast.Call)
_NAME = re.compile(r"\[((?:[^\]]|\]\])+)\]|(?<![\w.])([^\W\d]\w*)\b(?!\s*\()")
_SLOT = re.compile(r"\{(\d+)\}")
LONGEST = 1000
UNREADABLE = f"That formula cannot be read. Use + − * / ^, brackets and {', '.join(FUNCTIONS)}."


def quote(name: str) -> str:
    return name if name.isidentifier() else f"[{name.replace(']', ']]')}]"


@dataclass(frozen=True)
class Operand:
    """A column that a formula reads."""

    column: int
    as_written: Conversion = SAME  # from its present unit to the one the formula was written for


@dataclass(frozen=True)
class Formula:
    """It keeps its meaning when a column is renamed or converted to another unit."""

    template: str  # as typed, with {0}, {1} … in place of the terms
    terms: tuple[Operand, ...] = ()
    result: Conversion = SAME  # applied last

    @classmethod
    def parse(cls, text: str, columns: Mapping[str, int]) -> "Formula":
        """`columns` are the ids, by name, of those that it may read."""
        text, slots = text.strip(), dict[int, int]()
        if len(text) > LONGEST or re.search(r"[{}]", _NAME.sub("", text)):
            raise InputError(UNREADABLE)

        def slot(match: re.Match[str]) -> str:
            name = match[2] or match[1].replace("]]", "]")
            if name in columns:
                return f"{{{slots.setdefault(columns[name], len(slots))}}}"
            if name == "pi":
                return name
            raise InputError(
                f"The formula needs a number column “{name}” to its left. Put names that "
                "contain spaces in square brackets."
            )

        return cls(_NAME.sub(slot, text), tuple(map(Operand, slots)))

    @property
    def columns(self) -> frozenset[int]:
        return frozenset(term.column for term in self.terms)

    def text(self, names: Mapping[int, str]) -> str:
        """As the user would type it now, with any change of unit spelled out."""
        terms = [_spelled(quote(names[term.column]), term.as_written) for term in self.terms]
        text = _SLOT.sub(lambda slot: terms[int(slot[1])], self.template)
        if self.result == SAME:
            return text
        return _spelled(f"({text.removeprefix('=')})", self.result)[1:-1]

    def evaluate(self, columns: Mapping[int, Floats], rows: int) -> Floats:
        """Results that are not finite, such as the logarithm of zero, are missing."""
        values: dict[str, Any] = {
            f"_{slot}": term.as_written.values(columns[term.column])
            for slot, term in enumerate(self.terms)
        }
        evaluator = simpleeval.SimpleEval(_OPERATORS, FUNCTIONS, values | {"pi": np.pi})
        evaluator.nodes = {node: evaluator.nodes[node] for node in _NODES}
        text = _SLOT.sub(r" _\1 ", self.template.removeprefix("=")).strip().replace("^", "**")
        try:
            if re.search(r"[;\n#]", text):
                raise SyntaxError
            with np.errstate(all="ignore"):
                result = np.broadcast_to(np.asarray(evaluator.eval(text), float), rows)
        except (simpleeval.InvalidExpression, SyntaxError, TypeError, ValueError, OverflowError):
            raise InputError(UNREADABLE) from None
        except (RecursionError, MemoryError):
            raise InputError("That formula is too long. Split it over two columns.") from None
        return self.result.values(np.where(np.isfinite(result), result, np.nan))

    def converted(self, column: int, conversion: Conversion) -> "Formula":
        """The same formula after that column has been converted."""
        terms = (
            Operand(column, conversion.inverse.then(term.as_written))
            if term.column == column
            else term
            for term in self.terms
        )
        return replace(self, terms=tuple(terms))


def _spelled(operand: str, conversion: Conversion) -> str:
    scale, offset = conversion.scale, conversion.offset
    scaled = "" if scale == 1 else f" * {scale:.13g}" if scale > 1 else f" / {1 / scale:.13g}"
    shifted = f" {'+' if offset > 0 else '-'} {abs(offset):.13g}" if offset else ""
    return f"({operand}{scaled}{shifted})" if scaled or shifted else operand
