"""The rule language: formulas joined by comparisons and logic, and three plain phrases.

    Water + EtOH + THF = 100          Temp <= 85 or Time <= 3        Catalyst in (A, B)
    never Temp > 85 and Time > 3      at most 2 of A, B, C           Loading only if Salt != none

A rule is held as a `Formula`, so it follows renames and changes of unit.
"""

import ast
import json
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from engine.base import Floats, InputError
from engine.base.phrases import listing, shorten
from engine.dataset import Field
from engine.domain.conditions import AmongLevels, Condition, Joined, Linear, Nonlinear, Relation
from engine.domain.dependence import Applies, Count, Follows, Usage
from engine.table.formula import FUNCTIONS, LONGEST, Formula, Operand

_WORDS = ("and", "or", "not", "in", "never", "only", "if", "at", "most", "least", "exactly", "of")
_SIGNS = {"≤": "<=", "≥": ">=", "≠": "!=", "<>": "!=", "==": "=", "×": "*", "−": "-"}
_QUOTED = r'"(?:[^"\\]|\\.)*"'
_COUNT = re.compile(r"(at\s+most|at\s+least|exactly)\s+(\d{1,4})\s+of\s(.*)")
_ONLY_IF = re.compile(r"(_\d+)\s+only\s+if\s(.*)")
_TRANSLATED = rf"({_QUOTED})|\{{(\d+)\}}|(?<![<>!])=|\^"
_WITHIN_A_WORD = re.compile(r"\w\w|\d\.")  # the characters on both sides of a break
_Affine = dict[int | None, float]  # weights by term; None holds the constant


def name_text(name: str) -> str:
    """As a rule spells a column, safely, even one that is called “in”."""
    return f"[{' '.join(name.split()).replace(']', ']]')}]"


def level_text(level: str) -> str:
    """As a rule spells it. Braces are escaped, since a formula keeps its columns in them."""
    return json.dumps(level, ensure_ascii=False).replace("{", r"\u007b").replace("}", r"\u007d")


def parse_rule(text: str, fields: Sequence[Field]) -> Formula:
    """Columns and levels may be written as they stand, or in [brackets] and "quotes"."""
    text, slots, pieces = " ".join(text.split()), dict[int, int](), list[str]()
    if len(text) > 10 * LONGEST:
        raise InputError("That rule is too long. Split it in two.")
    place, category = 0, None
    while place < len(text):
        expects_level = category and re.search(r"(=|\bin\s*\(|\",)\s*$", "".join(pieces[-4:]))
        if category and expects_level and (level := _level_at(text, place, category)):
            piece, place = level_text(level[0]), level[1]
        elif named := _field_at(text, place, fields):
            field, place = named
            piece = f"{{{slots.setdefault(field.id, len(slots))}}}"
            category = field if field.levels else None
        else:
            piece, place = _token_at(text, place, fields)
        pieces.append(piece)
    formula = Formula("".join(pieces), tuple(map(Operand, slots)))
    if not slots:
        raise InputError(f"The rule “{shorten(text, 80)}” names no factor.")
    check_rule(formula, fields)
    return formula


def check_rule(formula: Formula, fields: Sequence[Field]) -> None:
    """Refuses a rule that cannot be worked out on columns of these kinds."""
    condition_of(formula, fields).holds(np.ones((1, len(fields))))


def levels_named(formula: Formula, fields: Sequence[Field]) -> dict[Field, list[str]]:
    """The levels that a sound rule speaks of, whether the fields have them or not."""
    compiler = _Compiler(formula, fields)
    compiler.rule()
    return {field: list(dict.fromkeys(named)) for field, named in compiler.levels.items()}


def _spelled_at(text: str, place: int, spellings: Sequence[str]) -> str:
    """The longest that stands there as whole words, in its own case if there is a choice."""
    found = []
    for spelling in filter(None, spellings):
        end = place + len(spelling)
        is_there = text[place:end].casefold() == spelling.casefold()
        if is_there and not _WITHIN_A_WORD.fullmatch(text[end - 1 : end + 1]):
            found.append(spelling)
    return max(found, key=lambda s: (len(s), text.startswith(s, place)), default="")


def _field_at(text: str, place: int, fields: Sequence[Field]) -> tuple[Field, int] | None:
    spellings = {}
    for field in fields:
        for name in (" ".join(field.title.split()), " ".join(field.name.split())):
            spellings[name_text(name)] = field
            if not re.fullmatch(r"[\d.]+", name):
                spellings[name] = field
    found = _spelled_at(text, place, list(spellings))
    # A column that is named like a keyword must be written in its own case.
    is_keyword = found.casefold() in (*_WORDS, *FUNCTIONS) and not text.startswith(found, place)
    if not found or is_keyword:
        return None
    return spellings[found], place + len(found)


def _level_at(text: str, place: int, field: Field) -> tuple[str, int] | None:
    if text[place] == " ":
        return None
    spellings = {
        spelling: level
        for level in field.levels
        for spelling in (level, f'"{level}"', f"'{level}'", f"“{level}”", level_text(level))
    }
    if found := _spelled_at(text, place, list(spellings)):
        return spellings[found], place + len(found)
    if text[place] == "=":
        return None
    raise InputError(f"In a rule, {field.name} is one of {listing(field.levels, 12)}.")


def _token_at(text: str, place: int, fields: Sequence[Field]) -> tuple[str, int]:
    token = re.match(r"[\d.]+(?:[eE][-+]?\d+)?|\[[^\]]*\]|\w+|<>|==|.", text[place:])
    word = token[0] if token else ""
    if word.casefold() in (*_WORDS, *FUNCTIONS, "pi"):
        return word.casefold(), place + len(word)
    if word[0].isalpha() or word[0] in "[_":
        known = listing([field.name for field in fields], 12)
        raise InputError(f"There is no factor “{word.strip('[]')}”. The factors are {known}.")
    if not re.fullmatch(r"[\d.].*|[-+*/^()<>=!, ]", _SIGNS.get(word, word)[0]):
        raise _unreadable(text)
    return _SIGNS.get(word, word), place + len(word)


def _unreadable(text: str) -> InputError:
    return InputError(
        f"The rule “{shorten(text, 80)}” cannot be read. Write it like A + B = 100, "
        "Temp <= 85 or Time <= 3, at most 2 of A, B, C, or Loading only if Salt != none."
    )


def rule_text(formula: Formula, fields: Sequence[Field]) -> str:
    return formula.text({field.id: field.name for field in fields})


def condition_of(formula: Formula, fields: Sequence[Field]) -> Condition:
    """`fields` hold every column that the formula reads."""
    try:
        return _Compiler(formula, fields).rule()
    except (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError) as error:
        if isinstance(error, InputError):
            raise
        raise _unreadable(rule_text(formula, fields)) from None


def _as_python(match: re.Match[str]) -> str:
    """A match of `_TRANSLATED` as Python spells it. Quoted levels stay as they are."""
    quoted, slot = match.groups()
    if quoted:
        return quoted
    if slot:
        return f" _{slot} "
    return "==" if match[0] == "=" else "**"


class _Compiler:
    """From Python's syntax tree, in which the terms are named _0, _1 …, to conditions."""

    def __init__(self, formula: Formula, fields: Sequence[Field]) -> None:
        position = {field.id: place for place, field in enumerate(fields)}
        self._formula, self._fields = formula, fields
        self._columns = [position[term.column] for term in formula.terms]
        self.levels: dict[Field, list[str]] = {}  # those met so far

    def rule(self) -> Condition:
        text = re.sub(_TRANSLATED, _as_python, self._formula.template).strip()
        if count := _COUNT.fullmatch(text):
            listed = _tree(f"({count[3].replace(' and ', ',')},)")
            usages = tuple(dict.fromkeys(map(self._usage, getattr(listed, "elts", [listed]))))
            least = 0 if "most" in count[1] else int(count[2])
            return Count(usages, least, len(usages) if "least" in count[1] else int(count[2]))
        if only := _ONLY_IF.fullmatch(text):
            return Applies(self._usage(_tree(only[1])), self._logic(_tree(only[2])), False)
        if text.startswith("never"):
            return self._logic(_tree(text.removeprefix("never"))).negated()
        return self._follows(tree := _tree(text)) or self._logic(tree)

    def _slot(self, node: ast.expr) -> int | None:
        return int(node.id[1:]) if isinstance(node, ast.Name) and node.id[0] == "_" else None

    def _slots(self, *nodes: ast.expr) -> list[int]:
        names = (own for node in nodes for own in ast.walk(node) if isinstance(own, ast.Name))
        slots = list(dict.fromkeys(s for name in names if (s := self._slot(name)) is not None))
        for slot in slots:
            if (field := self._fields[self._columns[slot]]).levels:
                raise InputError(f"{field.name} has levels, so a rule cannot calculate with it.")
        return slots

    def _usage(self, node: ast.expr) -> Usage:
        if (slot := self._slot(node)) is None:
            raise SyntaxError
        column, zero = self._columns[slot], self._formula.terms[slot].as_written.inverse.value(0)
        return Usage(column, np.nan if self._fields[column].levels else zero)

    def _logic(self, node: ast.expr) -> Condition:
        match node:
            case ast.BoolOp(op, values):
                return Joined(tuple(map(self._logic, values)), isinstance(op, ast.And))
            case ast.UnaryOp(ast.Not(), operand):
                return self._logic(operand).negated()
            case ast.Compare(left, ops, rights):
                links = tuple(map(self._comparison, [left, *rights], ops, rights))
                return links[0] if len(links) == 1 else Joined(links, True)
        raise SyntaxError

    def _comparison(self, left: ast.expr, op: ast.cmpop, right: ast.expr) -> Condition:
        if (slot := self._slot(left)) is not None and self._fields[self._columns[slot]].levels:
            return self._level(self._columns[slot], op, right)
        if isinstance(op, ast.Gt | ast.GtE):
            left, right = right, left
        relations: dict[type, Relation] = {ast.Eq: "=", ast.NotEq: "!="}
        relations |= {ast.Lt: "<", ast.Gt: "<", ast.LtE: "<=", ast.GtE: "<="}
        if type(op) not in relations or not (slots := self._slots(left, right)):
            raise SyntaxError
        columns = tuple(self._columns[slot] for slot in slots)
        excess = self._affine(ast.BinOp(left, ast.Sub(), right))
        if excess is None or not all(excess[slot] for slot in slots):
            return Nonlinear(columns, self._value(left), relations[type(op)], self._value(right))
        weights = tuple(excess[slot] for slot in slots)
        return Linear(columns, weights, relations[type(op)], -excess.get(None, 0.0))

    def _level(self, column: int, op: ast.cmpop, right: ast.expr) -> Condition:
        field = self._fields[column]
        values = [getattr(node, "value", None) for node in getattr(right, "elts", [right])]
        named = [value for value in values if isinstance(value, str)]
        if not isinstance(op, ast.Eq | ast.NotEq | ast.In | ast.NotIn) or named != values:
            raise InputError(f"{field.name} has levels: compare it with =, != or in (A, B).")
        self.levels.setdefault(field, []).extend(named)
        known = [level for level in named if field.notation or level in field.levels]
        return AmongLevels(
            column, tuple(field.codes(known).tolist()), isinstance(op, ast.Eq | ast.In)
        )

    def _follows(self, tree: ast.expr) -> Condition | None:
        """“Column = formula of others” says how to work the column out."""
        match tree:
            case ast.Compare(left, [ast.Eq()], [right]) if (slot := self._slot(left)) is not None:
                if self._fields[self._columns[slot]].levels:
                    return None
                slots, value = self._slots(right), self._value(right)
                if slots and slot not in slots:
                    back = self._formula.terms[slot].as_written.inverse
                    sources = tuple(self._columns[source] for source in slots)
                    return Follows((self._columns[slot],), sources, lambda x: back.values(value(x)))
        return None

    def _affine(self, node: ast.expr) -> _Affine | None:
        """The expression as a weighted sum of its terms, if it is one."""
        if (slot := self._slot(node)) is not None:
            written = self._formula.terms[slot].as_written
            return {slot: written.scale, None: written.offset}
        match node:
            case ast.Constant(int(number) | float(number)):
                return {None: float(number)}
            case ast.UnaryOp(ast.USub(), operand):
                return self._affine(ast.BinOp(ast.Constant(0), ast.Sub(), operand))
            case ast.BinOp(left, op, right):
                if (first := self._affine(left)) and (second := self._affine(right)):
                    return _combined(first, op, second)
        return None

    def _value(self, node: ast.expr) -> Callable[[Floats], Floats]:
        part = replace(self._formula, template=re.sub(r"\b_(\d+)", r"{\1}", ast.unparse(node)))
        pairs = [(term.column, c) for term, c in zip(part.terms, self._columns, strict=True)]
        return lambda x: part.evaluate({own: x[:, column] for own, column in pairs}, len(x))


def _combined(left: _Affine, op: ast.operator, right: _Affine) -> _Affine | None:
    """None unless it is a sum, a difference, or a scaling by a constant other than zero."""
    if isinstance(op, ast.Add | ast.Sub):
        sign = 1 if isinstance(op, ast.Add) else -1
        return {key: left.get(key, 0) + sign * right.get(key, 0) for key in left | right}
    if isinstance(op, ast.Mult) and set(left) == {None}:
        left, right = right, left
    if isinstance(op, ast.Mult | ast.Div) and set(right) == {None} and right[None]:
        scale = right[None] if isinstance(op, ast.Mult) else 1 / right[None]
        return {key: weight * scale for key, weight in left.items()}
    return None


def _tree(text: str) -> ast.expr:
    return ast.parse(text.strip(), mode="eval").body
