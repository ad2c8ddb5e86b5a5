"""A plain validation in words: its figures, and what they say."""

from engine.base import phrases
from engine.dataset import Dataset, error_text
from engine.numerics.outcome import factor_text
from engine.validation.agreement import Agreement, Figure
from engine.validation.nested import Validation
from engine.validation.plain_test import PlainTest

MOST_CENSORED = 0.1  # share of the rows; leaving out more of one end would itself make a bias
_COMPARED = {
    "above": "is larger than the stated {}, by more than chance",
    "in line": "is in line with the stated {}",
    "below": "is smaller than the stated {}, by more than chance",
    "unsure": "differs from the stated {}, but by no more than chance allows",
}


def figures_text(data: Dataset, test: PlainTest) -> str:
    rows, score = phrases.count_of(len(test.samples), "test row"), test.judged
    if not data.samples.outcome.is_numeric:
        return f"On {rows}, {phrases.percent(1 - score.error.value)} were judged right."
    parts = [f"RMSEP {error_text(data, score.error.value)}"]
    if found := score.agreement:
        parts.append(f"bias {_bias_text(data, found.bias.value, score.error.value)}")
        if found.slope:
            parts.append(f"slope {_slope_text(found.slope.value, found.slope)}")
        if found.sep is not None:
            parts.append(f"SEP {error_text(data, found.sep)}")
    return f"On {rows}: {', '.join(parts)}."


def judgement_text(data: Dataset, validation: Validation, test: PlainTest) -> str:
    subject = "RMSEP" if data.samples.outcome.is_numeric else "The share misjudged"
    compared = _COMPARED[test.against_stated].format(error_text(data, validation.error.value))
    said = [f"{subject} {compared}."]
    if found := test.judged.agreement:
        if test.judged.bounds > MOST_CENSORED * len(test.samples):
            said.insert(0, "With so many bounds left out, bias and slope are only a rough guide.")
        else:
            said[:0] = [_about_bias(data, found, test), _about_slope(found.slope)]
    return " ".join(filter(None, said))


def caveats(data: Dataset, test: PlainTest) -> list[str]:
    said, rows = [], len(test.samples)
    if data.samples.outcome.is_by_ratio:
        in_unit = error_text(data.in_unit, test.in_unit.error.value)
        said.append(f"The figures are on a log scale. As a plain difference, RMSEP is {in_unit}.")
    if bounds := test.judged.bounds:
        said.append(f"Bounds, which count in RMSEP but not in bias, slope or SEP: {bounds}.")
    if test.units < rows:
        said.append(f"Repeats and groups count once, so {rows} rows give {test.units} to judge by.")
    if test.scope:
        said.append(f"This holds{test.scope}.")
    return [*said, *test.notes]


def _about_bias(data: Dataset, found: Agreement, test: PlainTest) -> str:
    bias = found.bias
    if bias.margin is None:
        return "One independent run cannot tell a bias from chance."
    low, high = (
        _bias_text(data, bias.value + side * bias.margin, test.judged.error.value)
        for side in (-1, 1)
    )
    interval = f"(95% interval {low} to {high})"
    if not bias.differs_from(0):
        return f"The bias could be chance {interval}."
    way = "high" if bias.value > 0 else "low"
    return f"The bias is more than chance {interval}: predictions run {way}."


def _about_slope(slope: Figure | None) -> str:
    if slope is None or slope.margin is None:
        return "These rows are too few or too alike to judge a slope."
    low, high = (_slope_text(slope.value + side * slope.margin, slope) for side in (-1, 1))
    if not slope.differs_from(1):
        return f"The slope of measured on predicted could be 1 ({low} to {high})."
    way = "understate" if slope.value > 1 else "overstate"
    return (
        f"The slope of measured on predicted differs from 1 by more than chance ({low} to {high}): "
        f"predictions {way} the differences between rows."
    )


def _bias_text(data: Dataset, bias: float, error: float) -> str:
    """On a log scale it is a factor, by which predictions are too high (×) or too low (÷)."""
    if data.samples.outcome.is_by_ratio:
        return f"{'×' if bias >= 0 else '÷'}{factor_text(abs(bias))}"
    size = phrases.justified(abs(bias), error)
    return f"{'+' if bias >= 0 else '−'}{size} {data.target.unit}".rstrip()


def _slope_text(value: float, slope: Figure) -> str:
    is_precise = slope.margin is not None and slope.margin < 0.02
    return f"{value:.3f}" if is_precise else f"{value:.2f}"
