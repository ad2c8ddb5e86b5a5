#!/bin/sh
# Put ridgelab in this user's menu, and open .ridgelab files with it. Needs no administrator.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
share=${XDG_DATA_HOME:-$HOME/.local/share}
install -D -m 644 "$here/ridgelab.svg" "$share/icons/hicolor/scalable/apps/ridgelab.svg"
install -D -m 644 "$here/ridgelab.xml" "$share/mime/packages/ridgelab.xml"
mkdir -p "$share/applications"
{
    grep -v '^Exec=' "$here/ridgelab.desktop"
    printf 'Exec="%s/ridgelab" %%f\n' "$here"
} >"$share/applications/ridgelab.desktop"
update-mime-database "$share/mime" 2>/dev/null || true
update-desktop-database "$share/applications" 2>/dev/null || true
echo "ridgelab is in your menu. Run this again if you move its folder."
