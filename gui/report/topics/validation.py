"""How well a result can be predicted."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from engine.base import InputError, Progress, share
from engine.findings.curve import diagnose_curve
from engine.findings.fit import final_mismatch
from engine.study import looks
from engine.study.study import Study
from engine.validation import drift
from engine.validation.comparison import compare
from engine.validation.curve import learning_curves, without_baseline
from engine.validation.replay import replay
from engine.validation.sigma_lambda import surface
from engine.wording import tabulation, verdict
from gui.plotting.figures import fit, learning, profile, rankings, rows
from gui.report.section import Section

CURVES, CURVE_POINTS = 3, 120
NEWEST = 0.3  # of the rows
MOST_SHIFTS = 12


def the_fit(study: Study, progress: Progress) -> Iterator[Section]:
    data, profiler = study.data, study.profiler
    cuts = profiler.slices(profiler.typical, profiler.metadata.ranking[:CURVES], CURVE_POINTS)
    curves = [partial(profile.curve, data=data, cut=c, title="Changing one column") for c in cuts]
    typical = tabulation.settings_text(data, profiler.typical)
    said = [f"The curves pass through a typical row: {typical}."] * (
        len(data.fields) > 1 and bool(cuts)
    )
    yield Section("The fit", said, [partial(fit.parity, study=study), *curves])


def errors(study: Study, progress: Progress) -> Iterator[Section]:
    yield Section(
        "Errors",
        [tabulation.coverage_text(study.errors)],
        [partial(fit.residuals, study=study), partial(fit.distribution, study=study)],
        tabulation.errors_table(study.data, study.errors),
    )


def findings(study: Study, progress: Progress) -> Iterator[Section]:
    said = [f"{f.severity.capitalize()}: {f.message} {f.remedy}" for f in study.findings]
    yield Section("Findings", said or ["No check found a problem."])


def final_test(study: Study, progress: Progress) -> Iterator[Section]:
    *earlier, last = looks.looks_at(study.project)
    said, figures = [last.statement, *last.details, looks.about_looks(study.project, study)], []
    if last.model == study.identity:
        with suppress(InputError):  # the test was run on another file
            test = looks.run_sealed(study, study.project.response.claim)
            if (test.statement, test.details) == (last.statement, last.details):  # no new look
                figures.append(partial(fit.final_rows, data=study.data, test=test))
                if mismatch := final_mismatch(study.data, study.validation, test.error):
                    said.append(f"{mismatch.message} {mismatch.remedy}")
    table = [["Earlier looks", ""], *([look.when, look.statement] for look in earlier)]
    yield Section("Final test", said, figures, table if earlier else ())


def other_methods(study: Study, progress: Progress) -> Iterator[Section]:
    *_, found = compare(study.data, study.validation, progress)
    yield Section(
        "Other methods",
        [found.statement],
        [partial(rankings.comparison, data=study.data, found=found)],
        tabulation.comparison_table(study.data, found),
        f"{found.equation}\n\n{found.tree}",
    )


def sigma_lambda_map(study: Study, progress: Progress) -> Iterator[Section]:
    *_, found = surface(study.validation, progress)
    now = (study.model.spec.sigma, study.model.spec.lam)
    figure = partial(learning.sigma_lambda, study=study, found=found, now=now)
    yield Section("σ–λ map", [found.caveat], [figure])


def newest_rows(study: Study, progress: Progress) -> Iterator[Section]:
    count = max(round(NEWEST * len(study.data.samples)), 1)
    found = drift.newest_against_rest(study.data, study.validation, count, progress)
    yield Section(
        "Is the old data still valid?",
        [f"The newest {NEWEST:.0%} of the rows against the rest.", found.statement],
        [partial(rows.shift, data=study.data, found=found.clearest)],
        tabulation.drift_table(found)[: MOST_SHIFTS + 1],
    )


def more_data(study: Study, progress: Progress) -> Iterator[Section]:
    data, options, others = study.data, study.validation.options, []
    *_, curve = learning_curves(data, options, study.model.is_doubted, share(progress, 0, 0.6))
    if plain := without_baseline(data, options):
        *_, other = learning_curves(*plain, study.model.is_doubted, share(progress, 0.6, 1))
        others.append(("without the baseline", other))
    finding = diagnose_curve(data, curve)
    figure = partial(learning.learning_curve, study=study, curve=curve, others=others)
    yield Section("Would more data help?", [f"{finding.message} {finding.remedy}"], [figure])


def as_it_arrived(study: Study, progress: Progress) -> Iterator[Section]:
    *_, found = replay(study.data, study.validation.options, progress)
    figure = partial(learning.replay, study=study, found=found)
    yield Section("As the data arrived", [found.statement(study.data)], [figure])


def methods(study: Study, progress: Progress) -> Iterator[Section]:
    yield Section("Methods", [verdict.methods(study.data, study.validation, study.errors)])
