"""The `test` command."""

from argparse import Namespace
from dataclasses import replace

import numpy as np

from engine.base import InputError
from engine.cli.models import open_project
from engine.cli.output import Output, findings_json, findings_text, show_progress, warn
from engine.cli.tables import read_choices
from engine.cli.writing import save_changes
from engine.findings.fit import final_mismatch
from engine.storage.opening import read_for_model
from engine.storage.project_file import load_project
from engine.study import arrays
from engine.study.looks import about_looks, looks_at, with_look
from engine.study.study_cache import StudyCache
from engine.validation.claim import Claim
from engine.validation.final_test import final_test


def test(args: Namespace) -> Output:
    project, tunings = open_project(args)
    study = StudyCache(tunings).study(project, show_progress)
    data = study.data
    table, notes = read_for_model(
        args.file, project, read_choices(args), with_target=True, matches=args.match
    )
    tested = arrays.samples_of(
        project, table, np.arange(len(table)), data.fields, data.target, data.groups
    )
    claim = Claim(
        args.loss, args.limit, args.delta, args.cap, args.tolerance, args.cost_high, args.cost_low
    )
    result = final_test(data, study.validation, tested, claim)
    project = with_look(project, study, result)
    try:
        latest, tunings = load_project(args.project)  # a window may have saved it meanwhile
        save_changes(
            args,
            args.project,
            replace(latest, looks=(*latest.looks, project.looks[-1])),
            list({t.fingerprint: t for t in (*tunings, *study.tunings)}.values()),
        )
    except InputError as error:
        warn(f"This look was not recorded. {error}")
    findings = list(filter(None, [final_mismatch(data, study.validation, result.error)]))
    keys = (
        "rows",
        "exceeded",
        "bound",
        "normal_bound",
        "mean_bound",
        "normal_mean_bound",
        "statement",
    )
    content = {key: getattr(result, key) for key in keys} | {"rmse": result.error.value}
    content |= {
        "looks": len(looks_at(project)),
        "notes": notes,
        "findings": findings_json(findings),
    }
    text = [*notes, result.statement, *result.details, about_looks(project, study)]
    return Output(content, [*text, *findings_text(findings)])
