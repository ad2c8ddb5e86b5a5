"""Regions written as a user would state them, and rules with a plain Python twin to check by."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from engine.dataset import Field
from engine.domain.binding import bind
from engine.domain.language import parse_rule
from engine.domain.region import Region
from engine.domain.values import Domain, Factor
from engine.planning.designs.plan import make_plan
from engine.planning.designs.request import Request

Values = tuple[float, ...] | list[str]  # low, high and perhaps a step; or levels
Run = dict[str, float | str]


def stated(factors: Mapping[str, Values], *rules: str, log: Sequence[str] = ()) -> Region:
    fields, chosen = [], []
    for number, (name, values) in enumerate(factors.items(), 11):
        if isinstance(values, list):
            fields.append(Field(name, levels=tuple(values), id=number))
            chosen.append(Factor(number, levels=tuple(values)))
        else:
            fields.append(Field(name, id=number))
            chosen.append(Factor(number, *values, is_log=name in log))
    domain = Domain(tuple(chosen), tuple(parse_rule(rule, fields) for rule in rules))
    return bind(fields, np.empty((0, len(fields))), domain)


def seen(columns: Mapping[str, Sequence], domain: Domain = Domain()) -> Region:  # noqa: B008
    """What a table shows. A name may end in a unit in brackets."""
    fields, x = [], []
    for number, (title, values) in enumerate(columns.items(), 11):
        name, _, unit = title.removesuffix(")").partition(" (")
        levels = tuple(sorted(set(values) - {""})) if isinstance(values[0], str) else ()
        fields.append(Field(name, unit, tuple(map(str, levels)), id=number))
        x.append(fields[-1].codes(values) if levels else np.array(values, float))
    return bind(fields, np.column_stack(x), domain)


def design(region: Region, count: int, repeats=0, earlier=None, seed=0) -> np.ndarray:
    """A space-filling one."""
    return make_plan(region, Request(runs=count, repeats=repeats, seed=seed), earlier).x


def named(region: Region, x: np.ndarray) -> list[Run]:
    def cell(field: Field, value: float) -> float | str:
        return value if not field.levels else "" if np.isnan(value) else field.levels[int(value)]

    return [{f.name: cell(f, v) for f, v in zip(region.fields, row, strict=True)} for row in x]


def random_problem(
    random: np.random.Generator,
) -> tuple[dict[str, Values], dict[str, Callable[[Run], bool]]]:
    """Factors, and some rules that can all be met."""
    step, cap = random.choice([0.5, 1, 5]), int(random.choice([40, 60, 80]))
    hot, most = int(random.integers(60, 95)), int(random.integers(1, 3))
    factors: dict[str, Values] = {
        "Water": (10, 80, step),
        "EtOH": (0, cap, 5),
        "THF": (0, 50) if random.random() < 0.5 else (0, 50, step),
        "Temp": (40, 100, random.choice([2.5, 5, 20])),
        "Time": (0.5, 8),
        "Speed": (300, 300),
        "Salt": ["none", "LiCl", "K Br"],
        "Loading": (5, 20, 5),
        **dict.fromkeys("ABC", (0.5, 2, 0.5)),
    }
    rules: dict[str, Callable[[Run], bool]] = {
        "Water + EtOH + THF = 100": lambda r: abs(r["Water"] + r["EtOH"] + r["THF"] - 100) < 1e-7,
        f"never Temp > {hot} and Time > 3": lambda r: not (r["Temp"] > hot and r["Time"] > 3),
        "2 * THF - EtOH < 30": lambda r: 2 * r["THF"] - r["EtOH"] < 30,
        "Temp * Time <= 400": lambda r: r["Temp"] * r["Time"] <= 400 + 1e-6,
        "Salt != LiCl or Water >= 50": lambda r: r["Salt"] != "LiCl" or r["Water"] >= 50,
        "Loading only if Salt != none": lambda r: (r["Loading"] == 0) == (r["Salt"] == "none"),
        f"at most {most} of A, B, C": lambda r: sum(r[name] > 0 for name in "ABC") <= most,
        "1 <= A + B + C <= 3": lambda r: 1 <= r["A"] + r["B"] + r["C"] <= 3,
    }
    return factors, {text: holds for text, holds in rules.items() if random.random() < 0.7}


def check_runs(
    runs: Sequence[Run], factors: Mapping[str, Values], rules: Mapping[str, Callable[[Run], bool]]
) -> None:
    optional = {"Loading"} if any("only if" in rule for rule in rules) else set()
    optional |= set("ABC") if any("at most" in rule for rule in rules) else set()
    for run in runs:
        for text, holds in rules.items():
            assert holds(run), (text, run)
        for name, values in factors.items():
            if isinstance(values, list):
                assert run[name] in values
            elif not (name in optional and run[name] == 0):
                assert values[0] <= run[name] <= values[1], (name, run)
                for step in values[2:]:
                    steps = (run[name] - values[0]) / step
                    assert abs(steps - round(steps)) < 1e-9, (name, run)
