"""A column of molecules or formulas. Its cells are level codes, which stand for descriptions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from engine.base import Bools, Floats, Ints, Progress
from engine.chemistry import formulas, molecules
from engine.chemistry.notation import Notation, identity
from engine.numerics.inputs.block import Block, Private, View
from engine.numerics.inputs.fingerprints import Fingerprints
from engine.numerics.inputs.layout import Input

CLIP = 5.0  # standard deviations: one exotic molecule must not be far from everything
OWN_PART = 0.1  # of a described level's distance from others, so that no two coincide
FEW_LEVELS = 60
STEPS = 16
FIRST_UNLISTED = 10_000_000  # past the levels of any table


class Unlisted:
    """The structures that one field was asked about, and no table lists, such as a typed query."""

    def __init__(self) -> None:
        self._codes: dict[str, int] = {}
        self._labels: dict[float, str] = {}

    def code(self, key: str, label: str) -> int:
        """Workers ask side by side, so a code is claimed in one step."""
        code = FIRST_UNLISTED + len(self._labels)
        while key not in self._codes:
            if self._labels.setdefault(code, label) == label:
                self._codes.setdefault(key, code)
            code += 1
        return self._codes[key]

    def label(self, code: float, listed: Sequence[str]) -> str:
        """What any code stands for; empty for a blank."""
        return listed[int(code)] if 0 <= code < len(listed) else self._labels.get(code, "")


@lru_cache(maxsize=molecules.REMEMBERED)
def _description(notation: Notation, label: str) -> Floats:
    """A molecule's descriptors, or a formula's element fractions and then its statistics."""
    if notation == "molecule":
        values = molecules.describe(molecules.identity(label)).descriptors
        key = values[: len(molecules.KEY_DESCRIPTORS)]
        # Most descriptors are counts and areas, whose long tails a root draws in.
        return np.append(key, np.sign(values) * np.sqrt(np.abs(values)))
    shares = formulas.fractions(label)
    if not shares.any():
        return np.full_like(_description(notation, "H"), np.nan)
    return np.append(shares, formulas.statistics(shares))


@dataclass(frozen=True, eq=False)
class Structures(Input):
    kind: Notation
    levels: tuple[str, ...]
    as_parent: bool
    unlisted: Unlisted

    def key(self, label: str) -> str:
        """Equal for the labels that the model takes for one substance."""
        return identity(self.kind, label, self.as_parent) or label

    def codes(self, labels: Sequence[str]) -> Floats:
        """Positions in `levels`, whatever the spelling. Blank is NaN."""
        position = {self.key(level): place for place, level in enumerate(self.levels)}
        code = {"": np.nan}
        for label in filter(None, dict.fromkeys(labels)):
            key = self.key(label)
            code[label] = position[key] if key in position else self.unlisted.code(key, label)
        return np.array([code[label] for label in labels], float)

    def label(self, code: float) -> str:
        """As the user wrote it; empty for a blank."""
        return self.unlisted.label(code, self.levels)

    def modelled(self, code: float) -> str:
        """What the model describes: for a salt, that may be its parent."""
        return self.key(self.label(code)) if self.kind == "molecule" else self.label(code)

    def prepare(self, features: Floats, progress: Progress) -> None:
        labels, _ = self.distinct(features)
        for done, label in enumerate(labels):
            if done % 25 == 0:
                progress(done / len(labels), f"Describing {self.kind}s")
            _description(self.kind, label)

    def block(self, features: Floats, count: Floats) -> "StructureBlock | None":
        return StructureBlock(self, features)

    def difference(self, own: Floats, other: Floats) -> str:
        word = molecules.difference if self.kind == "molecule" else formulas.difference
        return word(self.modelled(own[0]), self.modelled(other[0]))

    def distinct(self, features: Floats) -> tuple[list[str], Ints]:
        """The structures that are modelled among these rows, and which one each row has."""
        codes, of_row = np.unique(features[:, self.columns[0]], return_inverse=True)
        return [self.modelled(code) for code in codes.tolist()], of_row

    def described(self, labels: Sequence[str]) -> Floats:
        """(labels, descriptors), NaN for a label that cannot be read."""
        rows = [_description(self.kind, label) for label in labels or [""]]
        return np.array(rows)[: len(labels)]

    def elements(self, features: Floats) -> Bools:
        """(rows, atomic number − 1): whether what is modelled holds that element."""
        labels, of_row = self.distinct(features)
        if self.kind == "formula":
            return np.asarray(self.described(labels)[of_row, : formulas.HEAVIEST] > 0)
        is_held = np.zeros((len(labels), molecules.HEAVIEST), bool)
        for held, label in zip(is_held, labels, strict=True):
            numbers = molecules.describe(molecules.identity(label)).elements
            held[[number - 1 for number in numbers]] = True
        return is_held[of_row]

    def fingerprints(self, features: Floats, radius: int) -> Fingerprints:
        labels, of_row = self.distinct(features)
        bits = [molecules.describe(molecules.identity(label)).bits[radius - 1] for label in labels]
        return Fingerprints.of(bits, of_row, is_tanimoto=radius == 2)


def _steps(of_step: Ints, low: Floats, width: Floats, z: Floats) -> Floats:
    """(rows, steps): how far up each step of its descriptor a row has climbed, from 0 to 1."""
    return np.asarray(((z[:, of_step] - low) / width).clip(0, 1))


class StructureBlock(Block):
    """Standardised descriptors, which together weigh as much as one category."""

    is_level = True

    def __init__(self, source: Structures, features: Floats) -> None:
        self.source, self.column = source, int(source.columns[0])
        labels, _ = source.distinct(features)
        self.is_repeated = len(labels) < len(features)
        self.is_factor = len(labels) <= min(FEW_LEVELS, len(features) / 2)
        raw = source.described(labels)
        known = np.maximum((~np.isnan(raw)).sum(axis=0), 1)
        centre = np.nansum(raw, axis=0) / known
        sd = np.sqrt(np.nansum((raw - centre) ** 2, axis=0) / known)
        self._kept = np.flatnonzero(sd > 1e-9 * np.abs(centre))
        self._centre, self._sd = centre[self._kept], sd[self._kept]
        leading = len(molecules.KEY_DESCRIPTORS) if source.kind == "molecule" else formulas.HEAVIEST
        self.is_leading = self._kept < leading
        # One coordinate of zeros keeps the column in use where nothing describes its levels.
        width = len(self._kept) or int(len(labels) > 1)
        self.owner = np.full(width, self.column)
        self.mean, self.span = np.full(width, 0.5), np.ones(width)
        self.spread = np.full(width, width**0.5 / (2 * CLIP))
        self._training, self._fragments = self._z(features, slice(None)), 1.0
        if source.kind == "molecule":
            self._fragments = float(source.fingerprints(features, 1).norms.mean()) or 1.0

    def __call__(self, features: Floats) -> Floats:
        scaled = np.full((len(features), len(self.owner)), 0.5)
        scaled[:, : len(self._kept)] += self._z(features, slice(None)) / (2 * CLIP)
        return scaled

    def is_described(self, features: Floats) -> Bools:
        labels, of_row = self.source.distinct(features)
        return np.array([bool(identity(self.source.kind, text)) for text in labels], bool)[of_row]

    def private(self, features: Floats) -> Private | None:
        return self._own(features, OWN_PART)

    def views(self) -> list[View]:
        source, column = self.source, self.column
        leading, others = np.flatnonzero(self.is_leading), np.flatnonzero(~self.is_leading)
        lead = self._plain if source.kind == "molecule" else self._ranked
        found = [view(part) for view, part in ((lead, leading), (self._plain, others)) if len(part)]
        if self.is_repeated or not found:
            found.append(View.implicit(column, partial(self._own, if_described=1.0)))
        if source.kind == "molecule":
            found += [
                View.implicit(column, partial(source.fingerprints, radius=2), self.is_repeated),
                View.implicit(column, self._small_fragments, is_radial=False),
            ]
        return found

    def _small_fragments(self, features: Floats) -> Fingerprints:
        return self.source.fingerprints(features, 1).scaled(self._fragments**-0.5)

    def _plain(self, part: Ints) -> View:
        return self._view(partial(self._of_unit_norm, part), len(part))

    def _of_unit_norm(self, part: Ints, features: Floats) -> Floats:
        return np.asarray(self._z(features, part) / len(part) ** 0.5)

    def _ranked(self, part: Ints) -> View:
        """Squared distance is the sum of the differences in rank (a thermometer code).

        A trace of one element may matter as much as a tenth of another, and acts in steps. Each
        step is at least as wide as the amount at which it lies, or the last digit of an amount
        that many rows share would span several ranks.
        """
        ends = self._training[:, part]
        quantiles = np.quantile(ends, np.linspace(0, 1, STEPS + 1), axis=0)
        rises = np.diff(quantiles, axis=0) > 1e-9
        of_step, low, high = np.nonzero(rises)[1], quantiles[:-1][rises], quantiles[1:][rises]
        middle, sd = (low + high) / 2, self._sd[part][of_step]
        share = self._centre[part][of_step] + sd * middle
        width = np.maximum(high - low, np.minimum(share, 1 - share) / sd)
        steps = partial(_steps, of_step, middle - width / 2, width)
        centre, variance = steps(ends).mean(axis=0), steps(ends).var(axis=0)
        factor = np.asarray((len(part) * np.bincount(of_step, variance)[of_step]) ** -0.5)
        return self._view(partial(self._in_steps, part, steps, centre, factor), len(low))

    def _in_steps(
        self,
        part: Ints,
        steps: Callable[[Floats], Floats],
        centre: Floats,
        factor: Floats,
        features: Floats,
    ) -> Floats:
        return (steps(self._z(features, part)) - centre) * factor

    def _view(self, coordinates: Callable[[Floats], Floats], width: int) -> View:
        return View(np.full(width, self.column), coordinates, partial(self._own, if_described=0.0))

    def _z(self, features: Floats, part: Ints | slice) -> Floats:
        labels, of_row = self.source.distinct(features)
        raw = self.source.described(labels)[:, self._kept[part]]
        z: Floats = np.nan_to_num((raw - self._centre[part]) / self._sd[part])
        return z.clip(-CLIP, CLIP)[of_row]

    def _own(self, features: Floats, if_described: float) -> Private:
        """A label that cannot be read is a level like any other, equally far from all."""
        columns = np.array([self.column])
        codes = features[:, columns]
        size = np.where(self.is_described(features)[:, None], if_described, ~np.isnan(codes))
        return Private(columns, codes, size)
