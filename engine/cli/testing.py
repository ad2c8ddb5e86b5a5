"""The `test` command."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

import numpy as np

from engine.base import InputError
from engine.cli.models import open_project
from engine.cli.opening import saved_project
from engine.cli.output import Output, findings_json, findings_text, show_progress, warn
from engine.cli.tables import read_choices
from engine.cli.writing import save_changes
from engine.findings.fit import final_mismatch
from engine.storage.opening import read_for_model
from engine.study.looks import FinalTest, about_looks, looks_at, run_test, with_look
from engine.study.study_cache import StudyCache
from engine.validation.claim import Claim
from engine.validation.plain_test import HeldOutScore

CLAIM_KEYS = ("exceeded", "bound", "normal_bound", "mean_bound", "normal_mean_bound")
OFFER = (
    "For a bound on how often predictions miss by more than L, add --limit L. On these rows, it "
    "will be recorded as chosen after a look."
)


def test(args: Namespace) -> Output:
    project, tunings = open_project(args)
    study = StudyCache(tunings).study(project, show_progress)
    data = study.data
    table, notes = read_for_model(
        args.file, project, read_choices(args), with_target=True, matches=args.match
    )
    claim = Claim(
        args.loss, args.limit, args.delta, args.cap, args.tolerance, args.cost_high, args.cost_low
    )
    if args.limit is None and data.samples.outcome.is_numeric and claim != Claim():
        raise InputError("A claim needs --limit: the loss above which a prediction misses.")
    result = run_test(study, table, np.arange(len(table)), claim)
    project = with_look(project, study, result)
    try:
        latest, tunings = saved_project(args.project)  # a window may have saved it meanwhile
        save_changes(
            args,
            args.project,
            replace(latest, looks=(*latest.looks, project.looks[-1])),
            list({t.fingerprint: t for t in (*tunings, *study.tunings)}.values()),
        )
    except InputError as error:
        warn(f"This look was not recorded. {error}")
    findings = list(filter(None, [final_mismatch(data, study.validation, result.plain)]))
    content = _plain_json(result, data.samples.outcome.is_by_ratio) | _claim_json(result)
    content |= {
        "looks": len(looks_at(project)),
        "notes": notes,
        "findings": findings_json(findings),
    }
    text = [*notes, *result.paragraphs, about_looks(project, study)]
    if result.claimed is None:
        text.append(OFFER)
    return Output(content, [*text, *findings_text(findings)])


def _plain_json(result: FinalTest, is_log: bool) -> dict[str, Any]:
    plain = result.plain
    error = plain.judged.error.value
    return {
        "rows": plain.units,
        **_score_json(plain.in_unit),
        "log10": _score_json(plain.judged) if is_log else None,
        "accuracy": None if plain.samples.outcome.is_numeric else 1 - error,
        "statement": result.statement,
        "judgement": result.judgement,
    }


def _score_json(score: HeldOutScore) -> dict[str, Any]:
    found = score.agreement
    bias, slope = (found.bias, found.slope) if found else (None, None)
    return {
        "rmse": score.error.value,
        "bias": bias.value if bias else None,
        "bias_margin": bias.margin if bias else None,
        "slope": slope.value if slope else None,
        "slope_margin": slope.margin if slope else None,
        "sep": found.sep if found else None,
    }


def _claim_json(result: FinalTest) -> dict[str, Any]:
    if result.claimed is None:
        return dict.fromkeys([*CLAIM_KEYS, "fixed_in_advance"])
    bounds = {key: getattr(result.claimed, key) for key in CLAIM_KEYS}
    return bounds | {"fixed_in_advance": result.is_fixed_in_advance}
