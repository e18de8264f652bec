# shellcheck shell=bash
# Sourced by the scripts beside it.

TOOLS=${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/echolot-ci

step() {
    printf '\n== %s\n' "$1"
}

debian_packages() {
    dpkg --status "$@" >/dev/null 2>&1 && return
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    ((EUID == 0)) || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -qq --yes --no-install-recommends "$@" >/dev/null
}

# Puts a program from conda-forge on PATH.
conda_program() {
    command -v "$1" >/dev/null && return
    [[ -x $TOOLS/$1/bin/$1 ]] ||
        micromamba create --yes --quiet --prefix "$TOOLS/$1" --override-channels --channel conda-forge "$1"
    PATH=$PATH:$TOOLS/$1/bin
}
