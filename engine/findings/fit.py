"""Findings about the model as a whole: its skill, and its σ and λ."""

from collections.abc import Iterator
from math import log

from engine.base.phrases import figure, percent
from engine.dataset import Dataset, error_text
from engine.dataset.groups import nouns_of
from engine.findings.finding import AsTuned, Finding, FitEvidence, Fix
from engine.validation import loss
from engine.validation.nested import Validation
from engine.validation.plain_test import PlainTest
from engine.validation.skill import Skill, skill_of

MODEST_GAIN = 0.3  # of the null model's error: with less, under half the variance is explained
LIKELY = 1.0  # standard errors
RETUNE = Fix("Use the tuned values", "retune")


def has_skill(validation: Validation) -> bool:
    return skill_of(validation).is_clear


def skill_text(found: Skill) -> str:
    """Completes “That is …”. The words change by degrees, and are none for a good model."""
    if not found.is_useful:
        return "no better than guessing" if found.gain <= 0 else "hardly better than guessing"
    is_modest = found.gain < MODEST_GAIN
    better = f"{'only ' if is_modest else ''}{percent(found.gain)} better than guessing"
    if found.is_clear:
        return better if is_modest else ""
    return f"{better}, which {'may' if found.evidence > LIKELY else 'could easily'} be luck"


def skill(evidence: FitEvidence) -> Iterator[Finding]:
    data, found = evidence.data, skill_of(evidence.validation)
    if grade := skill_text(found):
        ours, null = (error_text(data, error) for error in (found.error, found.null_error))
        is_likely = found.is_useful and found.evidence > LIKELY
        advice = (
            "Take these predictions as hints" if is_likely else "Do not rely on these predictions"
        )
        message = f"The model is {grade}: its error is {ours} on rows it has not seen, "
        message += f"against {null}."
        if nouns := nouns_of(data, ~evidence.validation.units.is_held):
            message += f" Both are for a measured {nouns}."
        remedy = f"{advice}. Add rows, or columns that affect {data.target.name}."
        if found.is_clear:
            yield Finding("weak-skill", "note", message, remedy, "errors")
        else:
            yield Finding("no-skill", "warning", message, remedy, "errors")


def raised_lambda(evidence: FitEvidence) -> Iterator[Finding]:
    model = evidence.validation.model
    if model.lam > model.spec.lam:
        yield Finding(
            "lambda-raised",
            "note",
            f"λ = {figure(model.spec.lam)} is smaller than the rounding errors of the "
            f"arithmetic, so λ = {figure(model.lam)} was used.",
            "Quote the λ that was used, or return to the tuned values.",
            "map",
            fix=RETUNE if evidence.validation.options.by_hand else None,
        )


def hand_set_values(evidence: FitEvidence) -> Iterator[Finding]:
    """Names the one failure region that a hand-set σ and λ are in, if they do harm."""
    data, validation, tuned = evidence.data, evidence.validation, evidence.as_tuned
    if tuned is None:
        return
    model, options = validation.model, validation.options
    usual = ~model.is_doubted[validation.counted]  # an accident would swamp any change
    cluster, outcome = validation.cluster[validation.counted][usual], data.samples.outcome
    change = loss.error_change(validation.losses[usual], tuned.losses[usual], cluster, outcome)
    error = float(outcome.error(tuned.losses[usual].mean()))
    is_worse = change.value > max(0.1 * error, change.se)
    is_shorter = _log_ratios(validation, tuned)[0] < 0
    is_isolated = is_shorter and model.likeness_at(model.nearest_sigma) < 0.01
    if is_worse or (is_isolated and options.model == "textbook"):
        code, message, remedy = _failure_region(evidence, tuned)
        ours, best = error_text(data, evidence.errors.usual.error.value), error_text(data, error)
        message += f" The error is {ours}, against {best} as tuned."
        yield Finding(code, "warning", message, remedy, "map", fix=RETUNE)


def _log_ratios(validation: Validation, tuned: AsTuned) -> tuple[float, float]:
    """Of σ and of λ to their tuned values. Zero for one that was not set by hand."""
    spec, options = validation.model.spec, validation.options
    is_sigma_set = options.sigma is not None or options.sigma_factor != 1
    is_lam_set = options.lam is not None or options.lam_factor != 1
    return (
        log(spec.sigma / tuned.sigma) if is_sigma_set else 0.0,
        log(spec.lam / tuned.lam) if is_lam_set else 0.0,
    )


def _failure_region(evidence: FitEvidence, tuned: AsTuned) -> tuple[str, str, str]:
    """The code, message and remedy for whichever of σ and λ is most to blame."""
    model, training = evidence.validation.model, evidence.errors.training.error.value
    sigma_shift, lam_shift = _log_ratios(evidence.validation, tuned)
    sigma, lam = f"σ = {figure(model.spec.sigma)}", f"λ = {figure(model.lam)}"
    fitted = f"its own rows by {error_text(evidence.data, training)}"
    is_isolated = model.likeness_at(model.nearest_sigma) < 0.1
    if sigma_shift < 0 and (is_isolated or -2 * sigma_shift > abs(lam_shift)):
        message = (
            f"{sigma} is too small: rows barely see their neighbours, so between them the model "
            "falls back on the average."
        )
        return "sigma-too-small", message, f"Raise σ towards {figure(tuned.sigma)}."
    if 4 * sigma_shift > abs(lam_shift) and training > tuned.training_error:
        message = f"{sigma} is too large: all rows look alike, so local detail is lost."
        return "sigma-too-large", message, f"Lower σ towards {figure(tuned.sigma)}."
    if training < tuned.training_error:
        message = f"{lam} is too small: the model chases noise, missing {fitted} only."
        return "overfit", message, f"Raise λ towards {figure(tuned.lam)}."
    message = f"{lam} is too large: the model is too stiff, missing even {fitted}."
    return "underfit", message, f"Lower λ towards {figure(tuned.lam)}."


def mismatch(evidence: FitEvidence) -> Iterator[Finding]:
    data, errors = evidence.data, evidence.errors
    test, validation = errors.usual.error, errors.validation.error
    if data.has_scans:  # tuning saw one scan of each sample, and so flatters the validation error
        return
    if test.value > max(1.4 * validation.value, validation.value + 2 * test.se):
        apart = data.time
        cause = (
            f"Predicting across {apart} is harder" if apart else "Tuning has flattered the latter"
        )
        yield Finding(
            "test-mismatch",
            "warning" if apart else "note",
            f"The test error, {error_text(data, test.value)}, is well above the validation error, "
            f"{error_text(data, validation.value)}. {cause}.",
            "Quote the test error, as the verdict does. More rows narrow the gap.",
            "errors",
        )


def final_mismatch(data: Dataset, validation: Validation, test: PlainTest) -> Finding | None:
    if test.against_stated != "above":
        return None
    return Finding(
        "test-mismatch",
        "warning",
        f"The final test's error, {error_text(data, test.judged.error.value)}, is well above the "
        f"{error_text(data, validation.error.value)} that cross-validation expected.",
        "Quote the final test. Check whether its rows differ from the training rows.",
        "drift",
    )
