"""Freeze a result's model, so that it predicts the same for good, and release it again."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime

from engine.project.exchange import Exchange
from engine.project.frozen import Frozen
from engine.project.project import Project, Source
from engine.project.versions import program_version
from engine.study.frozen import check_predictions
from engine.study.study import Study


def freeze(project: Project, studies: Sequence[Study]) -> Project:
    """`studies` are of `project` as it is. A model that is frozen already keeps its date.

    Freezing confirms the set-up, unless a verdict still doubts an input.
    """
    when = datetime.now().isoformat(sep=" ", timespec="minutes")
    added = (_frozen(study, when) for study in studies if study.project.frozen_model is None)
    is_set_up = project.is_set_up or not any(study.doubt for study in studies)
    return replace(project, frozen=(*project.frozen, *added), is_set_up=is_set_up)


def unfreeze(project: Project, column_ids: Collection[int]) -> Project:
    kept = tuple(frozen for frozen in project.frozen if frozen.column not in column_ids)
    return replace(project, frozen=kept)


def _frozen(study: Study, when: str) -> Frozen:
    """It keeps the whole project except its records, so it lacks nothing that it rests on."""
    basis = replace(
        study.project,
        source=Source(study.project.source.name),
        as_read=None,
        merged=(),
        looks=(),
        exchange=Exchange(),
        journal=(),
        frozen=(),
    )
    tunings = sorted(study.tunings, key=lambda tuning: tuning.fingerprint != study.searched)
    checks = tuple(check_predictions(study.validation).tolist())
    return Frozen(study.data.target.id, when, program_version(basis), basis, tuple(tunings), checks)
