#!/bin/sh
# Run the tests on every core, with no display. Arguments go to pytest.
set -eu
. "$(dirname "$0")/setup.sh"
cd "$root"
QT_QPA_PLATFORM=offscreen exec uv run --frozen pytest -n auto "$@"
