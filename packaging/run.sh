#!/bin/sh
# Open ridgelab from a checkout. Arguments are passed on.
set -eu
. "$(dirname "$0")/setup.sh"
exec uv run --frozen --project "$root" ridgelab "$@"
