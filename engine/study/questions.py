"""What the panes and the report ask of a study. Each question is defined once, with its key."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.base import InputError, Progress
from engine.dataset import Dataset
from engine.explanation.band_effects import BandEffects, band_effects
from engine.explanation.effects import MainEffect, main_effects
from engine.explanation.effects_table import Effect, EffectsTable, table_if_any
from engine.explanation.embedding import Embedding, embedding
from engine.explanation.importance import Importance, importances
from engine.explanation.interactions import (
    Interaction,
    InteractionCurves,
    interaction_curves,
    interactions,
)
from engine.numerics.inputs.spectrum import Spectrum
from engine.project.project import Project
from engine.study import arrays
from engine.study.overview import ColumnOverview, overview
from engine.study.store import FEW, Question, Store, T
from engine.study.study import Study
from engine.table.matching import matched
from engine.table.table import Table
from engine.validation import drift
from engine.validation.comparison import Comparison, compare
from engine.validation.curve import LearningCurve, learning_curves, without_baseline
from engine.validation.replay import Replay, replay
from engine.validation.sigma_lambda import ErrorSurface, surface

NEWEST_PERCENT = 30  # of the rows, unless the user says otherwise
MOST_PAIRS = 8  # whose curves are worked out
Curves = tuple[LearningCurve, LearningCurve | None]  # the second without the baseline
RowMap = tuple[Dataset, Embedding]


@dataclass(frozen=True, eq=False)
class Effects:
    table: EffectsTable | None
    curves: list[MainEffect]


@dataclass(frozen=True, eq=False)
class Pairs:
    table: EffectsTable | None
    ranked: Sequence[Interaction | Effect]
    curves: list[InteractionCurves]  # of the first few


def about(
    study: Study, kind: str, work: Callable[[Progress], Iterable[T]], *asked: Hashable
) -> Question[T]:
    """`work` may read the study's data and models, and whatever `asked` stands for."""
    return Question(study.store, kind, (study.key, *asked), work)


def comparison(study: Study) -> Question[Comparison]:
    def work(progress: Progress) -> Iterator[Comparison]:
        return compare(study.data, study.validation, progress)

    return about(study, "comparison", work)


def sigma_lambda(study: Study) -> Question[ErrorSurface]:
    """The sliders move about on this map, and leave it as it is."""

    def work(progress: Progress) -> Iterator[ErrorSurface]:
        return surface(study.validation, progress)

    options = study.validation.options
    return Question(study.store, "σ–λ map", (study.origin, options.sigma, options.lam), work)


def drift_of_newest(study: Study, percent: int = NEWEST_PERCENT) -> Question[drift.Drift]:
    count = max(round(len(study.data.samples) * percent / 100), 1)

    def work(progress: Progress) -> Iterator[drift.Drift]:
        yield drift.newest_against_rest(study.data, study.validation, count, progress)

    return about(study, "drift", work, count)


def drift_in(study: Study, newer: Table) -> Question[drift.Drift]:
    """The rows of another file, which are read as the project reads its own."""
    project, data = study.project, study.data

    def work(progress: Progress) -> Iterator[drift.Drift]:
        table = matched(newer, project.table, arrays.needed_ids(project))
        rows = np.arange(len(table))
        samples = arrays.tested_samples(project, table, rows, data)
        yield drift.against(data, study.validation, samples)

    return replace(about(study, "drift in a file", work, project.model_inputs, newer), most=1)


def learning(study: Study) -> Question[Curves]:
    def work(progress: Progress) -> Iterator[Curves]:
        options, is_doubted = study.validation.options, study.model.is_doubted
        for curve in learning_curves(study.data, options, is_doubted, progress):
            yield curve, None
        if plain := without_baseline(study.data, options):
            for other in learning_curves(*plain, is_doubted, progress):
                yield curve, other

    return about(study, "learning curve", work)


def as_it_arrived(study: Study) -> Question[Replay]:
    def work(progress: Progress) -> Iterator[Replay]:
        return replay(study.data, study.validation.options, progress)

    return about(study, "replay", work)


def importance(study: Study, held: int | None = None) -> Question[list[Importance]]:
    def work(progress: Progress) -> Iterator[list[Importance]]:
        yield importances(study.data, study.validation, progress, held)

    return about(study, "importance", work, held)


def table_of_effects(study: Study) -> Question[EffectsTable | None]:
    def work(progress: Progress) -> Iterator[EffectsTable | None]:
        yield table_if_any(study.profiler, study.validation)

    return about(study, "effects table", work)


def effects(study: Study) -> Question[Effects]:
    def work(progress: Progress) -> Iterator[Effects]:
        table = table_of_effects(study).answer()
        yield Effects(table, main_effects(study.profiler, study.validation, progress, table))

    return about(study, "effects", work)


def pairs(study: Study) -> Question[Pairs]:
    def work(progress: Progress) -> Iterator[Pairs]:
        profiler, validation, curves = study.profiler, study.validation, []
        table = table_of_effects(study).answer()
        ranked = table.pairs if table else interactions(profiler, validation, progress)
        for one in ranked[:MOST_PAIRS]:
            progress(1, "Averaging over the rows")
            curves.append(interaction_curves(profiler, validation, one.columns, table))
        yield Pairs(table, ranked, curves)

    return about(study, "interactions", work)


def bands(study: Study) -> Question[list[BandEffects]]:
    """One for each spectrum among the features."""

    def work(progress: Progress) -> Iterator[list[BandEffects]]:
        spectra = [one for one in study.data.samples.structured if isinstance(one, Spectrum)]
        if not spectra:
            raise InputError("No spectrum is among the features.")
        yield [band_effects(study.model, one, progress) for one in spectra]

    return replace(about(study, "bands", work), most=FEW)


def map_of_rows(study: Study) -> Question[RowMap]:
    """The map keeps the model, to place new rows with."""

    def work(progress: Progress) -> Iterator[RowMap]:
        seed = study.validation.options.seed
        yield study.data, embedding(study.data.samples, study.model, seed, progress)

    return replace(about(study, "map of rows", work), most=FEW, holds_large_model=study.is_large)


def map_without_model(store: Store, project: Project) -> Question[RowMap]:
    def work(progress: Progress) -> Iterator[RowMap]:
        data = arrays.dataset(project)
        yield data, embedding(data.samples, None, project.options.seed, progress)

    return Question(store, "map without a model", project.model_inputs, work, most=1)


def columns(store: Store, project: Project) -> Question[list[ColumnOverview]]:
    return Question(store, "overview", project.model_inputs, lambda _: [overview(project)], most=1)
