"""The example tables' contents."""

from collections.abc import Sequence

import numpy as np

from engine.base import Floats
from engine.table.table import Column

# Simple kinetics, blind to the solvent and to decay.
KINETICS = "78 * (1 - exp(-0.05 * Catalyst^0.7 * exp((Temperature - 70) / 28) * Time))"


def _numbers(
    name: str, values: Floats | Sequence[float], unit: str = "", digits: int = 1
) -> Column:
    return Column(name, "number", np.round(np.asarray(values, float), digits), unit)


def _labels(name: str, values: Sequence[str]) -> Column:
    return Column(name, "category", np.array(values, object))


def animals() -> list[Column]:
    names = ["Horse", "Dog", "Cat", "Pig", "Ostrich", "Human", "Eagle", "Pigeon", "Deer"]
    return [
        _labels("Animal", names),
        _numbers("Legs", [4, 4, 4, 4, 2, 2, 2, 2, 4]),
        _numbers("Wings", [0, 0, 0, 0, 2, 0, 2, 2, 0]),
        _numbers("Weight", [500, 30, 4, 120, 110, 70, 5, 0.4, 200], "kg"),
        _numbers("Speed", [65, 48, 44, 46, 72, 30, 110, 105, np.nan], "km/h"),
    ]


def fish() -> list[Column]:
    random = np.random.default_rng(3)
    length = random.uniform(4, 90, 40)
    burst = 1.3 * np.exp(-(((length - 38) / 9) ** 2))
    speed = 0.33 * np.sqrt(length) + burst + random.normal(0, 0.16, len(length))
    return [
        _numbers("Body length", np.sort(length), "cm"),
        _numbers("Speed", speed[length.argsort()], "m/s", 2),
    ]


def synthesis() -> list[Column]:
    random, settings = np.random.default_rng(8), 48
    temperature = random.choice(np.arange(40, 125, 5), settings)
    hours = random.choice(np.arange(1, 25), settings)
    catalyst = random.choice(np.arange(0.5, 5.5, 0.5), settings)
    solvent = random.integers(3, size=settings)
    rate = 0.05 * catalyst**0.7 * np.exp((temperature - 70) / 28)
    ideal = 92 * (1 - np.exp(-rate * hours))
    decay = 24 * np.clip((temperature - 85) / 35, 0, None) ** 2
    true = np.clip(ideal * np.array([1.0, 0.86, 0.74])[solvent] - decay + 4, 1, 99)
    rows = random.permutation(np.concatenate([np.arange(settings), np.arange(24)]))
    return [
        _numbers("Run", np.arange(1, len(rows) + 1.0)),
        _numbers("Temperature", temperature[rows], "°C"),
        _numbers("Time", hours[rows], "h"),
        _numbers("Catalyst", catalyst[rows], "mol%"),
        _labels("Solvent", [("toluene", "ethanol", "water")[code] for code in solvent[rows]]),
        _numbers("Quick estimate", np.full(len(rows), np.nan), "%"),
        _numbers("Yield", np.clip(true[rows] + random.normal(0, 2, len(rows)), 0, 100), "%"),
    ]


def diabetes() -> list[Column]:
    from sklearn.datasets import load_diabetes

    x, y = load_diabetes(return_X_y=True, scaled=False)
    names = ["Age", "Sex", "BMI", "Blood pressure", "Cholesterol", "LDL", "HDL"]
    names += ["Cholesterol / HDL", "Log triglycerides", "Glucose"]
    columns = [_numbers(name, values, digits=4) for name, values in zip(names, x.T, strict=True)]
    return [*columns, _numbers("Progression", y)]


def maintenance() -> list[Column]:
    random, machines, running = np.random.default_rng(5), 252, 12
    hours = random.uniform(100, 4000, machines)
    vibration = random.gamma(5, 0.55, machines) + hours / 3000
    temperature = random.normal(62, 7, machines) + 1.5 * vibration
    duty = random.integers(2, size=machines)
    wear = (
        1.3 * (vibration - 4.8) + (hours - 2200) / 900 + ((temperature - 66) / 9) ** 2 + duty - 1.4
    )
    fails = random.random(machines) < 1 / (1 + np.exp(-1.3 * wear))
    outcomes = ["fails" if failed else "keeps running" for failed in fails[:-running]]
    return [
        _labels("Machine", [f"M-{number:03}" for number in range(1, machines + 1)]),
        _numbers("Since service", hours, "h", 0),
        _numbers("Vibration", vibration, "mm/s"),
        _numbers("Bearing", temperature, "°C"),
        _labels("Duty", [("light", "heavy")[code] for code in duty]),
        _labels("Next month", [*outcomes, *[""] * running]),
    ]
