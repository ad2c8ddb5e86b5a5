"""Places that cannot be written to."""

import os
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest


@contextmanager
def full_disk():
    """No file may grow past 100 bytes, so real writes fail part of the way through."""
    resource = pytest.importorskip("resource")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def read_only(path):
    """Real permissions would not stop a test that runs as root."""
    access, barred = os.access, path.resolve()

    def may(asked, mode, **options):
        return Path(asked) != barred and access(asked, mode, **options)

    return mock.patch("os.access", may)
