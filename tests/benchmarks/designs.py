"""Designs: how well a model does on them, beside scipy's or classical ones, and their times."""

import time
from itertools import combinations_with_replacement

import numpy as np
from scipy.stats import qmc

import engine
from tests.benchmarks.common import geometric_mean, rmse

FACTORS, SIZES, REPEATS = 6, (16, 40), 40
MIXTURE = dict.fromkeys(("Water", "EtOH", "THF"), (0, 100, 5))
PROCESS = {"Temp": (40, 100, 5), "Time": (1, 8), "Metal": ["Pd", "Ni", "Cu"]}
RULES = ["Water + EtOH + THF = 100", "Temp <= 85 or Time <= 3"]


def _ours(runs, seed):
    return engine.design({f"x{n}": (0, 1) for n in range(FACTORS)}, runs, seed=seed).to_numpy()


def _optimised(runs, seed):
    return qmc.LatinHypercube(FACTORS, optimization="random-cd", rng=seed).random(runs)


PEERS = {
    "random": lambda runs, seed: np.random.default_rng(seed).random((runs, FACTORS)),
    "Latin hypercube": lambda runs, seed: qmc.LatinHypercube(FACTORS, rng=seed).random(runs),
    "optimised Latin hypercube": _optimised,
}


def _error(x, seed):
    """On a smooth random function of factors that matter unequally, with a little noise."""
    random = np.random.default_rng([seed, 1])
    waves = random.normal(size=(FACTORS, 100)) * random.uniform(0.2, 2.2, (FACTORS, 1))
    phases, unseen = random.uniform(0, 7, 100), random.random((1000, FACTORS))
    y, true = (np.cos(rows @ waves + phases).sum(axis=1) / 7 for rows in (x, unseen))
    return rmse(engine.fit(x, y + random.normal(0, 0.03, len(y))).predict(unseen), true)


def _seconds(job, *arguments, **named):
    start = time.process_time()
    job(*arguments, **named)
    return time.process_time() - start


def _cube(factors):
    return dict.fromkeys("ABCDEFGHJKLM"[:factors], (-1, 1, 0.05))


def _quadratic(x):
    pairs = combinations_with_replacement(x.T, 2)
    return np.column_stack([np.ones(len(x)), x, *(a * b for a, b in pairs)])


def _mean_variance(runs):
    """Of a quadratic's prediction over the cube, in units of the noise variance."""
    anywhere = _quadratic(np.random.default_rng(0).uniform(-1, 1, (200_000, runs.shape[1])))
    terms = _quadratic(runs.to_numpy())
    return np.trace(np.linalg.solve(terms.T @ terms, anywhere.T @ anywhere / len(anywhere)))


def _surfaces():
    for factors in (3, 4, 5):
        for kind in ("composite", "box-behnken"):
            named = engine.design(_cube(factors), kind=kind)
            rivals = (
                engine.design(_cube(factors), len(named), kind="optimal", seed=s) for s in range(5)
            )
            ratio = max(map(_mean_variance, rivals)) / _mean_variance(named)
            title = f"{factors} factors, {len(named)} runs"
            yield f"{title}: optimal has {ratio:.2f} of the variance of {kind}"
    designs = (engine.design(_cube(4), 20, kind="optimal", seed=seed) for seed in range(20))
    variances = list(map(_mean_variance, designs))
    yield f"4 factors, 20 optimal runs: mean variance {min(variances):.3f} to {max(variances):.3f}"


def _timings():
    ruled = {"kind": "optimal", "rules": ["A + B <= 1"], "block_size": 8}
    jobs = {
        "40 optimal runs, 8 factors, days and a rule": (_cube(8), 40, ruled),
        "the same with a hard factor": (_cube(8), 40, ruled | {"hard": ["C"]}),
        "40 optimal runs with a mixture": (
            MIXTURE | PROCESS,
            40,
            {"kind": "optimal", "rules": RULES},
        ),
        "96 optimal runs, 12 factors": (_cube(12), 96, {"kind": "optimal"}),
        "a screen of 12 factors in days": (_cube(12), None, {"kind": "screening", "block_size": 8}),
        "a fraction of 12 factors in days": (_cube(12), 64, {"kind": "factorial", "block_size": 8}),
    }
    for title, (factors, runs, asked) in jobs.items():
        yield f"{title}: {_seconds(engine.design, factors, runs, **asked):.2f} s"


def run(_folder):
    yield from _space_filling()
    yield from _surfaces()
    yield from _timings()


def _space_filling():
    for runs in SIZES:
        ours = np.array([_error(_ours(runs, seed), seed) for seed in range(REPEATS)])
        for name, peer in PEERS.items():
            theirs = [_error(peer(runs, seed), seed) for seed in range(REPEATS)]
            yield f"{runs} runs: {geometric_mean(ours / theirs):.2f} of the error after {name}"
    for runs in (16, 200, 2000):
        free, peer = _seconds(_ours, runs, 0), _seconds(_optimised, runs, 0)
        ruled = _seconds(engine.design, MIXTURE | PROCESS, runs, rules=RULES)
        yield f"{runs} runs: {free:.3f} s, {peer / free:.1f} times as fast as the optimised one"
        yield f"{runs} runs with a mixture and a forbidden region: {ruled:.3f} s"
