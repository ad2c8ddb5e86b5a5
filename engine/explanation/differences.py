"""Inputs under the user's names, and how two rows differ in them."""

import numpy as np

from engine.base import Bools, Floats, phrases
from engine.dataset import Dataset
from engine.explanation.contributions import difference_text
from engine.numerics.inputs.layout import Input
from engine.numerics.inputs.spectrum import Spectrum
from engine.numerics.model import Model

LESS_AND_MORE = {
    **dict.fromkeys(("°C", "°F"), ("cooler", "warmer")),
    **dict.fromkeys(("s", "min", "h", "days"), ("shorter", "longer")),
}


def input_name(data: Dataset, one: Input) -> str:
    return one.title() if isinstance(one, Spectrum) else data.fields[one.columns[0]].name


def input_gaps(model: Model, x: Floats, others: Floats) -> Floats:
    """(others, inputs): distance from the row `x` in each input, in the model's own lengths."""
    spec, inputs = model.spec, model.samples.inputs
    squares = spec.encoding.squared_gaps(spec.features(x[None])[0], spec.features(others))
    summed = np.zeros((len(inputs), len(others)))
    np.add.at(summed, inputs.of_column, (squares / spec.members[0].lengths ** 2).T)
    return np.sqrt(summed.T)


def unequal(x: Floats, others: Floats) -> Bools:
    """Cell by cell. Two blanks are equal, as are numbers that only rounding sets apart."""
    return np.asarray(~np.isclose(x, others, rtol=1e-10, atol=0, equal_nan=True))


def input_text(data: Dataset, model: Model, one: Input, x: Floats, other: Floats) -> str:
    """What the row `other` has in this input, for a cell beneath that of `x`."""
    if one.is_single:
        return data.fields[column := int(one.columns[0])].show(other[column])
    if not unequal(x[one.columns], other[one.columns]).any():
        return ""
    if isinstance(one, Spectrum):
        return difference_text(model, one, other, x)
    return one.difference(x[one.columns], other[one.columns])


def input_change(data: Dataset, one: Input, origin: Floats, x: Floats) -> str:
    """The move from the row `origin` to the row `x` in this input, in a few words."""
    field, others = data.fields[one.columns[0]], (field.name for field in data.fields)
    name = phrases.shorten(input_name(data, one), 24, beside=others if one.is_single else ())
    if said := one.difference(origin[one.columns], x[one.columns]):
        return f"{name} ({said})"
    before, after = origin[one.columns[0]], x[one.columns[0]]
    if field.levels or np.isnan(after - before):
        old, new = phrases.shorten_each([field.amount(before), field.amount(after)], 24)
        return f"{name} {old} → {new}"
    size = phrases.figure(abs(after - before))
    unit = "days" if field.is_date else field.unit
    words = ("earlier", "later") if field.is_date else LESS_AND_MORE.get(unit, ("lower", "higher"))
    return f"{name} {f'{size} {unit}'.rstrip()} {words[int(after > before)]}"
