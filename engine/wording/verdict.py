"""The result in a sentence or two, and the methods paragraph that goes with it."""

from collections.abc import Iterator, Sequence

import numpy as np

import engine
from engine.base import phrases
from engine.dataset import Dataset, Field, error_text
from engine.dataset.groups import nouns_of
from engine.explanation.differences import input_name
from engine.findings import structured
from engine.findings.fit import skill_text
from engine.numerics.kernel import Member
from engine.numerics.kernels import KERNELS
from engine.numerics.outcome import factor_text
from engine.validation.errors import NOISE_SOURCES, Errors, Noise
from engine.validation.nested import Validation
from engine.validation.skill import skill_of
from engine.wording import knowledge
from engine.wording.borrowing import borrowing_methods

FEW_UNITS = 20  # held-out settings or groups
MOSTLY = 0.8  # the share of the model that is a quadratic
LITTLE_LEFT, NEAR_NOISE = 1.25, 3.0  # the error over the noise


def verdict(data: Dataset, validation: Validation, errors: Errors) -> str:
    return " ".join(
        [
            _headline(data, validation),
            *_other_errors(data, validation, errors),
            *_judgement(data, validation, errors),
            *_caveats(data, validation, errors),
        ]
    )


def _headline(data: Dataset, validation: Validation) -> str:
    error, null = validation.error.value, validation.null_error.value
    name, unseen = phrases.shorten(data.target.name, 60), _tested_on(data, validation)
    if data.samples.outcome.is_numeric:
        return (
            f"Predicts {name} to {_typical_miss(data, error, 'about ')} {unseen}; "
            f"guessing {validation.guess_text} misses by {_size(data, null)}."
        )
    return (
        f"Gets {name} right in {phrases.percent(1 - error)} of cases {unseen}; "
        f"guessing the commonest class gets {phrases.percent(1 - null)}."
    )


def _other_errors(data: Dataset, validation: Validation, errors: Errors) -> Iterator[str]:
    """What the error is over, and what it is for known groups or without the doubted rows."""
    if data.samples.has_curves:
        runs = phrases.count_of(len(data.samples.rows_of_runs), "run")
        yield f"The error is over whole curves, from {runs}."
    if known := errors.in_known_groups:
        nouns = _with_article(nouns_of(data, ~validation.units.is_held))
        yield f"For {nouns} already measured it is {_typical_miss(data, known.error.value)}."
    undoubted = errors.undoubted
    if undoubted and _size(data, undoubted.error.value) != _size(data, validation.error.value):
        count = int((validation.model.is_doubted & validation.counted).sum())
        noun = "doubted row" if data.point_ids is None else "doubted point"
        miss = _typical_miss(data, undoubted.error.value)
        yield f"Without {phrases.count_of(count, noun)} it is {miss}."


def _judgement(data: Dataset, validation: Validation, errors: Errors) -> Iterator[str]:
    if grade := skill_text(skill_of(validation)):
        yield f"That is {grade}."
    elif (noise := errors.noise) and noise.is_measured:
        yield _about_noise(data, noise, errors.usual.error.value)
    if _is_quadratic(validation, errors):
        yield "A quadratic describes the data well."


def _caveats(data: Dataset, validation: Validation, errors: Errors) -> Iterator[str]:
    if validation.is_anchor.any():
        yield "No run tests the shape between the centre and the outer runs."
    if errors.units < FEW_UNITS:
        low, high = (error_text(data, end) for end in errors.likely)
        few = "to test on" if data.group or errors.in_known_groups else "rows"
        which = "the true error without doubted rows" if errors.undoubted else "the true error"
        yield f"With so few {few}, {which} may be anything from {low} to {high}."
    if validation.options.by_hand:
        yield "Picking σ or λ by watching this error makes it a little optimistic."


def _is_quadratic(validation: Validation, errors: Errors) -> bool:
    """The model is mostly one, predicts well, and leaves little beyond any measured noise."""
    skill, noise = skill_of(validation), errors.noise
    is_rough = noise is not None and noise.is_measured and skill.error > NEAR_NOISE * noise.value
    is_good = skill.is_clear and skill.gain > 0.5
    numbers = validation.samples.x[:, validation.samples.inputs.numbers]
    can_curve = any(len(np.unique(values)) > 2 for values in numbers.T)
    return validation.model.quadratic_share > MOSTLY and is_good and can_curve and not is_rough


def about_doubtful_inputs(
    names: Sequence[str], without: tuple[Dataset, Validation] | None = None
) -> str:
    """`without` is the model that does not use them."""
    listed = phrases.listing([phrases.shorten(name, 30) for name in names], 4)
    verb, them = ("may be results", "them") if len(names) > 1 else ("may be a result", "it")
    said = f"It uses {listed}, which {verb} of the run too"
    if without is None:
        return f"{said}."
    data, error = without[0], without[1].error.value
    if not data.samples.outcome.is_numeric:
        return f"{said}: without {them}, {phrases.percent(1 - error)} are right."
    return f"{said}: without {them}, it is {_typical_miss(data, error)}."


def _typical_miss(data: Dataset, error: float, about: str = "") -> str:
    if data.samples.outcome.is_by_ratio:
        return f"within a factor of {about}{factor_text(error)}"
    return f"{about}±{error_text(data, error)}"


def _size(data: Dataset, error: float) -> str:
    if data.samples.outcome.is_by_ratio:
        return f"a factor of {factor_text(error)}"
    return error_text(data, error)


def _tested_on(data: Dataset, validation: Validation) -> str:
    if data.time:
        return "on later rows"
    if data.samples.tied is not None:
        return f"on {_with_article(data.group)} it has not seen"
    nouns = [data.group] if data.group else []
    if validation.losses_between.any():
        nouns += [field.noun for field in _known_groups(data, validation)]
    if nouns:
        return f"on a new {phrases.listing(nouns)}"
    return structured.question(data) or "on settings it has not seen"


def _with_article(noun: str) -> str:
    return f"{'an' if noun[:1] in tuple('aeiouAEIO') else 'a'} {noun}"


def _known_groups(data: Dataset, validation: Validation) -> list[Field]:
    return [data.groups[at] for at in np.flatnonzero(~validation.units.is_held)]


def _about_noise(data: Dataset, noise: Noise, error: float) -> str:
    size = _size(data, noise.value)
    if not noise.is_firm:
        return f"The few repeats differ by {size}."
    source = "Repeats differ by" if noise.source == "replicates" else "The stated noise is"
    if error < LITTLE_LEFT * noise.value:
        return f"{source} {size}, so little is left to gain."
    return f"{source} {size}."


def methods(data: Dataset, validation: Validation, errors: Errors) -> str:
    spec, samples = validation.model.spec, data.samples
    features = phrases.listing([input_name(data, one) for one in samples.inputs.each], 12)
    scale = " on a logarithmic scale" if spec.target.log else ""
    return " ".join(
        [
            f"{data.target.title} was modelled{scale} by kernel ridge {samples.outcome.task} in "
            f"ridgelab {engine.__version__}, from {features}, using {len(samples):,} rows at "
            f"{samples.distinct:,} distinct settings.",
            *_curves(data),
            *_baselines(data, validation),
            *borrowing_methods(data, validation.model),
            *structured.input_methods(data, validation.model),
            _kernel(data, validation),
            *_treatment(data, validation),
            _testing(data, validation),
            *_outcome(data, validation, errors),
        ]
    )


def _curves(data: Dataset) -> list[str]:
    if data.axis is None:
        return []
    runs = len(data.samples.rows_of_runs)
    return [f"Each of those rows was one point along {data.axis.name}, of one of {runs:,} curves."]


def _baselines(data: Dataset, validation: Validation) -> list[str]:
    samples, options = data.samples, validation.model.target.options
    said = knowledge.methods(data, validation)
    if options.linear_baseline and samples.outcome.is_numeric:
        said.append("A ridge-penalised linear trend was removed first.")
    if options.lower is not None or options.upper is not None:
        ends = ("no limit" if end is None else f"{end:g}" for end in (options.lower, options.upper))
        said.append(f"Predictions were bounded ({' to '.join(ends)}).")
    return said


def _kernel(data: Dataset, validation: Validation) -> str:
    spec, options = validation.model.spec, validation.options
    values = f"σ = {phrases.figure(spec.sigma)}, λ = {phrases.figure(validation.model.lam)}"
    if validation.model.lam > spec.lam:
        values += f", raised from {phrases.figure(spec.lam)} to outweigh rounding errors"
    by_hand = ", after adjustment by hand" if options.by_hand else ""
    if options.model == "textbook":
        kernel = KERNELS[options.kernel]
        formula = kernel.formula
        if kernel.shape:
            formula += f", {kernel.shape.symbol} = {options.kernel_shape or kernel.shape.default:g}"
        inner = f"{options.inner_folds}-fold" if options.inner_folds else "leave-one-out"
        return (
            f"The kernel was {kernel.title}, {formula}, where r is the distance "
            f"between {'standardised' if options.standardize else 'unscaled'} features over σ, "
            f"tuned by {inner} cross-validation ({values}{by_hand})."
        )
    kernels = list(dict.fromkeys(_terms_text(member) for member in spec.members))
    subject = "The kernel was"
    if len(spec.members) > 1:
        weights = phrases.listing([f"{member.weight:.2f}" for member in spec.members])
        subject = f"The model averaged {len(spec.members)} kernels, with weights {weights}, each"
    said = [
        f"{subject} a sum of terms: {'; or '.join(kernels)}.",
        f"Tuning maximised the marginal likelihood under weak priors ({values}{by_hand}).",
    ]
    if validation.model.settings.groups is not None:
        names = phrases.listing([field.name for field in data.groups])
        said.append(f"The groups were those of {names}, and predictions were for a new group.")
    return " ".join(said)


def _terms_text(member: Member) -> str:
    return phrases.listing(list(dict.fromkeys(term.wording for term in member.kernel.terms)), 8)


def _treatment(data: Dataset, validation: Validation) -> list[str]:
    """How censored, incomplete and outlying rows were treated."""
    samples, model, said = data.samples, validation.model, []
    if not samples.outcome.is_numeric:
        return []
    if bounds := int(model.spec.measured(samples).is_censored.sum()):
        zeros = ", zeros included," if bounds > np.count_nonzero(samples.side) else ""
        said.append(
            f"Censored results ({bounds:,}){zeros} entered through a Tobit likelihood, by "
            "expectation propagation."
        )
    if samples.side.any():
        said.append("Their residual was the distance on the wrong side of the limit.")
    if gaps := int(np.isnan(samples.x).any(axis=1).sum()):
        said.append(f"Rows with a blank input ({gaps:,}) had their noise widened accordingly.")
    if doubted := int(model.is_doubted.sum()):
        said.append(
            f"Likely outliers ({doubted:,}), found from leave-one-out residuals under a Student-t "
            "mixture and anew in each fold, were down-weighted; none was removed from the test."
        )
    return said


def _testing(data: Dataset, validation: Validation) -> str:
    folds, seed = len(validation.folds), validation.options.seed
    together = f"the rows of one {data.group}" if data.group else "replicates"
    if validation.closed_form:
        return (
            f"Error was estimated by leaving out each setting in turn, with {together} kept "
            f"together, on the {int(validation.counted.sum()):,} rows that scaling and "
            f"tuning never saw (seed {seed})."
        )
    kind = f"{folds} forward folds in order of {data.time}" if data.time else ""
    return (
        f"Error was estimated by {kind or f'nested {folds}-fold cross-validation'} (seed {seed}), "
        f"with {together} kept together, and scaling, imputation and tuning repeated in each fold."
        f"{' The centre runs were trained on in every fold.' if validation.is_anchor.any() else ''}"
    )


def _outcome(data: Dataset, validation: Validation, errors: Errors) -> list[str]:
    error, null = validation.error, validation.null_error.value
    size = Field("", data.samples.outcome.error_unit(data.target.unit)[0]).size
    if errors.noise is None:
        return [
            f"It misjudged {phrases.percent(error.value)} of held-out rows (standard error "
            f"{phrases.percent(error.se)}), against {phrases.percent(null)} for the commonest "
            "class. Probabilities were calibrated on held-out scores."
        ]
    guess = "the mean curve" if data.samples.has_curves else "the mean"
    covered = f" and covered {phrases.percent(errors.coverage)}" if errors.coverage else ""
    said = [
        f"The held-out RMSE was {size(error.value)} (standard error {size(error.se)}), against "
        f"{size(null)} for {guess}; the noise was {size(errors.noise.value)} "
        f"({NOISE_SOURCES[errors.noise.source].replace('you stated it', 'stated')}).",
    ]
    if errors.undoubted:
        said.append(f"Without the down-weighted rows it was {size(errors.undoubted.error.value)}.")
    if errors.in_known_groups:
        said.append(
            "It includes the fitted variance between groups, without which it was "
            f"{size(errors.in_known_groups.error.value)}."
        )
    return [*said, f"The 90% intervals were calibrated on held-out residuals{covered}."]
