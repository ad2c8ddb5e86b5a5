"""The main job: from a project to a validated model, its verdict and its findings."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.base import Floats, InputError, Ints, Progress, share, silent
from engine.dataset import Dataset
from engine.explanation.profile import ProfileMetadata, Profiler
from engine.findings import diagnose
from engine.findings.finding import AsTuned, FitEvidence
from engine.numerics import fitting
from engine.numerics.borrowing import Likeness, likenesses
from engine.numerics.model import Model
from engine.numerics.options import Options, Tuning
from engine.project import roles
from engine.project.frozen import Frozen
from engine.project.project import Project
from engine.project.runs import has_failed
from engine.project.versions import program_version
from engine.study import arrays
from engine.study.answers import answers_for
from engine.study.fingerprints import (
    digest_of,
    digest_of_values,
    fingerprint,
    named_digest,
    table_digest,
    with_folds,
)
from engine.study.frozen import Pinned, as_frozen, basis_of, pinned_for
from engine.study.related import borrowing_dataset, with_fits_from
from engine.study.saved_validation import validation_in, weights_in, with_validation
from engine.study.searches import Searches
from engine.study.store import Question, Store
from engine.study.study import NO_TARGET, Draft, Recalled, Study
from engine.table.cells.states import State
from engine.validation import errors
from engine.validation.nested import Validation, judged_like
from engine.validation.warm_start import WarmStart, warm_start
from engine.wording import verdict

PREVIEW_ABOVE, PREVIEW_SETTINGS = 1500, 400


class StudyCache:
    """Runs studies. It holds each result's latest models, and the store holds all else."""

    def __init__(self, tunings: Iterable[Tuning] = ()) -> None:
        self.store = Store()
        self._fitters: dict[tuple[int, Frozen | None], _Fitter] = {}  # by result
        for tuning in tunings:
            Searches(self.store).keep(tuning)

    def study(self, project: Project, progress: Progress = silent) -> Study:
        """Of the target."""
        *_, study = self.stages(project, progress, preview=False)
        assert isinstance(study, Study)
        return study

    def studies(
        self,
        project: Project,
        progress: Progress = silent,
        skip: Callable[[str], None] | None = None,
    ) -> list[Study]:
        """One for each modelled result, the target first.

        With `skip`, it hears why another result cannot be modelled, in place of an error.
        """
        others = [column for column in project.modelled if column.id != project.shown]
        part = 1 / (len(others) + 1)
        found = [self.study(project, share(progress, 0, part))]
        for done, column in enumerate(others, 1):
            step = share(progress, done * part, (done + 1) * part)
            try:
                found.append(self.study(project.showing(column.id), step))
            except InputError as error:
                if skip is None:
                    raise
                skip(f"{column.name} is not predicted. {error}")
        return found

    def stages(
        self, project: Project, progress: Progress, preview: bool = True
    ) -> Iterator[Recalled | Draft]:
        """Yields ever better drafts of the target's model, and last its study."""
        if project.shown is None:
            raise InputError(NO_TARGET)
        modelled = {project.shown, *(column.id for column in project.modelled)}
        keys = ((own, project.showing(own).frozen_model) for own in modelled)
        self._fitters = {key: self._fitters.get(key) or _Fitter(self.store) for key in keys}
        fitter = self._fitters[project.shown, project.frozen_model]
        if project.frozen_model:
            return _frozen_stages(fitter, project.frozen_model, project, progress)
        return fitter.stages(project, progress, preview)


@dataclass(frozen=True, eq=False)
class _Prepared:
    """A project's rows as arrays, with their digests."""

    inputs: tuple[object, ...]  # what they were made from
    data: Dataset
    digest: str  # of the numbers
    rows: str  # and of their folds
    named: str  # and of their names
    table: str  # of the whole table


class _Doubt(NamedTuple):
    """What the verdict says about inputs that may be results, and the search behind it."""

    text: str = ""
    searched: str = ""


class _Fitter:
    """Makes one result's studies, each starting from the last where it can."""

    def __init__(self, store: Store) -> None:
        self._store, self._searches = store, Searches(store)
        self._prepared: _Prepared | None = None
        self._latest: Study | None = None
        self._changed = 0  # results, since the latest study's searches last started cold

    def stages(
        self, project: Project, progress: Progress, preview: bool, pinned: Pinned | None = None
    ) -> Iterator[Recalled | Draft]:
        progress(0, "Preparing")
        prepared, options = self._prepare(project, pinned), project.options
        data, searched = prepared.data, fingerprint(prepared.rows, options.as_searched())
        _check_bounds(data, options)
        if latest := self._unchanged(data, options):
            yield self._reused(latest, project, prepared, progress)
            return
        for tuning in pinned.tunings_under(searched) if pinned else ():
            self._searches.keep(tuning)
        known = self._searches.known(searched)
        saved = validation_in(known, _verdict_basis(project, prepared))
        warm = None if known else self._warm_start(data, options)
        if saved.verdict:
            yield Recalled(data.target.id, saved.verdict)
        elif preview and not known:
            yield from _quick_drafts(project, data, warm, searched, share(progress, 0, 0.02))
        weights = None if pinned else weights_in(saved)  # a frozen model is solved, to be checked
        step = share(progress, 0.02, 0.25)
        model = self._searches.fit(data.samples, options, searched, step, warm, weights)
        data = judged_like(data, model)
        metadata = self._metadata(data, model, (prepared.named, searched))
        draft = Draft(project, data, model, Profiler(data, model, metadata), searched)
        yield draft
        step = share(progress, 0.25, 0.9)
        validation = self._searches.validate(model, searched, step, warm, saved.held_out)
        # A remembered warm start has an unknown history, so the next start is cold.
        was_warm = self._searches[searched].is_warm
        self._changed = warm.changed if warm else len(data.samples) if was_warm else 0
        self._latest = self._study(draft, prepared, validation, share(progress, 0.9, 1, "Checking"))
        self._store.release_large_models()
        yield self._latest

    def _reused(
        self, latest: Study, project: Project, prepared: _Prepared, progress: Progress
    ) -> Study:
        """The same model, for a project that differs only in its blank rows or its set-up."""
        doubt = self._doubt(project, share(progress, 0, 0.5))
        tunings = self._kept(doubt, prepared.rows, project.options)
        study = _asked_anew(latest, project, share(progress, 0.5, 1))
        return replace(study, doubt=doubt.text, tunings=tunings, table_digest=prepared.table)

    def _study(
        self, draft: Draft, prepared: _Prepared, validation: Validation, progress: Progress
    ) -> Study:
        """Adds the errors, the verdict, the findings and the answers for blank rows."""
        project, data, model, searched = draft.project, draft.data, draft.model, draft.searched
        summary = errors.summarize(data, validation, share(progress, 0, 0.2))
        as_tuned = self._reference(validation, prepared.rows, share(progress, 0.2, 0.8))
        about_error, tuning = verdict.verdict(data, validation, summary), self._searches[searched]
        if validation.closed_form:
            basis = _verdict_basis(project, prepared)
            self._searches.keep(with_validation(tuning, basis, validation, about_error))
        doubt = self._doubt(project, share(progress, 0.8, 0.9))
        asked, asked_x = _questions(project, data)
        step = share(progress, 0.9, 1)
        return Study(
            project=project,
            data=data,
            model=model,
            profiler=Profiler(data, model, draft.profiler.metadata, validation),
            searched=searched,
            validation=validation,
            errors=summary,
            diagnoses=diagnose(FitEvidence(data, validation, summary, as_tuned), progress),
            about_error=about_error,
            doubt=doubt.text,
            asked=asked,
            asked_x=asked_x,
            answers=answers_for(data, validation, project.table, asked, asked_x, step),
            identity=fingerprint(prepared.digest, project.options),
            tunings=self._kept(doubt, prepared.rows, project.options),
            # The same rows searched again, from a warm start, may end somewhere else.
            origin=digest_of_values(prepared.named, searched, tuning.model, tuning.folds),
            table_digest=prepared.table,
            store=self._store,
            likenesses=self._likenesses(model, searched),
        )

    def _prepare(self, project: Project, pinned: Pinned | None) -> _Prepared:
        """The dataset is the very same object while the training rows stay the same."""
        inputs = project.with_options(sigma_factor=1.0, lam_factor=1.0).model_inputs
        inputs += (pinned,)
        last = self._prepared
        if last and last.inputs == inputs:
            return last
        data = borrowing_dataset(project)
        if pinned:
            data = pinned.renumbered(data)
        digest = digest_of(data.samples)
        rows = with_folds(digest, data.samples)
        named = named_digest(rows, data)
        if last and last.named == named:
            data = last.data
        elif last:
            data = with_fits_from(last.data, data)
        self._prepared = _Prepared(inputs, data, digest, rows, named, table_digest(project.table))
        return self._prepared

    def _unchanged(self, data: Dataset, options: Options) -> Study | None:
        latest = self._latest
        if latest is None or latest.validation.options != options:
            return None
        return latest if latest.data is judged_like(data, latest.model) else None

    def _warm_start(self, data: Dataset, options: Options) -> WarmStart | None:
        latest = self._latest
        if latest is None or latest.validation.options != options:
            return None
        return warm_start(latest.data, latest.validation, data, self._changed)

    def _metadata(self, data: Dataset, model: Model, key: tuple[str, str]) -> ProfileMetadata:
        """Its key leaves the sliders out, so that plots keep their order during a drag."""
        question = Question(
            self._store, "profile", key, lambda _: [ProfileMetadata.of(data, model)]
        )
        return question.answer()

    def _likenesses(self, model: Model, searched: str) -> tuple[Likeness, ...]:
        if not model.samples.related:
            return ()
        return Question(self._store, "likeness", searched, lambda _: [likenesses(model)]).answer()

    def _kept(self, doubt: _Doubt, rows: str, options: Options) -> tuple[Tuning, ...]:
        """The searches that a project file keeps. The last has nothing set by hand."""
        own = (fingerprint(rows, one) for one in (options.as_searched(), options.as_tuned()))
        found = map(self._searches.known, dict.fromkeys([doubt.searched, *own]))
        return tuple(tuning for tuning in found if tuning)

    def _doubt(self, project: Project, progress: Progress) -> _Doubt:
        """Validates a second model, without the inputs that may be results."""
        if not (doubtful := roles.doubtful_features(project)):
            return _Doubt()
        names = tuple(column.name for column in doubtful)
        ignored = (replace(column, role="ignored", reason="chosen") for column in doubtful)
        options = project.options.as_tuned()
        try:
            data = borrowing_dataset(replace(project, table=project.table.with_columns(*ignored)))
        except InputError:  # nothing is left to learn from
            return _Doubt(verdict.about_doubtful_inputs(names))
        key = fingerprint(with_folds(digest_of(data.samples), data.samples), options)

        def work(progress: Progress) -> Iterator[str]:
            found = self._searches.fit_and_validate(data.samples, options, key, progress)
            yield verdict.about_doubtful_inputs(names, (judged_like(data, found.model), found))

        question = Question(self._store, "doubt", (key, data.target, names), work)
        return _Doubt(question.answer(progress), key)

    def _reference(self, validation: Validation, rows: str, progress: Progress) -> AsTuned | None:
        """What hand-set values are judged against. It is noted before any is set, while cheap."""
        options, samples = validation.options.as_tuned(), validation.samples
        key, is_by_hand = fingerprint(rows, options), validation.options.by_hand

        def work(progress: Progress) -> Iterator[AsTuned]:
            tuned = validation
            if is_by_hand:
                tuned = self._searches.fit_and_validate(samples, options, key, progress)
            spec, fitted = tuned.model.spec, samples.outcome.losses(tuned.model.fitted())
            training = float(samples.outcome.error(fitted.mean()))
            yield AsTuned(spec.sigma, spec.lam, tuned.losses, tuned.error.value, training)

        found = Question(self._store, "as tuned", key, work).answer(progress)
        return found if is_by_hand else None


def _frozen_stages(
    fitter: _Fitter, frozen: Frozen, project: Project, progress: Progress
) -> Iterator[Study]:
    """The model is made from its basis alone. Today's table only asks it questions."""
    basis, pinned = basis_of(frozen, project), pinned_for(frozen, project)
    *_, study = fitter.stages(basis, share(progress, 0, 0.9), False, pinned)
    assert isinstance(study, Study)
    study = _asked_anew(study, project, share(progress, 0.9, 0.95))
    study = replace(study, table_digest=table_digest(project.table))
    yield as_frozen(study, frozen, share(progress, 0.95, 1))


def _verdict_basis(project: Project, prepared: _Prepared) -> str:
    """Stands for all that a verdict depends on."""
    data = prepared.data
    described = f"{prepared.rows}{program_version(project)}{data.target}{data.group}"
    return fingerprint(described, project.options)


def _quick_drafts(
    project: Project, data: Dataset, warm: WarmStart | None, searched: str, progress: Progress
) -> Iterator[Draft]:
    """Something to draw during the search: the last tuning, or a model of a few of many rows."""
    if warm and not data.samples.monotone:  # its constraints are the slow part
        yield _draft(project, data, Model(warm.as_last_tuned), searched)
    elif data.samples.size > PREVIEW_ABOVE:
        repeat = data.samples.repeat
        chosen = np.random.default_rng(0).permutation(np.unique(repeat))[:PREVIEW_SETTINGS]
        some = data.take(np.flatnonzero(np.isin(repeat, chosen)))
        yield _draft(project, some, fitting.fit(some.samples, project.options, progress), "")


def _draft(project: Project, data: Dataset, model: Model, searched: str) -> Draft:
    data = judged_like(data, model)
    profiler = Profiler(data, model, ProfileMetadata.of(data, model))
    return Draft(project, data, model, profiler, searched)


def _check_bounds(data: Dataset, options: Options) -> None:
    y = data.samples.y
    if data.samples.outcome.is_numeric and np.mean(options.bounded(y) != y) > 0.5:
        raise InputError(f"Most values of {data.target.name} lie outside its stated bounds.")


def _asked_anew(study: Study, project: Project, progress: Progress) -> Study:
    asked, x = _questions(project, study.data)
    answers = answers_for(study.data, study.validation, project.table, asked, x, progress)
    return replace(study, project=project, asked=asked, asked_x=x, answers=answers)


def _questions(project: Project, data: Dataset) -> tuple[Ints, Floats]:
    """Rows with no result yet, no failure in any result, and at least one feature filled in."""
    table = project.table
    is_open = project.whole(table.column(data.target.id)).states.state == State.PENDING
    is_open &= ~has_failed(project)
    rows = np.flatnonzero(is_open & ~table.is_among(project.excluded | project.sealed))
    x = arrays.matrix(table, rows, data.fields) if len(rows) else data.samples.x[:0]
    is_filled = ~arrays.is_empty(x, data.features)
    return rows[is_filled], x[is_filled]
