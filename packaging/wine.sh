#!/usr/bin/env bash
# Test and build the Windows program on Debian 12 (x86-64), under Wine 8.
#
#   bash packaging/wine.sh                  test, build and smoke
#   bash packaging/wine.sh build smoke      any of the steps, in the order given
#   bash packaging/wine.sh test tests/gui/test_files.py -x    what follows `test` goes to pytest
#
#   test         the tests, on Windows' Python
#   build        the zip and the installer, into dist/
#   smoke        use the zip; then install, use and uninstall the installer
#   screenshot   the installed program, into dist/windows.png
#
# It needs micromamba, to fetch Windows' Python from conda-forge. That Python and Wine's prefix
# (about 3 GB) are made once and kept in $RIDGELAB_WINE; delete the folder to start afresh.
set -euo pipefail
# shellcheck source=packaging/setup.sh
. "$(dirname "$0")/setup.sh"

work=${RIDGELAB_WINE:-${XDG_CACHE_HOME:-$HOME/.cache}/ridgelab-wine}
copy=$work/checkout
packages=$work/python/Lib/site-packages
system32=$work/prefix/drive_c/windows/system32
binutils=x86_64-w64-mingw32

export LC_ALL=C.UTF-8 WINEDEBUG=-all WINEPREFIX=$work/prefix
export WINEPATH="Z:$work/python;Z:$work/python/Library/bin"
# No prompts for Mono or Gecko, no entries in the Linux menu, and no debugger waiting after a crash.
export WINEDLLOVERRIDES="mscoree=;mshtml=;winemenubuilder.exe=;winedbg.exe="

# Python under Wine starts only if its three streams are files or pipes.
windows() { /usr/lib/wine/wine64 "$@" </dev/null 2>&1 | cat; }
windows_python() { (cd "$copy" && windows "$work/python/python.exe" "$@"); }

install_tools() {
    local tool
    for tool in /usr/lib/wine/wine64 makensis xvfb-run xauth import rsync $binutils-ld; do
        command -v "$tool" >/dev/null || {
            install_packages --no-install-recommends wine wine64 nsis xvfb xauth imagemagick \
                rsync fonts-dejavu-core binutils-mingw-w64-x86-64
            return
        }
    done
}

fetch_for_windows() { # FOLDER PACKAGE
    [ ! -e "$work/$1/fetched" ] || return 0
    command -v micromamba >/dev/null || { echo "Put micromamba on PATH first." >&2; exit 1; }
    rm -rf "${work:?}/$1"
    CONDA_OVERRIDE_WIN=10 micromamba create --quiet --yes --platform win-64 \
        --channel conda-forge --prefix "$work/$1" "$2" >/dev/null
    rm -rf "${work:?}/$1/lib" # Windows could not tell it from Lib
    touch "$work/$1/fetched"
}

# The work is done on a copy, which keeps Windows' bytecode and build files out of the checkout.
update_copy() {
    rsync --archive --delete --exclude=.git --filter=':- .gitignore' "$root/" "$copy/"
    (cd "$root" && uv export --quiet --frozen --no-emit-project) >"$work/wanted.txt"
    cmp --silent "$work/wanted.txt" "$work/installed.txt" && return
    uv pip sync --quiet --no-config --target "$packages" --only-binary :all: \
        --python-platform x86_64-pc-windows-msvc --python-version 3.11 "$work/wanted.txt"
    echo "Z:$copy" >"$packages/ridgelab.pth"
    mv "$work/wanted.txt" "$work/installed.txt"
    rm -f "$work/prefix/mended" # another Qt may import other names
}

names_imported() { # FILE LIBRARY
    $binutils-objdump --private-headers "$packages/PySide6/$1" |
        sed -n "/DLL Name: $2/,/^\$/p" | awk '$2 ~ /^[0-9]+$/ { print $3 }'
}

make_library() { # NAME, with its exports on stdin; one that is set to `zero` returns 0
    printf '%s\n' '.globl zero' 'zero: xor %eax, %eax' 'ret' | $binutils-as -o "$work/zero.o"
    cat <(printf 'LIBRARY %s.dll\nEXPORTS\n' "$1") - >"$work/exports.def"
    rm -f "$system32/$1.dll"
    $binutils-ld --shared --entry 0 -o "$system32/$1.dll" "$work/zero.o" "$work/exports.def"
}

# Windows 10 has four things that Wine 8 lacks. They go into the prefix, never into the build.
mend_prefix() {
    [ ! -e "$work/prefix/mended" ] || return 0
    windows winecfg -v win10
    cp /usr/share/fonts/truetype/dejavu/DejaVuSans{,-Bold,Mono}.ttf "$system32/../Fonts/"
    # 1. Complex arithmetic in the C runtime, for NumPy.
    cp --remove-destination "$work/python/ucrtbase.dll" "$system32/"
    # 2. The random bytes that Rust's standard library asks for.
    make_library bcryptprimitives <<<"ProcessPrng = advapi32.SystemFunction036"
    # 3. ICU under unversioned names, for Qt.
    cp "$work/icu/Library/bin/icuuc78.dll" "$work/icu/Library/bin/icudt78.dll" "$system32/"
    names_imported Qt6Core.dll icuuc.dll | awk '{ print $1, "= icuuc78." $1 "_78" }' |
        make_library icuuc
    # 4. Colour profiles. Qt carries on when it is told that there is none.
    names_imported plugins/platforms/qwindows.dll mscms.dll | awk '{ print $1, "= zero" }' |
        make_library mscms
    # The smoke test clears the environment, so these overrides live in the registry.
    for library in ucrtbase mscms; do
        windows reg add 'HKCU\Software\Wine\DllOverrides' /f /v $library /d native,builtin >/dev/null
    done
    touch "$work/prefix/mended"
}

start_wine() {
    mkdir -p "$WINEPREFIX"
    /usr/lib/wine/wineserver64 --persistent
    trap '/usr/lib/wine/wineserver64 --kill || true' EXIT # this prefix's server alone
    # Wine's services outlive the program that starts them, and would keep its pipe open.
    /usr/lib/wine/wine64 wineboot </dev/null >/dev/null 2>&1
}

step_test() { windows_python -m pytest -q -n auto --slow --tb=short "$@"; }

step_build() {
    rm -rf "$copy/dist"
    windows_python packaging/build.py
    (cd "$copy" && python3 packaging/installer.py)
    mkdir -p "$root/dist"
    cp "$copy"/dist/ridgelab-* "$root/dist/"
}

step_smoke() {
    windows_python packaging/smoke.py --damage
    windows_python packaging/smoke_installer.py
}

step_screenshot() {
    local installed project="Z:$work/synthesis.ridgelab"
    windows "$copy"/dist/ridgelab-*-setup.exe /S
    installed=$(echo "$WINEPREFIX"/drive_c/users/*/AppData/Local/Programs/ridgelab)
    rm -f "${project#Z:}"
    windows "$installed/ridgelab-cli.exe" example synthesis --out "$project"
    /usr/lib/wine/wine64 "$installed/ridgelab.exe" "$project" </dev/null >/dev/null 2>&1 &
    disown
    sleep "${SECONDS_TO_OPEN:-30}"
    import -window root "$root/dist/windows.png"
    windows taskkill /f /im ridgelab.exe >/dev/null
    sleep 2
    windows "$installed/uninstall.exe" /S
    sleep 5 # the uninstaller hands over to a copy of itself, and returns at once
    echo "Wrote dist/windows.png"
}

install_tools
if [ -z "${RIDGELAB_HAS_SCREEN:-}" ]; then
    RIDGELAB_HAS_SCREEN=1 exec xvfb-run --auto-servernum --server-args "-screen 0 1366x768x24" \
        bash "$0" "$@"
fi
mkdir -p "$work"
fetch_for_windows python python=3.11
fetch_for_windows icu icu=78 # apart from Python, where PyInstaller would find and bundle it
update_copy
start_wine
mend_prefix

if [ $# = 0 ]; then
    step_test
    set -- build smoke
fi
while [ $# != 0 ]; do
    step=$1 began=$SECONDS
    shift
    case $step in
    test) step_test "$@"; set -- ;;
    build | smoke | screenshot) "step_$step" ;;
    *) echo "There is no step named $step." >&2 && exit 2 ;;
    esac
    echo "$step took $((SECONDS - began)) s"
done
