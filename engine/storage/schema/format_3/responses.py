"""What was decided about each result."""

import msgspec

from engine.storage.schema import format_2 as old


class Options(old.Record, frozen=True):
    """Written out, since it lacks the `spectrum_range` of format 2."""

    model: str = "auto"
    kernel: str = "gaussian"
    kernel_shape: float | None = None
    standardize: bool = True
    inner_folds: int = 0
    sigma: float | None = None
    lam: float | None = None
    sigma_factor: float = 1.0
    lam_factor: float = 1.0
    scale: str = "auto"
    lower: float | None = None
    upper: float | None = None
    natural_bounds: bool = True
    linear_baseline: bool = False
    scans: bool = True
    doubt: bool = True
    folds: int = 10
    seed: int = 0
    preprocessing: str = "auto"
    curves: bool = True
    spectrum_regions: tuple[tuple[float, float], ...] = ()
    spectrum_values: str = ""
    spectrum_as: str = ""


class Goal(old.Goal, frozen=True):
    weight: float = 1.0
    order: tuple[str, ...] = ()
    low_grade: str = ""
    high_grade: str = ""
    timed: "tuple[Goal, ...]" = ()
    at: float | None = None
    axis_unit: str = ""


class Response(old.Response, frozen=True):
    options: Options = Options()  # type: ignore[assignment]
    goal: Goal = Goal()
    borrows: bool = True
    rises: frozenset[int] = frozenset()
    falls: frozenset[int] = frozenset()


def upgraded_response(response: old.Response) -> Response:
    """Format 2 had a single range of a spectrum."""
    record = msgspec.to_builtins(response)
    options = record.get("options", {})
    if (span := options.pop("spectrum_range", None)) is not None:
        options["spectrum_regions"] = [span]
    return msgspec.convert(record, Response)
