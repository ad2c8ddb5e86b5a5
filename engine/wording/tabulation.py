"""Results as rows of text, names first, so that window, command line and report agree."""

from collections.abc import Sequence

from engine.base import Floats
from engine.base.phrases import figure, justified, percent
from engine.dataset import Dataset, error_text
from engine.explanation.differences import input_name
from engine.explanation.importance import Importance
from engine.validation.comparison import Comparison
from engine.validation.drift import SIGNIFICANT, Drift
from engine.validation.errors import NOISE_SOURCES, Errors, Score
from engine.validation.loss import Estimate

Rows = list[list[str]]
MOST_SETTINGS_SHOWN = 12


def estimate_text(data: Dataset, estimate: Estimate) -> str:
    return data.samples.outcome.estimate_text(estimate.value, estimate.se, data.target.unit)


def estimates_text(data: Dataset, estimates: Sequence[Estimate]) -> list[str]:
    """With the same digits down the list: those that the largest values' errors justify."""
    if not data.samples.outcome.is_numeric:
        return [estimate_text(data, one) for one in estimates]
    sizes = sorted(min(abs(one.value), 10 * one.se) or one.se for one in estimates)
    size = max(sizes[len(sizes) // 2], sizes[-1] / 10) if sizes else 0
    unit, _ = data.samples.outcome.error_unit(data.target.unit)

    def se_text(se: float) -> str:
        text = justified(se, size)
        return text if text.strip("0.") else justified(se, size / 10)  # “SE 0” claims too much

    return [
        f"{justified(one.value, size)} {unit}".rstrip() + f" (SE {se_text(one.se)})"
        for one in estimates
    ]


def errors_table(data: Dataset, errors: Errors) -> Rows:
    every = (
        errors.training,
        errors.validation,
        errors.test,
        errors.undoubted,
        errors.in_known_groups,
        errors.null,
    )
    scores = [score for score in every if score]
    if errors.noise is None:
        return [
            ["", "Misjudged", ""],
            *([s.label, estimate_text(data, s.error), s.meaning] for s in scores),
        ]
    by_ratio = data.samples.outcome.is_by_ratio

    def second(score: Score) -> str:
        value = score.error.value if by_ratio else score.mae
        return "–" if value is None else error_text(data, value)

    rows = [
        [s.label, error, second(s), "–" if s.r2 is None else justified(s.r2, 0.1), s.meaning]
        for s, error in zip(scores, estimates_text(data, [s.error for s in scores]), strict=True)
    ]
    noise = error_text(data, errors.noise.value)
    floor = ["", noise] if by_ratio else [noise, ""]
    return [
        ["", "Typical miss (RMSE)", "As a factor" if by_ratio else "MAE", "R²", ""],
        *rows,
        ["Noise", *floor, "", f"The floor: {NOISE_SOURCES[errors.noise.source]}"],
    ]


def coverage_text(errors: Errors) -> str:
    if errors.coverage is None:
        return ""
    return f"The 90% intervals held {percent(errors.coverage)} of unseen measurements."


def settings_text(
    data: Dataset, x: Floats, skipped: Sequence[int] = (), most: int = MOST_SETTINGS_SHOWN
) -> str:
    inputs, fields = data.samples.inputs, data.fields
    shown = [
        f"{fields[c].name} = {fields[c].amount(x[c])}"
        if one.is_single
        else f"its {input_name(data, one)}"
        for one in inputs.each[:most]
        if (c := one.columns[0]) not in skipped
    ]
    if len(inputs) > most:
        shown.append("…")
    return ", ".join(shown)


def comparison_table(data: Dataset, found: Comparison) -> Rows:
    ranked = sorted(found.contenders, key=lambda contender: contender.error.value)
    texts = estimates_text(data, [contender.error for contender in ranked])
    rows = ([c.name, error, c.standing] for c, error in zip(ranked, texts, strict=True))
    return [["Method", "Error", ""], *rows]


def importance_table(data: Dataset, found: Sequence[Importance]) -> Rows:
    rows = [
        [
            one.name,
            added,
            "–" if one.length is None else figure(one.length, 2),
        ]
        for one, added in zip(found, estimates_text(data, [o.increase for o in found]), strict=True)
    ]
    return [["Column", "Error added", "Length scale"], *rows]


def drift_table(found: Drift) -> Rows:
    rows = [
        [
            s.name,
            "yes" if s.p < SIGNIFICANT else "no",
            justified(s.p, 0.1) if s.p >= 0.01 else "under 0.01",
        ]
        for s in found.shifts
    ]
    return [["What", "Moved?", "Chance by luck (p)"], *rows]
