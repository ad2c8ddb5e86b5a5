"""How well a result can be predicted."""

from collections.abc import Iterator
from functools import partial

from engine.base import Progress
from engine.explanation.groups import components
from engine.findings.curve import diagnose_curve
from engine.findings.fit import final_mismatch
from engine.findings.groups import about_component
from engine.study import looks, questions
from engine.study.study import Study
from engine.wording import tabulation, verdict
from gui.plotting.figures import fit, learning, profile, rankings, rows
from gui.plotting.figures.groups import between_groups
from gui.report.section import Section

CURVES, CURVE_POINTS = 3, 120


def the_fit(study: Study, progress: Progress) -> Iterator[Section]:
    data, profiler = study.data, study.profiler
    cuts = profiler.slices(profiler.typical, profiler.metadata.ranking[:CURVES], CURVE_POINTS)
    curves = [partial(profile.curve, data=data, cut=c, title="Changing one column") for c in cuts]
    typical = tabulation.settings_text(data, profiler.typical)
    said = []
    if cuts and len(data.fields) > 1:
        said.append(f"The curves pass through a typical row: {typical}.")
    yield Section("The fit", said, [partial(fit.parity, study=study), *curves])


def errors(study: Study, progress: Progress) -> Iterator[Section]:
    yield Section(
        "Errors",
        [tabulation.coverage_text(study.errors)],
        [partial(fit.residuals, study=study), partial(fit.distribution, study=study)],
        tabulation.errors_table(study.data, study.errors),
    )


def has_groups(study: Study) -> bool:
    return bool(components(study.data, study.model))


def groups(study: Study, progress: Progress) -> Iterator[Section]:
    parts = components(study.data, study.model)
    yield Section(
        "Groups",
        [about_component(study.data, study.model, part) for part in parts],
        [partial(between_groups, study=study, grouping=place) for place in range(len(parts))],
    )


def findings(study: Study, progress: Progress) -> Iterator[Section]:
    said = [f"{f.severity.capitalize()}: {f.message} {f.remedy}" for f in study.findings]
    yield Section("Findings", said or ["No check found a problem."])


def final_test(study: Study, progress: Progress) -> Iterator[Section]:
    *earlier, last = looks.looks_at(study.project)
    said, figures = [last.statement, *last.details], []
    if test := looks.last_test_again(study):
        said = test.paragraphs
        figures.append(partial(fit.final_rows, data=study.data, test=test))
        if mismatch := final_mismatch(study.data, study.validation, test.plain):
            said.append(f"{mismatch.message} {mismatch.remedy}")
    said.append(looks.about_looks(study.project, study))
    table = [["Earlier looks", ""], *([look.when, look.statement] for look in earlier)]
    yield Section("Final test", said, figures, table if earlier else ())


def other_methods(study: Study, progress: Progress) -> Iterator[Section]:
    found = questions.comparison(study).answer(progress)
    yield Section(
        "Other methods",
        [found.statement],
        [partial(rankings.comparison, data=study.data, found=found)],
        tabulation.comparison_table(study.data, found),
    )
    for title, caption, text in (
        ("The linear equation", "A straight-line fit", found.equation),
        ("The small tree", "A decision tree, fitted", found.tree),
    ):
        if text:
            said = f"{caption} to all the rows, for comparison. No prediction here comes from it."
            yield Section(title, [said], plain=text, is_minor=True)


def sigma_lambda_map(study: Study, progress: Progress) -> Iterator[Section]:
    found = questions.sigma_lambda(study).answer(progress)
    now = (study.model.spec.sigma, study.model.spec.lam)
    figure = partial(learning.sigma_lambda, study=study, found=found, now=now)
    yield Section("σ–λ map", [found.caveat], [figure])


def newest_rows(study: Study, progress: Progress) -> Iterator[Section]:
    found = questions.drift_of_newest(study).answer(progress)
    yield Section(
        "Is the old data still valid?",
        [f"The newest {questions.NEWEST_PERCENT}% of the rows against the rest.", found.statement],
        [partial(rows.shift, data=study.data, found=found.clearest)],
        tabulation.drift_table(found),
    )


def more_data(study: Study, progress: Progress) -> Iterator[Section]:
    curve, plain = questions.learning(study).answer(progress)
    others = [("without the baseline", plain)] if plain else []
    finding = diagnose_curve(study.data, curve)
    figure = partial(learning.learning_curve, study=study, curve=curve, others=others)
    yield Section("Would more data help?", [f"{finding.message} {finding.remedy}"], [figure])


def as_it_arrived(study: Study, progress: Progress) -> Iterator[Section]:
    found = questions.as_it_arrived(study).answer(progress)
    figure = partial(learning.replay, study=study, found=found)
    yield Section("As the data arrived", [found.statement(study.data)], [figure])


def methods(study: Study, progress: Progress) -> Iterator[Section]:
    yield Section("Methods", [verdict.methods(study.data, study.validation, study.errors)])
