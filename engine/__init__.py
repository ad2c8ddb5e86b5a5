"""Kernel ridge regression with an honest account of its error."""

import os

# numpy and scipy each bring a BLAS thread pool; left spinning, they slow each other fivefold.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")

__version__ = "1.0.0"
