"""Every released format opens whole, and the current one loses nothing."""

import json
import zipfile
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import get_args, get_type_hints

import msgspec
import numpy as np
import pytest

from engine import InputError
from engine.explanation.prediction import predict
from engine.numerics.options import Hyperparameters
from engine.planning.decisions import Cost
from engine.project.frozen import Frozen
from engine.project.project import Project
from engine.storage.project_file import load_project, save_project
from engine.storage.reading import read_table
from engine.storage.schema import format_3
from engine.study import arrays
from engine.study.looks import looks_at, run_sealed
from engine.study.study import tunings_of
from engine.study.study_cache import StudyCache
from engine.table.computed import formula_text
from engine.table.matching import matched
from engine.table.table import Column
from engine.validation.claim import Claim
from tests.support import contents, project_of, smooth

FIXTURES = Path(__file__).parents[2] / "fixtures"
RELEASED = sorted(FIXTURES.glob("version-*.ridgelab"))


def test_format_1_keeps_claims_ranges_and_its_baseline():
    """The figures are those that the release gave, before the model was tuned anew."""
    project, tunings = load_project(FIXTURES / "version-1-claims.ridgelab")
    table, response, study = project.table, project.response, StudyCache(tunings).study(project)
    roles = [project.role_of(column) for column in table.columns]
    assert roles == [*["feature"] * 3, "group", "target", "noise", "baseline"]
    assert formula_text(table, table.columns[-1]) == "20 + Temp / 4 + 1.5 * [dry mass]"
    assert (response.claim, response.threshold) == (Claim("tolerance", 1.5, 0.1, 4.0, 0.25), 45)
    assert (response.goal.kind, response.goal.value, project.batch_size) == ("value", 40, 3)
    assert [
        (table.column(f.column).name, f.low, f.high, f.step, f.levels)
        for f in project.domain.factors
    ] == [("Temp", 40, 60, 5, ()), ("Solvent", None, None, None, ("water", "ethanol"))]
    options = project.options
    assert (options.lower, options.upper, options.folds, options.seed) == (5, 90, 4, 3)
    assert (project.sealed, project.order[:3]) == ({4, 5, 8, 9}, (20, 8, 5))
    assert study.answers.value == pytest.approx([44.1167422, 33.5930392], abs=0.5)
    assert study.validation.error.value == pytest.approx(0.7687329, rel=0.3)
    (look,) = looks_at(project)
    assert look.statement == run_sealed(study, response.claim).claimed.statement


def test_format_1_keeps_costs_and_the_wanted_class():
    project, tunings = load_project(FIXTURES / "version-1-classes.ridgelab")
    response = project.response
    assert (response.goal.wanted, response.costs) == ("good", (Cost("poor", "good", 50),))
    chances = StudyCache(tunings).study(project).answers.chances
    assert chances[:, 0] == pytest.approx([0.7494083, 0.1730299], abs=0.1)


def test_format_2_keeps_every_decision():
    """The figures are those that the release gave."""
    project, tunings = load_project(FIXTURES / "version-2.ridgelab")
    table = project.table
    assert [(c.title, project.role_of(c)) for c in table.columns] == [
        ("Run", "label"),
        ("Date", "time"),
        ("Lot", "label"),
        ("Temp (°C)", "feature"),
        ("Time (min)", "feature"),
        ("Catalyst", "feature"),
        ("Yield (%)", "target"),
        ("Impurity (%)", "result"),
        ("Severity", "feature"),
    ]
    assert formula_text(table, table.columns[-1]) == "Temp * (Time / 60)"
    assert (project.excluded, project.sealed, project.response.trusted) == ({1}, {2, 3, 8}, {6})
    assert table.columns[3].text(4) == "77" != project.as_read.columns[3].text(4)
    assert (table.columns[7].detection_limit, project.responses[1].goal.high) == (0.2, 0.8)
    (factor,) = project.domain.factors
    assert (factor.low, factor.high, factor.step, factor.tolerance) == (40, 100, 5, 2)
    assert (len(project.domain.rules), len(project.looks), len(project.order)) == (1, 1, 36)
    answers = [study.answers.value[0] for study in StudyCache(tunings).studies(project)]
    assert answers == pytest.approx([68.67, 0.9375], rel=0.03)


def test_format_2_keeps_groups_costs_and_forms():
    classes, _ = load_project(FIXTURES / "version-2-classes.ridgelab")
    assert [column.name for column in classes.columns_as("group")] == ["lot"]
    assert classes.options.kernel == "matern32"
    assert classes.response.costs == (Cost("high", "low", 5),)
    spectra, tunings = load_project(FIXTURES / "version-2-spectra.ridgelab")
    assert list(map(spectra.table.form_of, spectra.features)) == ["molecule", *["spectrum"] * 20]
    assert spectra.options.spectrum_regions == ((1020, 1180),)
    assert (spectra.features[0].taken_as, spectra.features[0].part) == ("drawn", 0)
    assert "on a molecule it has not seen" in StudyCache(tunings).study(spectra).verdict


def test_format_3_keeps_what_was_known_and_its_frozen_models_predict_the_same():
    """The figures are those that the release gave."""
    project, tunings = load_project(FIXTURES / "version-3.ridgelab")
    assert [column.name for column in project.columns_as("group")] == ["Batch"]
    assert (len(project.related), len(project.frozen), len(project.journal)) == (1, 2, 3)
    asked = read_table("Temp (°C),Time (h),Solvent\n70,4,THF\n95,7,water\n").table
    asked = matched(asked, project.table)
    found = {}
    for study in StudyCache(tunings).studies(project):
        x = arrays.matrix(asked, np.arange(2), study.data.fields)
        answer = predict(study.validation, x)
        found[study.data.target.name] = [*answer.value, *answer.high]
    assert found == {
        "Yield": pytest.approx([57.57566, 53.09323, 61.89201, 57.07691], rel=1e-4),
        "Impurity": pytest.approx([0.4197606, 2.044657, 0.6097150, 2.959486], rel=1e-4),
    }


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.stem)
def test_an_upgraded_project_saves_and_opens_unchanged(path, tmp_path):
    project, tunings = load_project(path)
    save_project(tmp_path / "p.ridgelab", project, tunings)
    again, kept = load_project(tmp_path / "p.ridgelab")
    assert (contents(again), kept) == (contents(project), tunings)


def values_within(kind, around=()):
    if kind in around:  # a goal holds the goals at places on its curve
        return
    if is_dataclass(kind) or isinstance(kind, type(msgspec.Struct)):
        yield kind
        parts = get_type_hints(kind, localns={"Project": Project}).values()
    else:
        parts = get_args(kind)
    for part in parts:
        yield from values_within(part, (*around, kind))


def test_the_schema_has_every_field_of_every_value():
    saved = values_within(format_3.File | format_3.Frozen)
    records = {record.__name__: record for record in saved}
    stored_as = {"Project": "Decisions", "Operand": "Term"}
    for kind in filter(is_dataclass, set(values_within(Project))):  # the journal is its own schema
        record = records[stored_as.get(kind.__name__, kind.__name__)]
        names = {field.name for field in fields(kind)}
        stored = {field.name for field in msgspec.structs.fields(record)}
        if kind is Project:  # these are stored apart, or are on their way into the journal
            names -= {"table", "as_read", "frozen", "journal", "filled", "kept_cells"}
        if kind is Frozen:  # a `File` of its own
            names -= {"basis"}
        assert stored == names, kind
    assert {Column, Frozen, Hyperparameters} <= set(values_within(Project))


def altered(source, path, member, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            data = old.read(name)
            if name == member:
                data = change(content := json.loads(data)) or json.dumps(content)
            new.writestr(name, data)
    return path


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    studies = StudyCache().studies(project_of(smooth(16), folds=2))
    path = tmp_path_factory.mktemp("saved") / "p.ridgelab"
    save_project(path, studies[0].project, tunings_of(studies))
    return path, studies[0].validation.predictions


@pytest.mark.parametrize(
    "spoil",
    [
        lambda cache: cache[0]["model"].update(sigma=-1),
        lambda cache: cache[0]["model"].update(sigma="wide"),
        lambda cache: cache[0]["model"].update(parameters={"unheard of": {"length": [0.0]}}),
        lambda cache: cache[0]["folds"][1].update(parameters={"steady": {"length": [0.0, 1.0]}}),
        lambda cache: "not JSON",
    ],
)
def test_a_bad_cache_is_dropped_and_the_search_is_made_again(saved, tmp_path, spoil):
    project, tunings = load_project(altered(saved[0], tmp_path / "p.ridgelab", "cache.json", spoil))
    np.testing.assert_allclose(StudyCache(tunings).study(project).validation.predictions, saved[1])


def test_a_bad_sigma_in_format_1_does_not_block_opening(tmp_path):
    def spoil(content):
        content["tunings"][0]["model"]["sigma"] = 0

    path = altered(RELEASED[0], tmp_path / "p.ridgelab", "project.json", spoil)
    assert (contents(load_project(path)[0]), load_project(path)[1]) == (
        contents(load_project(RELEASED[0])[0]),
        (),
    )


def test_an_unknown_nested_key_is_named_not_dropped(saved, tmp_path):
    for source, options in (
        (RELEASED[0], lambda decisions: decisions["options"]),
        (saved[0], lambda decisions: decisions["responses"][0]["options"]),
    ):
        path = altered(
            source,
            tmp_path / "p.ridgelab",
            "project.json",
            lambda content, options=options: options(content["decisions"]).update(warp=2),
        )
        with pytest.raises(InputError, match="“warp”"):
            load_project(path)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda content: content["decisions"].update(shown=9),
        lambda content: content["decisions"].update(excluded=[99]),
        lambda content: content["decisions"]["responses"][0].update(baseline=9),
        lambda content: content["table"]["columns"][0].update(values=60),
        lambda content: content["table"]["columns"][0].update(id=1),
        lambda content: content["table"]["columns"][0].update(role="boss"),
    ],
)
def test_parts_that_do_not_fit_together_are_refused(saved, tmp_path, spoil):
    with pytest.raises(InputError, match="damaged"):
        load_project(altered(saved[0], tmp_path / "p.ridgelab", "project.json", spoil))


def test_a_file_with_one_byte_changed_opens_as_it_was_or_is_refused(saved, tmp_path):
    data, whole, opened = saved[0].read_bytes(), contents(load_project(saved[0])[0]), []
    for at in range(0, len(data), 7):
        (path := tmp_path / "p.ridgelab").write_bytes(
            data[:at] + bytes([data[at] ^ 4]) + data[at + 1 :]
        )
        try:
            opened.append(contents(load_project(path)[0]) == whole)
        except InputError:
            opened.append(None)
    assert set(opened) == {True, None}
    assert opened.count(True) > len(opened) / 5  # the cache and the archive's dates are spare
