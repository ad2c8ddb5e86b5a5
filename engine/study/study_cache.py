"""The main job: from a project to a validated model, its verdict and its findings."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

import engine
from engine.base import Floats, InputError, Ints, Progress, share, silent
from engine.dataset import Dataset, Field
from engine.explanation.prediction import predict
from engine.explanation.profile import ProfileMetadata, Profiler
from engine.findings import diagnose
from engine.findings.finding import AsTuned, Evidence
from engine.numerics import fitting
from engine.numerics.model import Model
from engine.numerics.options import Options, SavedValidation, Tuning
from engine.numerics.samples import Samples
from engine.project import roles
from engine.project.project import Project
from engine.study import arrays
from engine.study.fingerprints import digest_of, fingerprint, with_folds
from engine.study.groups import group_codes
from engine.study.study import NO_TARGET, Draft, Recalled, Study
from engine.table.cells.states import State
from engine.validation import errors
from engine.validation.nested import Validation, judged_like
from engine.validation.warm_start import WarmStart, warm_start
from engine.wording import verdict

PREVIEW_ABOVE, PREVIEW_SETTINGS = 1500, 400
REMEMBERED = 24  # searches, so that undo needs none
BAD_TUNING = (InputError, ArithmeticError, np.linalg.LinAlgError)  # then it is searched for anew


class StudyCache:
    """Runs studies, and remembers searches so that a slider, an undo or a reopening needs none."""

    def __init__(self, tunings: Iterable[Tuning] = ()) -> None:
        self._saved, self._by_result = tuple(tunings), dict[int, _ResultCache]()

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
        for column_id in self._by_result.keys() - {column.id for column in project.modelled}:
            self._by_result[column_id].release()
        cache = self._by_result.setdefault(project.shown, _ResultCache(self._saved))
        return cache.stages(project, progress, preview)


class _ResultCache:
    def __init__(self, tunings: Iterable[Tuning]) -> None:
        self._tunings = {tuning.fingerprint: tuning for tuning in tunings}
        self.release()

    def release(self) -> None:
        """Free the models, which are large, and keep the searches."""
        self._as_tuned: tuple[str, AsTuned] | None = None
        self._metadata: tuple[tuple[Dataset, str], ProfileMetadata] | None = None
        self._doubt: tuple[tuple[str, Field, list[str]], str] | None = None
        self._latest: Study | None = None
        self._changed = 0  # results, since the latest study's searches last started cold
        self._last: tuple[tuple[object, ...], Dataset, str] | None = None

    def stages(
        self, project: Project, progress: Progress, preview: bool
    ) -> Iterator[Recalled | Draft]:
        progress(0, "Preparing")
        data, digest = self._dataset(project)
        options, rows = project.options, with_folds(digest, data.samples)
        searched = fingerprint(rows, options.as_searched())
        _check_bounds(data, options)
        if latest := self._unchanged(data, options):  # but for blank rows, or the set-up
            doubt = self._about_doubtful_inputs(project, share(progress, 0, 0.5))
            yield replace(_asked_anew(latest, project, share(progress, 0.5, 1)), doubt=doubt)
            return
        known = self._tunings.get(searched)
        key = fingerprint(f"{rows}{engine.__version__}{data.target}{data.group}", options)
        saved = (
            known.validated if known and known.validated and known.validated.key == key else None
        )
        warm = None if known else self._warm_start(data, options)
        if saved:
            yield Recalled(data.target.id, saved.verdict)
        elif preview and warm:
            yield _draft(project, data, Model(warm.as_last_tuned), searched)
        elif preview and data.samples.size > PREVIEW_ABOVE and not known:
            yield _preview(project, data, share(progress, 0, 0.02))
        model = self._fit(data.samples, options, searched, share(progress, 0.02, 0.25), warm)
        data = judged_like(data, model)
        if self._metadata is None or self._metadata[0] != (data, searched):
            self._metadata = ((data, searched), ProfileMetadata.of(data, model))
        metadata = self._metadata[1]
        yield Draft(project, data, model, Profiler(data, model, metadata), searched)
        validation = self._validate(model, searched, share(progress, 0.25, 0.9), warm, saved)
        # A remembered warm start has an unknown history, so the next start is cold.
        self._changed = (
            warm.changed if warm else len(data.samples) * self._tunings[searched].is_warm
        )
        summary = errors.summarize(data, validation, share(progress, 0.9, 0.92, "Checking"))
        as_tuned = self._reference(validation, rows, share(progress, 0.92, 0.98))
        asked, asked_x = _questions(project, data)
        said = verdict.verdict(data, validation, summary)
        if validation.closed_form:
            saved = SavedValidation(key, said, validation.held_out.to_bytes())
            self._tunings[searched] = replace(self._tunings[searched], validated=saved)
        doubt = self._about_doubtful_inputs(project, share(progress, 0.98, 0.99, "Checking"))
        self._latest = Study(
            project,
            data,
            model,
            Profiler(data, model, metadata, validation),
            searched,
            validation,
            summary,
            diagnose(Evidence(data, validation, summary, as_tuned), progress),
            said,
            doubt,
            asked,
            asked_x,
            predict(
                validation,
                asked_x,
                share(progress, 0.99, 1),
                group_codes(project.table, asked, data.groups),
            ),
            fingerprint(digest, options),
            self._kept(searched, fingerprint(rows, options.as_tuned())),
        )
        _ = self._latest.region  # so that rules are inferred here, and not on the window's thread
        yield self._latest

    def _unchanged(self, data: Dataset, options: Options) -> Study | None:
        latest = self._latest
        if latest is None or latest.validation.options != options:
            return None
        return latest if latest.data is judged_like(data, latest.model) else None

    def _about_doubtful_inputs(self, project: Project, progress: Progress) -> str:
        """Validates a second model, without the inputs that may be results."""
        if not (doubtful := roles.doubtful_features(project)):
            return ""
        names = [column.name for column in doubtful]
        ignored = (replace(column, role="ignored", reason="chosen") for column in doubtful)
        options = project.options.as_tuned()
        try:
            data = arrays.dataset(replace(project, table=project.table.with_columns(*ignored)))
        except InputError:  # nothing is left to learn from
            return verdict.about_doubtful_inputs(names)
        key = fingerprint(with_folds(digest_of(data.samples), data.samples), options)
        if self._doubt is None or self._doubt[0] != (key, data.target, names):
            model = self._fit(data.samples, options, key, share(progress, 0, 0.2))
            validation = self._validate(model, key, share(progress, 0.2, 1))
            said = verdict.about_doubtful_inputs(names, (judged_like(data, model), validation))
            self._doubt = ((key, data.target, names), said)
        return self._doubt[1]

    def _kept(self, *keys: str) -> tuple[Tuning, ...]:
        """The searches that a project file keeps: these, and that without the doubtful inputs."""
        doubt = [self._doubt[0][0]] if self._doubt else []
        return tuple(self._tunings[k] for k in dict.fromkeys([*keys, *doubt]) if k in self._tunings)

    def _dataset(self, project: Project) -> tuple[Dataset, str]:
        """The very same object while the training rows stay the same, so its results are kept."""
        unslid = project.with_options(sigma_factor=1.0, lam_factor=1.0)
        key, last = unslid.model_inputs, self._last
        if last is None or last[0] != key:
            data = arrays.dataset(project)
            digest = digest_of(data.samples)
            if last and last[2] == digest and _is_same(last[1], data):
                data = last[1]
            self._last = last = (key, data, digest)
        return last[1:]

    def _warm_start(self, data: Dataset, options: Options) -> WarmStart | None:
        latest = self._latest
        if latest is None or latest.validation.options != options:
            return None
        return warm_start(latest.data, latest.validation, data, self._changed)

    def _fit(
        self,
        samples: Samples,
        options: Options,
        key: str,
        progress: Progress,
        warm: WarmStart | None = None,
    ) -> Model:
        model, known = None, self._tunings.pop(key, None)
        if known:
            self._tunings[key] = known  # now the newest
            with suppress(*BAD_TUNING):
                model = fitting.fit(samples, options, progress, known.model)
        if model is None:
            model = fitting.fit(samples, options, progress, warm=warm.model if warm else None)
            self._tunings[key] = Tuning(key, model.spec.tuned)
        self._tunings = dict(list(self._tunings.items())[-REMEMBERED:])
        return model

    def _validate(
        self,
        model: Model,
        key: str,
        progress: Progress,
        warm: WarmStart | None = None,
        saved: SavedValidation | None = None,
    ) -> Validation:
        known = self._tunings[key]
        if known.folds:
            with suppress(*BAD_TUNING):
                held_out = saved.held_out if saved else b""
                return Validation(model, known.folds, progress, saved=held_out)
        validation = Validation(model, (), progress, warm=warm.folds if warm else ())
        self._tunings[key] = Tuning(key, known.model, validation.fold_tuning, warm is not None)
        return validation

    def _reference(self, validation: Validation, digest: str, progress: Progress) -> AsTuned | None:
        """What hand-set values are judged against."""
        options, samples = validation.options.as_tuned(), validation.samples
        key, is_by_hand = fingerprint(digest, options), validation.options.by_hand
        if self._as_tuned is None or self._as_tuned[0] != key:
            if is_by_hand:
                model = self._fit(samples, options, key, share(progress, 0, 0.2))
                validation = self._validate(model, key, share(progress, 0.2, 1))
            spec, fitted = validation.model.spec, samples.outcome.losses(validation.model.fitted())
            training = float(samples.outcome.error(fitted.mean()))
            found = AsTuned(
                spec.sigma, spec.lam, validation.losses, validation.error.value, training
            )
            self._as_tuned = (key, found)
        return self._as_tuned[1] if is_by_hand else None


def _is_same(one: Dataset, other: Dataset) -> bool:
    """Of two with the same digest."""
    return one.is_named_like(other) and with_folds("", one.samples) == with_folds("", other.samples)


def _preview(project: Project, data: Dataset, progress: Progress) -> Draft:
    repeat = data.samples.repeat
    chosen = np.random.default_rng(0).permutation(np.unique(repeat))[:PREVIEW_SETTINGS]
    some = data.take(np.flatnonzero(np.isin(repeat, chosen)))
    model = fitting.fit(some.samples, project.options, progress)
    return _draft(project, some, model, "")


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
    answers = predict(
        study.validation, x, progress, group_codes(project.table, asked, study.data.groups)
    )
    return replace(study, project=project, asked=asked, asked_x=x, answers=answers)


def _questions(project: Project, data: Dataset) -> tuple[Ints, Floats]:
    """Rows with no result yet, not even a failure, and at least one feature filled in."""
    table = project.table
    is_open = table.column(data.target.id).states.state == State.PENDING
    rows = np.flatnonzero(is_open & ~table.is_among(project.excluded | project.sealed))
    x = arrays.matrix(table, rows, data.fields) if len(rows) else data.samples.x[:0]
    is_filled = ~np.isnan(x[:, : len(data.features)]).all(axis=1)
    return rows[is_filled], x[is_filled]
