"""Operating ranges on simulated processes: the stated chance in spec against the true one."""

import numpy as np

from tests.recipes import stated_and_true

SEEDS = range(1000, 1060)  # none of these had a say in the method


def run(_folder):
    for choice in ("best", "robust"):
        stated, true, widths = zip(*(stated_and_true(seed, choice) for seed in SEEDS), strict=True)
        gaps = 100 * np.subtract(true, stated)
        yield (
            f"{choice}: stated {np.mean(stated):.1%}, true {np.mean(true):.1%}; the gap is "
            f"{np.abs(gaps).mean():.1f} points in size, and at worst {gaps.min():.0f}; the median "
            f"range is {np.median(np.concatenate(widths)):.0%} of the factor's"
        )
