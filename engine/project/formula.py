"""Computed columns. A formula sees one row at a time, so it cannot carry one row into another."""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import simpleeval

from engine.base import Floats, InputError
from engine.project.table import Table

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
LONGEST = 1000


def quote(name: str) -> str:
    return name if name.isidentifier() else f"[{name.replace(']', ']]')}]"


def _name(match: re.Match[str]) -> str:
    return match[2] or match[1].replace("]]", "]")


def names_in(formula: str) -> list[str]:
    return list(dict.fromkeys(_name(match) for match in _NAME.finditer(formula)))


def rename_in(formula: str, old: str, new: str) -> str:
    return _NAME.sub(lambda match: quote(new) if _name(match) == old else match[0], formula)


def evaluate(formula: str, columns: Mapping[str, Floats], rows: int) -> Floats:
    """Results that are not finite, such as the logarithm of zero, are missing."""
    names, known = names_in(formula[:LONGEST]), {"pi": np.float64(np.pi), **columns}
    if unknown := [name for name in names if name not in known]:
        raise InputError(
            f"The formula needs a number column “{unknown[0]}” to its left. Put names that "
            "contain spaces in square brackets."
        )
    text = _NAME.sub(lambda match: f"_{names.index(_name(match))}", formula[:LONGEST])
    values = {f"_{place}": known[name] for place, name in enumerate(names)}
    evaluator = simpleeval.SimpleEval(_OPERATORS, FUNCTIONS, values)
    evaluator.nodes = {node: evaluator.nodes[node] for node in _NODES}
    try:
        if len(formula) > LONGEST or re.search(r"[;\n#]", text):
            raise SyntaxError
        with np.errstate(all="ignore"):
            result = evaluator.eval(text.strip().removeprefix("=").replace("^", "**"))
        result = np.broadcast_to(np.asarray(result, float), rows)
    except (simpleeval.InvalidExpression, SyntaxError, TypeError, ValueError, OverflowError):
        raise InputError(
            f"That formula cannot be read. Use + − * / ^, brackets and {', '.join(FUNCTIONS)}."
        ) from None
    return np.where(np.isfinite(result), result, np.nan)


def recompute(table: Table) -> Table:
    """Left to right, so a formula may use computed columns before it and can never loop."""
    if not any(column.formula for column in table.columns):
        return table
    columns, numbers = [], dict[str, Floats]()
    for column in table.columns:
        if column.formula:
            column = replace(column, values=evaluate(column.formula, numbers, len(table)))
        if column.is_numeric:
            numbers[column.name] = column.values
        columns.append(column)
    return replace(table, columns=tuple(columns))


def sources(table: Table, name: str) -> set[str]:
    """The column and everything that it is computed from."""
    found = {name}
    for column in reversed(table.columns):
        if column.formula and column.name in found:
            found.update(names_in(column.formula))
    return found
