"""What a report can hold. A new topic is a function that yields sections, listed in `TOPICS`."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial

from engine.base import InputError, Progress, share
from engine.project.forms import has_spectrum
from engine.study import looks
from engine.study.study import Study
from gui.report.section import Section, Topic
from gui.report.topics import (
    curves,
    data,
    explanation,
    planning,
    prediction,
    recipe,
    routine,
    runs,
    spectra,
    validation,
)


def _recipe_and_goals(studies: Sequence[Study], progress: Progress) -> Iterator[Section]:
    yield from recipe.first_page(studies, share(progress, 0, 0.7))
    yield from planning.goals_and_profiles(studies, share(progress, 0.7, 1))


TOPICS = (
    Topic("fit", "The fit", validation.the_fit, is_usual=True),
    Topic(
        "curves",
        "Curves",
        curves.held_out_curves,
        suits=lambda study: study.data.samples.has_curves,
        is_usual=True,
    ),
    Topic("errors", "Errors", validation.errors, is_usual=True),
    Topic("groups", "Groups", validation.groups, suits=validation.has_groups, is_usual=True),
    Topic("findings", "Findings", validation.findings, is_usual=True),
    Topic(
        "test",
        "Final test",
        validation.final_test,
        suits=lambda study: bool(looks.looks_at(study.project)),
        is_usual=True,
    ),
    Topic(
        "frozen",
        "Since the freeze",
        routine.since_the_freeze,
        suits=lambda study: study.project.frozen_model is not None,
        is_usual=True,
    ),
    Topic("compare", "Other methods", validation.other_methods),
    Topic("sigma-lambda", "σ–λ map", validation.sigma_lambda_map),
    Topic("drift", "Is the old data still valid?", validation.newest_rows),
    Topic("curve", "Would more data help?", validation.more_data),
    Topic("replay", "As the data arrived", validation.as_it_arrived),
    Topic("importance", "Which columns matter", explanation.what_matters),
    Topic(
        "spectra",
        "Spectra",
        spectra.spectra,
        suits=lambda study: has_spectrum(study.project),
        is_usual=True,
    ),
    Topic("effects", "Effects", explanation.effects_of_inputs),
    Topic("interactions", "Interactions", explanation.pairs_of_inputs),
    Topic("rows", "Map of the rows", explanation.map_of_rows),
    Topic(
        "map",
        "Two-column map",
        planning.two_column_map,
        suits=lambda study: len(study.profiler.metadata.ranking) > 1,
    ),
    Topic(
        "costs",
        "Costs and decisions",
        prediction.costs,
        suits=lambda study: bool(study.data.target.levels and study.project.response.costs),
        is_usual=True,
    ),
    Topic(
        "predictions",
        "Predictions for blank rows",
        prediction.blank_rows,
        suits=lambda study: len(study.asked) > 0,
        is_usual=True,
    ),
    Topic(
        "goals",
        "Recipe, goals and operating window",
        together=_recipe_and_goals,
        suits=planning.has_goal,
        is_usual=True,
    ),
    Topic("next", "Next experiments", together=planning.next_runs),
    Topic("methods", "Methods", validation.methods, is_usual=True),
    Topic("runs", "The table of runs", together=runs.table_of_runs, is_usual=True),
)
USUAL = tuple(topic.key for topic in TOPICS if topic.is_usual)


def offered(studies: Sequence[Study]) -> list[Topic]:
    return [topic for topic in TOPICS if any(map(topic.suits, studies))]


def sections(studies: Sequence[Study], keys: Collection[str], progress: Progress) -> list[Section]:
    """Each result's, then those of all results together. The data is always described."""
    topics = [topic for topic in offered(studies) if topic.key in keys]
    steps = len(topics) * len(studies) or 1
    parts = (share(progress, done / steps, (done + 1) / steps) for done in range(steps))
    found, has_chapters = [], len(studies) > 1
    for study in studies:
        own = _of_one_result(study, topics, parts)
        if own and has_chapters:
            found.append(Section(study.data.target.title, is_chapter=True))
        found += own
    if found and has_chapters:
        found.append(Section("All results", is_chapter=True))
    last: list[Section] = []
    for topic in topics:
        if topic.together:
            own = _or_why_not(topic, partial(topic.together, studies, next(parts)))
            (last if topic.key == "runs" else found).extend(own)
    return [*found, *data.described(studies), *last]


def _of_one_result(
    study: Study, topics: Sequence[Topic], parts: Iterator[Progress]
) -> list[Section]:
    """Each topic takes the next of the `parts` of the progress bar."""
    found = []
    for topic in topics:
        if topic.each and topic.suits(study):
            found += _or_why_not(topic, partial(topic.each, study, next(parts)))
    return found


def _or_why_not(topic: Topic, work: "partial[Iterable[Section]]") -> list[Section]:
    """A section that was asked for is never just missing."""
    try:
        return list(work())
    except InputError as error:
        return [Section(topic.title, [str(error)])]
