"""What is asked of a design, and the runs that answer it."""

from dataclasses import dataclass
from typing import Literal

from engine.base import Floats, Ints
from engine.domain.region import Region

Kind = Literal[
    "space-filling", "optimal", "screening", "factorial", "composite", "box-behnken", "main-effects"
]
MOST_RUNS = 2000


@dataclass(frozen=True)
class Request:
    """Centre points and repeats come on top of `runs`. None asks for the usual number."""

    kind: Kind = "space-filling"
    runs: int | None = None
    repeats: int = 0
    centres: int | None = None
    block_size: int | None = None  # the most runs in one day or batch
    hard: tuple[int, ...] = ()  # positions of the factors that change only between blocks
    seed: int = 0


@dataclass(frozen=True, eq=False)
class Plan:
    region: Region
    request: Request  # with its numbers of runs and centre points filled in
    x: Floats  # (runs, fields), in the order of running
    blocks: Ints | None  # per run, rising from 0
    name: str  # such as “Definitive screening design”
