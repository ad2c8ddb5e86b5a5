"""Designs and candidates for the Python interface, as DataFrames."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from engine.api import frames
from engine.base import Floats, InputError
from engine.dataset import Field
from engine.domain.binding import bind
from engine.domain.language import parse_rule
from engine.domain.region import Region
from engine.domain.values import Domain, Factor
from engine.planning import design as designs


def design(
    factors: Mapping[str, Any] | None = None,
    runs: int | None = None,
    *,
    rules: Sequence[str] = (),
    existing: Any = None,
    repeats: int = 0,
    seed: int = 0,
) -> Any:
    """A space-filling design in random order, one run a row.

    A factor is (low, high) or (low, high, step), either with "log" at its end; a list of levels
    or numbers; or one fixed value. With `existing` runs, the new ones go between them, and keep
    to the ranges, steps and rules that those show, except where `factors` say otherwise.
    """
    region, earlier = _region(factors or {}, rules, existing)
    count = designs.recommended_size(region) if runs is None else runs
    return _frame(region, designs.design(region, count, repeats, earlier, seed))


def candidates(
    factors: Mapping[str, Any] | None = None,
    count: int = 10_000,
    *,
    rules: Sequence[str] = (),
    existing: Any = None,
    seed: int = 0,
) -> Any:
    """Allowed settings for `suggest` to choose from: all of them, or `count` at random."""
    region, _ = _region(factors or {}, rules, existing)
    return _frame(region, region.sample(count, np.random.default_rng(seed)))


def _region(
    factors: Mapping[str, Any], rules: Sequence[str], existing: Any
) -> tuple[Region, Floats]:
    if existing is None and not factors:
        raise InputError("Give the factors, or the existing runs.")
    fields, seen = (
        ([], np.empty((0, len(factors)))) if existing is None else frames.features(existing)
    )
    names = [field.name for field in fields] or list(factors)
    if unknown := [name for name in factors if name not in names]:
        raise InputError(f"The existing runs have no column “{unknown[0]}”.")
    domain = Domain(tuple(_factor(names.index(name), name, own) for name, own in factors.items()))
    fields = [
        Field(name, levels=tuple(dict.fromkeys(known + domain.factor(column).levels)), id=column)
        for column, name in enumerate(names)
        for known in [fields[column].levels if fields else ()]
    ]
    parsed = tuple(
        parse_rule(rule, fields) for rule in ([rules] if isinstance(rules, str) else rules)
    )
    return bind(fields, seen, Domain(domain.factors, parsed)), seen


def _factor(column: int, name: str, values: Any) -> Factor:
    if isinstance(values, tuple) and values and not isinstance(values[0], str):
        numbers = values[:-1] if values[-1] == "log" else values
        if len(numbers) not in (2, 3) or any(isinstance(number, str) for number in numbers):
            raise InputError(f"{name} needs (low, high) or (low, high, step), or a list of values.")
        low, high, step = (*map(float, numbers), None)[:3]
        return Factor(column, low, high, step, is_log=values[-1] == "log")
    listed = [values] if np.ndim(values) == 0 else list(values)
    if not listed:
        raise InputError(f"{name} needs at least one value.")
    if any(isinstance(value, str | bool) for value in listed):
        return Factor(column, levels=tuple(dict.fromkeys(map(str, listed))))
    return Factor(column, listed=tuple(map(float, listed)))


def _frame(region: Region, x: Floats) -> Any:
    import pandas as pd

    return pd.DataFrame(
        {
            field.name: [None if np.isnan(code) else field.levels[int(code)] for code in values]
            if field.levels
            else values
            for field, values in zip(region.fields, x.T, strict=True)
        }
    )
