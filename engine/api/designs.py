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
from engine.edits.settle import free_name
from engine.planning.designs.plan import make_plan
from engine.planning.designs.power import Signal, assess
from engine.planning.designs.request import Kind, Request


def design(
    factors: Mapping[str, Any] | None = None,
    runs: int | None = None,
    *,
    rules: Sequence[str] = (),
    existing: Any = None,
    repeats: int = 0,
    seed: int = 0,
    kind: Kind = "space-filling",
    centre_points: int | None = None,
    block_size: int | None = None,
    hard: Sequence[str] = (),
    effect: float | None = None,
    noise: float = 1.0,
    block_noise: float | None = None,
) -> Any:
    """A design in random order, one run a row.

    A factor is (low, high) or (low, high, step), either with "log" at its end; a list of levels
    or numbers; or one fixed value. With `existing` runs, the new ones add to them, and keep to the
    ranges, steps and rules that those show, except where `factors` say otherwise.

    With a `block_size`, a first column numbers the blocks, and the `hard` factors change only
    between them. With an `effect`, the frame's `attrs` hold the new runs' "power" and "aliases".
    """
    region, earlier = _region(factors or {}, rules, existing)
    settable = {region.fields[column].name: column for column in region.axes}
    hard = [hard] if isinstance(hard, str) else hard
    if unknown := [name for name in hard if name not in settable]:
        raise InputError(f"There is no factor “{unknown[0]}” to make hard.")
    columns = tuple(settable[name] for name in hard)
    request = Request(kind, runs, repeats, centre_points, block_size, columns, seed)
    plan = make_plan(region, request, earlier)
    frame = _frame(region, plan.x)
    if plan.blocks is not None:
        frame.insert(0, free_name("block", frame.columns), plan.blocks + 1)
    if effect is not None:
        found = assess(plan, Signal(effect, noise, block_noise))
        frame.attrs["power"] = {one.term.name: one.chance for one in found.powers}
        frame.attrs["aliases"] = found.alias_chains
    return frame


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
    seen_fields: list[Field] = []
    seen = np.empty((0, len(factors)))
    if existing is not None:
        seen_fields, seen = frames.features(existing)
    names = [field.name for field in seen_fields] or list(factors)
    if unknown := [name for name in factors if name not in names]:
        raise InputError(f"The existing runs have no column “{unknown[0]}”.")
    domain = Domain(tuple(_factor(names.index(name), name, own) for name, own in factors.items()))
    fields = []
    for column, name in enumerate(names):
        seen_levels = seen_fields[column].levels if seen_fields else ()
        levels = dict.fromkeys(seen_levels + domain.factor(column).levels)
        fields.append(Field(name, levels=tuple(levels), id=column))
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
