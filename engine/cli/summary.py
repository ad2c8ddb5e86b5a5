"""What `fit` says of one result."""

from dataclasses import asdict
from typing import Any

import numpy as np

from engine.base import phrases
from engine.cli.output import Output, findings_json, findings_text
from engine.cli.related import related_json
from engine.dataset import Dataset
from engine.explanation.differences import input_name
from engine.explanation.estimate import learned_slope
from engine.findings.spectra import preprocessings, ranges, treatments
from engine.project import roles
from engine.study.study import Study


def summary_of(study: Study) -> Output:
    errors, spec = study.errors_in_unit, study.model.spec
    has_classes = bool(study.data.samples.classes)
    scores = {"": errors.test, "null_": errors.null, "train_": errors.training}
    content: dict[str, Any] = {
        "rows": len(study.data.position_of_id),
        "features": [field.name for field in study.data.features if not field.is_axis],
        "curve": _curve(study.data),
        "preprocessing": preprocessings(study.model),
        "spectrum_ranges": ranges(study.model),
        "sigma": spec.sigma,
        "lambda": study.model.lam,
        **{f"{key}rmse": None if has_classes else s.error.value for key, s in scores.items()},
        **{f"{key}accuracy": 1 - s.error.value for key, s in scores.items() if has_classes},
        "rmse_undoubted": None if has_classes else errors.usual.error.value,
        "fold_error": study.validation.fold_error,
        "error_range": errors.likely,
        "doubted_rows": np.unique(study.data.row_numbers[study.model.is_doubted]).tolist(),
        "censored_rows": np.unique(study.data.row_numbers[study.data.samples.side != 0]).tolist(),
        "noise": errors.noise and errors.noise.value,
        "noise_source": errors.noise and errors.noise.source,
        "coverage": errors.coverage,
        "scale": "log" if spec.target.log else "linear",
        "verdict": study.verdict,
        "related": related_json(study),
        "estimate": asdict(slope) if (slope := learned_slope(study.validation)) else None,
        "rises": _stated(study.data, 1),
        "falls": _stated(study.data, -1),
        "findings": findings_json(study.findings),
    }
    names = [input_name(study.data, one) for one in study.data.samples.inputs.each]
    treated = (f" {said}" for said in treatments(study.model))
    used = f"Features: {phrases.listing(names, 20)}.{''.join(treated)}"
    values = f"σ = {phrases.figure(spec.sigma)}, λ = {phrases.figure(study.model.lam)}."
    text = [
        study.full_verdict,
        " ".join(filter(None, [used, roles.unused(study.project), values])),
        *findings_text(study.findings),
    ]
    return Output(content, text)


def _stated(data: Dataset, direction: int) -> list[str]:
    signs = data.samples.monotone.signs if data.samples.monotone else ()
    return [data.fields[column].name for column, sign in signs if sign == direction]


def _curve(data: Dataset) -> dict[str, Any] | None:
    if data.axis is None:
        return None
    runs, axis = len(data.samples.rows_of_runs), data.axis
    return {"axis": axis.name, "unit": axis.unit or None, "at": data.times, "runs": runs}
