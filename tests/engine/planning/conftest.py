import json
import shlex

import pytest

from engine import cli


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs a command in an empty folder. It gives the JSON, or the message of a refusal."""

    def run(command, status=0):
        assert cli.main([*shlex.split(command), "--json"], write_report=None) == status
        out, error = capsys.readouterr()
        return error if status else json.loads(out)

    monkeypatch.chdir(tmp_path)
    return run
