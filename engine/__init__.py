"""Kernel ridge regression with an honest account of its error."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

# numpy and scipy each bring a BLAS thread pool; left spinning, they slow each other fivefold.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")

if TYPE_CHECKING:
    from engine.api import fit, learning_curve, suggest, validate
    from engine.api.designs import candidates, design
    from engine.base import InputError
    from engine.chemistry.molecules import scaffolds

__version__ = "3.0.0"
__all__ = [
    "InputError",
    "candidates",
    "design",
    "fit",
    "learning_curve",
    "scaffolds",
    "suggest",
    "validate",
]
_HOMES = {
    "candidates": "engine.api.designs",
    "design": "engine.api.designs",
    "scaffolds": "engine.chemistry.molecules",
}


def __getattr__(name: str) -> Any:
    """Loaded on first use, so that the window and each command load only what they need."""
    if name not in __all__:
        raise AttributeError(f"module 'engine' has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, "engine.api")), name)
