"""Generated tables of spectra and of molecules."""

import numpy as np

from engine.base import Floats
from engine.table.table import Column

# Overtone bands of each constituent: centre and width in nm, and absorbance per unit fraction.
BANDS = {
    "protein": ((1510, 28, 0.9), (1735, 22, 0.35), (2055, 26, 1.3), (2180, 30, 1.5)),
    "water": ((1190, 35, 0.2), (1450, 42, 1.6), (1935, 40, 2.9)),
    "oil": ((1210, 20, 0.9), (1725, 14, 1.6), (1762, 13, 1.2), (2308, 12, 2.8), (2348, 13, 2.2)),
    "starch": ((1205, 40, 0.1), (1460, 60, 0.3), (1570, 60, 0.2), (2100, 55, 0.6), (2290, 45, 0.5)),
}
# Substituent: SMILES, and Hammett's σ in the meta and para positions.
SUBSTITUENTS = {
    "methyl": ("C", -0.07, -0.17),
    "ethyl": ("CC", -0.07, -0.15),
    "tert-butyl": ("C(C)(C)C", -0.10, -0.20),
    "methoxy": ("OC", 0.12, -0.27),
    "amino": ("N", -0.16, -0.66),
    "fluoro": ("F", 0.34, 0.06),
    "chloro": ("Cl", 0.37, 0.23),
    "bromo": ("Br", 0.39, 0.23),
    "acetyl": ("C(C)=O", 0.38, 0.50),
    "(trifluoromethyl)": ("C(F)(F)F", 0.43, 0.54),
    "cyano": ("C#N", 0.56, 0.66),
    "nitro": ("[N+](=O)[O-]", 0.71, 0.78),
}
# Parent: its name, its acidic group, its pKa and its reaction constant ρ.
ACIDS = (("benzoic acid", "OC(=O)", 4.20, 1.0), ("cinnamic acid", "OC(=O)/C=C/", 4.44, 0.47),
         ("phenylacetic acid", "OC(=O)C", 4.31, 0.49), ("phenol", "O", 9.95, 2.2))  # fmt: skip


def wheat() -> list[Column]:
    """Beer's law, under the scatter of a powder. Row 17 has a spike; the last four are asked."""
    random, rows, axis = np.random.default_rng(5), 84, np.arange(1100, 2500, 4)
    share = {
        "protein": random.uniform(0.085, 0.17, rows),
        "water": random.uniform(0.10, 0.15, rows),
        "oil": random.uniform(0.012, 0.03, rows),
    }
    share["starch"] = 1 - np.sum(list(share.values()), axis=0)

    def pure(name: str) -> Floats:
        centre, width, height = np.array(BANDS[name]).T
        return np.asarray(np.exp(-(((axis[:, None] - centre) / width) ** 2) / 2) @ height)

    tilt = (axis - 1100) / 1400
    curves = sum(np.outer(fraction, pure(name)) for name, fraction in share.items()) + 0.25 * tilt
    curves *= random.normal(1, 0.07, (rows, 1))
    curves += random.normal(0.2, 0.03, (rows, 1)) + random.normal(0, 0.02, (rows, 1)) * tilt
    curves += random.normal(0, 0.0012, curves.shape)
    curves[16] += 0.06 * np.exp(-(((axis - 1640) / 8) ** 2))
    protein = (100 * share["protein"] + random.normal(0, 0.12, rows)).round(1)
    protein[-4:] = np.nan
    return [
        Column("Sample", "text", np.array([f"W{n + 1:02}" for n in range(rows)], object)),
        *(
            Column(f"{at} nm", "number", own.round(5))
            for at, own in zip(axis, curves.T, strict=True)
        ),
        Column("Protein", "number", protein, "%"),
    ]


def acids() -> list[Column]:
    """Hammett's equation, with noise. The last eight are listed, and not yet measured."""
    random, found = np.random.default_rng(2), []
    for parent, group, own, rho in ACIDS:
        for name, (atoms, meta, para) in SUBSTITUENTS.items():
            found.append((f"3-{name}{parent}", f"{group}c1cccc({atoms})c1", own - rho * meta))
            found.append((f"4-{name}{parent}", f"{group}c1ccc({atoms})cc1", own - rho * para))
    names, smiles, exact = zip(*(found[at] for at in random.permutation(len(found))), strict=True)
    measured = (np.array(exact) + random.normal(0, 0.04, len(exact))).round(2)
    measured[-8:] = np.nan
    return [
        Column("Compound", "text", np.array(names, object)),
        Column("SMILES", "text", np.array(smiles, object)),
        Column("pKa", "number", measured),
    ]
