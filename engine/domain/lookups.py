"""Find columns that the level of another fixes.

Some describe the level, as a solvent's permittivity does. Others were only always run with it.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.base import Floats, Ints
from engine.base.phrases import listing
from engine.dataset import Field
from engine.dataset.totals import SIGNIFICANCE
from engine.domain.dependence import Lookup
from engine.domain.evidence import ObservedRuns, as_guess
from engine.domain.followers import MOST_SEARCHED
from engine.domain.language import level_text
from engine.domain.region import BoundRule
from engine.domain.steps import words_of
from engine.table.formula import Formula, Operand

_SETTING = re.compile(
    r"t|temp|temperature|time|duration|conc|concentration|loading|dose|amount|eq|equivs?|"
    r"equivalents?|pressure|speed|rate|flow|power|voltage|current|ph"
)
_CLASSIFYING = {"class", "type", "kind", "family", "group", "category", "name", "cas"}
_Fixed = dict[int, Floats]  # by column, its value at each of the key's levels


def lookups(runs: ObservedRuns, taken: set[int]) -> Iterator[BoundRule]:
    """Descriptions of a level are facts, and the rest guesses. Numbers must each fix the other."""
    left = [column for column in runs.varying if column not in taken]
    codes = {column: np.unique(runs.x[:, column], return_inverse=True)[1] for column in left}
    keys = [column for column in left if codes[column].max() < 0.75 * len(runs)]
    keys.sort(key=lambda column: (not runs.fields[column].levels, -codes[column].max()))
    for key in keys[:MOST_SEARCHED]:
        if key not in left or not (fixed := _fixed_columns(runs, key, left, codes)):
            continue
        described, paired = _described_and_paired(runs, key, fixed)
        # A category that was merely paired with the key may have properties of its own.
        done = {key, *described, *(c for c in paired if not runs.fields[c].levels)}
        left = [column for column in left if column not in done]
        if described:
            yield _description(runs, key, described)
        if paired:
            yield _pairing(runs, key, paired)


def _fixed_columns(
    runs: ObservedRuns, key: int, columns: list[int], codes: dict[int, Ints]
) -> _Fixed:
    """Those of `columns` that are functionally dependent on the key."""
    fixed = {}
    order = np.argsort(codes[key], kind="stable")
    alike = np.flatnonzero(np.diff(codes[key][order]) == 0)[:200]  # pairs for a quick look
    fewest = 0 if runs.fields[key].levels else max(codes[key].max() + 1, 3)
    for column in columns:
        differing = codes[column][order[alike]] != codes[column][order[alike + 1]]
        if column == key or differing.sum() > 4:
            continue
        usual = _fixed_by(
            codes[key], codes[column], runs.most_exceptions, SIGNIFICANCE / len(columns)
        )
        if usual is not None and len(set(usual)) >= fewest:
            fixed[column] = np.unique(runs.x[:, column])[usual]
    return fixed


def _fixed_by(key: Ints, codes: Ints, most_exceptions: int, significance: float) -> Ints | None:
    """The code that goes with each key, if they go together too firmly for chance."""
    width = codes.max() + 1
    if (key.max() + 1) * width > 4_000_000:
        return None
    counts = np.bincount(key * width + codes, minlength=(key.max() + 1) * width).reshape(-1, width)
    broken = int(len(key) - counts.max(axis=1).sum())
    if broken > min(most_exceptions, 2) or len(set(counts.argmax(axis=1).tolist())) < 2:
        return None
    shares = np.bincount(codes) / len(codes)
    log_chance = np.log((shares ** counts.max(axis=1)[:, None]).sum(axis=1).clip(1e-300)).sum()
    log_p = log_chance + math.log(math.comb(len(key), broken))
    return counts.argmax(axis=1) if log_p < math.log(significance) else None


def _described_and_paired(runs: ObservedRuns, key: int, fixed: _Fixed) -> tuple[_Fixed, _Fixed]:
    """The columns that describe the key, and those that were only paired with it.

    One that a paired category also fixes is in neither: it is left to describe that category.
    """
    own = runs.fields[key]
    described = {c: v for c, v in fixed.items() if _describes(runs.fields[c], v, own)}
    paired = {c: v for c, v in fixed.items() if c not in described}
    for column in [c for c in paired if runs.fields[c].levels]:
        shared = [c for c in described if _is_function(paired[column], described[c])]
        if len(np.unique(paired[column])) < len(paired[column]):
            described = {c: v for c, v in described.items() if c not in shared}
        elif shared:  # one to one, so nothing tells whose properties they are
            described[column] = paired.pop(column)
    return described, paired


def _is_function(keys: Floats, values: Floats) -> bool:
    return all(len(np.unique(values[keys == key])) <= 1 for key in np.unique(keys))


def _describes(field: Field, values: Floats, key: Field) -> bool:
    """A number is a property unless it looks chosen: round, and named as a setting is.

    A category is one only if it is a structure, or is named as a class of something.
    """
    words = words_of(field.name)
    if field.levels:
        is_one_to_one = len(np.unique(values)) == len(values)
        is_other_name = is_one_to_one and bool(field.notation) != bool(key.notation)
        subject = set(words) - _CLASSIFYING
        is_class = subject != set(words) and subject <= set(words_of(key.name))
        return is_other_name or is_class
    written = field.to_origin.values(values[~np.isnan(values)]).tolist()
    is_round = all(math.isclose(value, float(f"{value:.2g}")) or not value % 5 for value in written)
    return not (is_round and any(map(_SETTING.fullmatch, words)))


def _description(runs: ObservedRuns, key: int, fixed: _Fixed) -> BoundRule:
    levels = np.unique(runs.x[:, key])
    is_level = ~np.isnan(levels)
    values = np.column_stack(list(fixed.values()))[is_level]
    names = listing([runs.fields[column].name for column in fixed])
    text = f"{names} {'follows' if len(fixed) == 1 else 'follow'} from {runs.fields[key].name}"
    return runs.rule_of_condition(
        "lookup", text, Lookup(tuple(fixed), key, levels[is_level], values)
    )


def _pairing(runs: ObservedRuns, key: int, fixed: _Fixed) -> BoundRule:
    """With the formula that the user would state: only the combinations that were run."""
    columns, clauses = [key, *fixed], []
    levels = np.unique(runs.x[:, key])
    for values in np.column_stack([levels, *fixed.values()])[~np.isnan(levels)].tolist():
        tests = [
            f"{{{slot}}} = {_literal(runs.fields[column], value)}"
            for slot, (column, value) in enumerate(zip(columns, values, strict=True))
            if not math.isnan(value)
        ]
        clauses.append(f"({' and '.join(tests)})")
    formula = Formula(" or ".join(clauses), tuple(Operand(runs.fields[c].id) for c in columns))
    names = listing([runs.fields[column].name for column in fixed])
    text = f"Each {runs.fields[key].name} only with the {names} that it was run with"
    return as_guess(replace(runs.rule_of_formula("lookup", formula), text=text))


def _literal(field: Field, value: float) -> str:
    return level_text(field.label(value)) if field.levels else f"{value:.12g}"
