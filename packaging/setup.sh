# Sourced by run.sh and test.sh: fetches uv, and the system libraries that Qt needs.
root=$(cd "$(dirname "$0")/.." && pwd)
PATH="$PATH:$root/.tools/bin"

if ! uv --version >/dev/null 2>&1; then
    echo "Fetching uv into $root/.tools" >&2
    python3 -m pip install --quiet --disable-pip-version-check --target "$root/.tools" uv >&2
    PATH="$root/.tools/bin:$PATH"
fi

install_packages() {
    echo "Installing system packages: $*" >&2
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq >&2 &&
        $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >&2
}

if [ "$(uname)" = Linux ]; then
    present=$(PATH="$PATH:/sbin" ldconfig -p)
    missing=$([ -n "$(ls /usr/share/fonts 2>/dev/null)" ] || echo fonts-dejavu-core)
    for pair in EGL:libegl1 GL:libgl1 fontconfig:libfontconfig1 glib-2.0:libglib2.0-0 \
        dbus-1:libdbus-1-3 xkbcommon-x11:libxkbcommon-x11-0 xcb-cursor:libxcb-cursor0 \
        xcb-icccm:libxcb-icccm4 xcb-keysyms:libxcb-keysyms1 xcb-shape:libxcb-shape0 \
        xcb-xinerama:libxcb-xinerama0 xcb-image:libxcb-image0 xcb-render-util:libxcb-render-util0
    do
        case $present in *"lib${pair%:*}.so."*) ;; *) missing="$missing ${pair#*:}" ;; esac
    done
    # shellcheck disable=SC2086
    [ -z "$missing" ] || install_packages $missing ||
        echo "Could not install them. If Qt fails to start, ask for: $missing" >&2
fi
