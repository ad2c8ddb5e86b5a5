"""How far a model breaks a stated rise or fall."""

import numpy as np

LINES, POINTS = 150, 100


def worst_drop(model, beyond=0.0, signs=None):
    """In SDs of the results, on dense lines through rows and random settings.

    `beyond` widens every column's range at both ends, by so many times itself.
    """
    x, random, worst = model.samples.x, np.random.default_rng(5), 0.0
    low, span = np.nanmin(x, axis=0), np.nanmax(x, axis=0) - np.nanmin(x, axis=0)
    for column, sign in signs or model.samples.monotone.signs:
        anchors = low + span * random.uniform(-beyond, 1 + beyond, (LINES, len(span)))
        anchors[::3] = random.choice(x, LINES // 3)
        places = np.sort(random.uniform(-beyond, 1 + beyond, (LINES, POINTS)))[:, ::sign]
        lines = np.repeat(anchors, POINTS, axis=0)
        lines[:, column] = low[column] + span[column] * places.ravel()
        heights = model.predict(lines).reshape(LINES, POINTS)
        worst = max(worst, (np.maximum.accumulate(heights, axis=1) - heights).max())
    return worst / model.samples.y.std()
